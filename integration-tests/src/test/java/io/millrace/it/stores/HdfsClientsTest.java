package io.millrace.it.stores;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.millrace.core.api.Table;
import io.millrace.core.io.Request;
import io.millrace.core.io.ResolvingStorage;
import io.millrace.core.io.Storage;
import io.millrace.core.io.StorageException;
import io.millrace.core.io.StoreSettings;
import io.millrace.core.value.Location;
import java.io.IOException;
import java.io.OutputStream;
import java.net.URI;
import java.security.PrivilegedAction;
import java.util.Map;
import java.util.concurrent.CountDownLatch;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.fs.permission.FsPermission;
import org.apache.hadoop.security.UserGroupInformation;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** HDFS as a shared cluster has it: with several users, and under a logical name. */
class HdfsClientsTest {
  private static final byte[] CONTENT = {1, 2, 3};

  private final Storage storage = TestStore.HDFS.storage();
  private final Location file = TestStore.HDFS.newRoot().child("file");
  private final UserGroupInformation guest = UserGroupInformation.createRemoteUser("guest");

  @BeforeEach
  void write() {
    storage.overwrite(file, CONTENT);
  }

  @Test
  void sharedThreadsReadAsTheUserWhoAsks() throws Exception {
    try (FileSystem files = FileSystem.newInstance(URI.create(file.text()), new Configuration())) {
      files.setPermission(new Path(file.text()), new FsPermission("600"));
    }
    // The owner's requests start all the threads.
    for (int i = 0; i < Request.MAX_AT_ONCE; i++) {
      Request.start(file, () -> true).await();
    }
    CountDownLatch begun = new CountDownLatch(1);
    Request<byte[]> read =
        asGuest(
            () ->
                Request.start(
                    file,
                    () -> {
                      begun.countDown();
                      return storage.read(file);
                    }));
    begun.await();
    assertThatThrownBy(read::await)
        .hasMessageContaining("Permission denied: user=guest")
        .hasMessageNotContaining("\n");
  }

  @Test
  void aClientOutlivesTheClosingOfHadoopsOwn() throws IOException {
    assertThat(asGuest(() -> storage.read(file))).isEqualTo(CONTENT);
    FileSystem.closeAllForUGI(guest);
    assertThat(asGuest(() -> storage.read(file))).isEqualTo(CONTENT);
  }

  @Test
  void aClosedFileHasReachedTheDevice() throws IOException {
    long before = HdfsServer.syncCount();
    try (OutputStream out = storage.create(file.parent().child("data"))) {
      out.write(CONTENT);
    }
    long afterData = HdfsServer.syncCount();
    storage.putIfAbsent(file.parent().child("snapshot"), CONTENT);
    assertThat(afterData).isGreaterThan(before).isLessThan(HdfsServer.syncCount());
  }

  @Test
  void aNameThatHdfsForbidsIsExplained() {
    assertThatThrownBy(() -> storage.list(file.parent().child("a:b")))
        .isInstanceOf(StorageException.class)
        .hasMessageContaining("not a valid DFS filename");
  }

  @Test
  void aTableIsWrittenUnderTheNameOfAHighlyAvailableCluster() {
    String nameNode = URI.create(file.text()).getAuthority();
    Map<String, String> cluster =
        Map.of(
            "dfs.nameservices", "lake.invalid",
            "dfs.ha.namenodes.lake.invalid", "a,b",
            "dfs.namenode.rpc-address.lake.invalid.a", nameNode,
            "dfs.namenode.rpc-address.lake.invalid.b", nameNode,
            "dfs.client.failover.proxy.provider.lake.invalid",
                "org.apache.hadoop.hdfs.server.namenode.ha.ConfiguredFailoverProxyProvider");
    Storage named = new ResolvingStorage(StoreSettings.of(HdfsServer.SETTINGS).with(cluster));
    Location root = file.parent().child("t");
    Location logical = new Location(root.text().replace(nameNode, "lake.invalid"));
    Numbers.append(Table.create(named, logical, "t", Numbers.DEFINITION).orElseThrow(), 1);
    assertThat(named.putIfAbsent(logical.child("snapshot/snapshot-1"), CONTENT)).isFalse();
    assertThat(Numbers.read(Table.open(storage, root, "t").orElseThrow())).containsExactly(1L);
  }

  private <T> T asGuest(PrivilegedAction<T> action) {
    return guest.doAs(action);
  }
}
