package io.millrace.core.io;

import java.io.Closeable;
import java.io.FileNotFoundException;
import java.io.IOException;
import java.net.URI;
import java.util.HashMap;
import java.util.Map;
import java.util.Objects;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.fs.viewfs.ConfigUtil;
import org.apache.hadoop.fs.viewfs.Constants;
import org.apache.hadoop.fs.viewfs.ViewFileSystem;
import org.apache.hadoop.hdfs.DistributedFileSystem;
import org.jspecify.annotations.Nullable;

/** A Hadoop file system and, if it is a view, the HDFS clusters that its paths lead to. */
final class Mounts implements Closeable {
  private final FileSystem files;
  private final Map<URI, DistributedFileSystem> clusters = new HashMap<>();

  Mounts(FileSystem files) {
    this.files = files;
  }

  FileSystem files() {
    return files;
  }

  /** A view hides the calls that make a change to HDFS atomic and durable, so this goes past it. */
  Target resolve(Path path) throws IOException {
    Path real = files instanceof ViewFileSystem ? mounted(path) : null;
    return real != null && "hdfs".equals(real.toUri().getScheme())
        ? new Target(cluster(real.toUri().resolve("/")), real)
        : new Target(files, path);
  }

  @Override
  public synchronized void close() throws IOException {
    try (files) {
      for (DistributedFileSystem cluster : clusters.values()) {
        cluster.close();
      }
    }
  }

  /** A view resolves only what exists, so the nearest such ancestor answers. */
  private @Nullable Path mounted(Path path) throws IOException {
    for (Path known = path; known != null; known = known.getParent()) {
      try {
        Path real = files.resolvePath(known);
        // The view gives a directory of its own back as it is.
        return real.equals(known) && !known.equals(path)
            ? inFallback(path)
            : below(real, path.toUri().getPath().substring(known.toUri().getPath().length()));
      } catch (FileNotFoundException e) {
        // Its parent may exist.
      }
    }
    return null;
  }

  private @Nullable Path inFallback(Path path) {
    String table =
        Objects.requireNonNullElse(
            files.getUri().getHost(), ConfigUtil.getDefaultMountTableName(files.getConf()));
    String fallback =
        files
            .getConf()
            .getTrimmed(
                ConfigUtil.getConfigViewFsPrefix(table)
                    + "."
                    + Constants.CONFIG_VIEWFS_LINK_FALLBACK);
    return fallback == null ? null : below(new Path(fallback), path.toUri().getPath());
  }

  private static Path below(Path directory, String rest) {
    URI uri = directory.toUri();
    return new Path(uri.getScheme(), uri.getAuthority(), uri.getPath() + "/" + rest);
  }

  // Not by its scheme, which a view can take over.
  private synchronized DistributedFileSystem cluster(URI root) throws IOException {
    DistributedFileSystem cluster = clusters.get(root);
    if (cluster == null) {
      cluster = new DistributedFileSystem();
      cluster.initialize(root, files.getConf());
      clusters.put(root, cluster);
    }
    return cluster;
  }

  /** A path, and the file system to change it through. */
  record Target(FileSystem files, Path path) {
    boolean isOnHdfs() {
      return files instanceof DistributedFileSystem;
    }

    Target beside(String name) {
      return new Target(files, new Path(path.getParent(), new Path(null, null, "./" + name)));
    }
  }
}
