package io.millrace.core.io;

import io.millrace.core.MillraceException;
import io.millrace.core.io.objects.OssEncryption;
import io.millrace.core.io.objects.OssStore;
import io.millrace.core.io.objects.S3Store;
import io.millrace.core.value.Location;
import java.io.Closeable;
import java.io.IOException;
import java.net.URI;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Function;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.fs.UnsupportedFileSystemException;
import org.apache.hadoop.security.UserGroupInformation;
import org.apache.hadoop.util.VersionInfo;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * The remote stores that this process has reached. Hadoop's own cache ignores settings, so it would
 * give one catalog the credentials of another. Each user and each change of settings makes a
 * client, so those that have been idle longest are closed.
 */
final class Connections {
  private static final Logger LOG = LoggerFactory.getLogger(Connections.class);
  private static final int MAX_KEPT = 32;

  // In the order of their last use. Its lock also guards their counts of leases.
  private static final Map<Key, Connection> OPEN = new LinkedHashMap<>(MAX_KEPT, 0.75f, true);

  private Connections() {}

  static Lease to(Location location, StoreSettings settings) {
    String scheme = location.scheme();
    try {
      Key key =
          new Key(scheme, location.authority(), settings, UserGroupInformation.getCurrentUser());
      return lease(key);
    } catch (LinkageError | UnsupportedFileSystemException e) {
      throw noConnector(location, scheme, e);
    } catch (IOException e) {
      throw StorageException.failed("reach", location, e);
    } catch (MillraceException e) {
      throw e;
    } catch (RuntimeException e) {
      // Hadoop reports a missing class, an unknown host and a bad setting in this way.
      throw e.getCause() instanceof ClassNotFoundException
          ? noConnector(location, scheme, e)
          : StorageException.failed("reach", location, new IOException(e.getMessage(), e));
    }
  }

  private static Lease lease(Key key) throws IOException {
    Connection connection;
    synchronized (OPEN) {
      connection = OPEN.computeIfAbsent(key, Connection::new);
      connection.leases++;
    }
    try {
      return new Lease(connection.storage(), connection);
    } catch (IOException | RuntimeException | LinkageError e) {
      release(connection);
      throw e;
    }
  }

  private static void release(Connection connection) {
    List<Connection> surplus = new ArrayList<>();
    synchronized (OPEN) {
      connection.leases--;
      Iterator<Connection> oldestFirst = OPEN.values().iterator();
      while (OPEN.size() > MAX_KEPT && oldestFirst.hasNext()) {
        Connection next = oldestFirst.next();
        if (next.leases == 0) {
          oldestFirst.remove();
          surplus.add(next);
        }
      }
    }
    surplus.forEach(Connection::close);
  }

  private static MillraceException noConnector(Location location, String scheme, Throwable cause) {
    String connector =
        switch (scheme) {
          case "s3", "s3a" -> "org.apache.hadoop:hadoop-aws:" + VersionInfo.getVersion();
          case "oss" ->
              "org.apache.hadoop:hadoop-aliyun:"
                  + VersionInfo.getVersion()
                  + ", javax.xml.bind:jaxb-api:2.3.1 and com.sun.xml.bind:jaxb-impl:2.3.9";
          default -> "Hadoop's connector for it";
        };
    return new MillraceException(
        ("Cannot reach %s: the connector for '%s' is missing. Add %s, with all dependencies, in the"
                + " same way as Millrace's jar.")
            .formatted(location, location.scheme(), connector),
        cause);
  }

  /** One use of a remote store, whose client stays open until the lease is closed. */
  static final class Lease implements AutoCloseable {
    private final Storage storage;
    private final AtomicReference<@Nullable Connection> held;

    private Lease(Storage storage, Connection connection) {
      this.storage = storage;
      held = new AtomicReference<>(connection);
    }

    Storage storage() {
      return storage;
    }

    /** Opens a file that is to keep the lease, and ends the lease if that fails. */
    <T> T open(Function<Storage, T> open) {
      try {
        return open.apply(storage);
      } catch (RuntimeException e) {
        close();
        throw e;
      }
    }

    void closeAfter(Closeable file) throws IOException {
      try (this) {
        file.close();
      }
    }

    @Override
    public void close() {
      Optional.ofNullable(held.getAndSet(null)).ifPresent(Connections::release);
    }
  }

  private record Key(
      String scheme, String authority, StoreSettings settings, UserGroupInformation user) {}

  /** Connects outside the map's lock, so that a slow store holds up no other. */
  private static final class Connection {
    private final Key key;
    private @Nullable Storage storage;
    private Closeable client = () -> {};
    private int leases;

    Connection(Key key) {
      this.key = key;
    }

    synchronized Storage storage() throws IOException {
      if (storage == null) {
        storage = connect(key.settings().toConfiguration());
      }
      return storage;
    }

    synchronized void close() {
      try {
        client.close();
      } catch (IOException | RuntimeException e) {
        LOG.warn("Could not close the idle client of {}://{}", key.scheme(), key.authority(), e);
      }
    }

    private Storage connect(Configuration settings) throws IOException {
      SingleWriter singleWriter = SingleWriter.of(settings);
      Connector connector = Connector.of(key.scheme(), settings);
      if (connector.isS3A()) {
        return new ObjectStorage(
            owned(S3Store.connect(connector.vendors(), bucket(), settings)), singleWriter);
      } else if (connector.isHadoopAliyun()) {
        return new ObjectStorage(owned(OssStore.connect(bucket(), settings)), singleWriter);
      } else if (key.scheme().equals("oss")) {
        OssEncryption.requireNoneFor(connector.toString(), settings);
      }
      return new HadoopStorage(
          owned(new Mounts(fileSystem(settings))), singleWriter, connector.commitFault());
    }

    // Hadoop keeps even a new instance in its cache, where anyone's closeAll would end it.
    private FileSystem fileSystem(Configuration settings) throws IOException {
      settings.setBoolean("fs." + key.scheme() + ".impl.disable.cache", true);
      return FileSystem.get(URI.create(key.scheme() + "://" + key.authority() + "/"), settings);
    }

    private <T extends Closeable> T owned(T opened) {
      client = opened;
      return opened;
    }

    private String bucket() throws IOException {
      if (key.authority().isEmpty()) {
        throw new IOException("it names no bucket after the '//'");
      }
      return key.authority();
    }
  }
}
