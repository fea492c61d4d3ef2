package io.millrace.it.stores;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.millrace.core.api.Table;
import io.millrace.core.catalog.Warehouse;
import io.millrace.core.io.ResolvingStorage;
import io.millrace.core.io.Storage;
import io.millrace.core.io.StorageException;
import io.millrace.core.io.StoreSettings;
import io.millrace.core.store.ConsumerStore;
import io.millrace.core.value.Location;
import io.millrace.core.value.table.TableName;
import java.io.IOException;
import java.net.URI;
import java.util.Map;
import java.util.concurrent.atomic.AtomicInteger;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.fs.RawLocalFileSystem;
import org.apache.hadoop.fs.s3a.S3AFileSystem;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Stores that are reached through another connector than Hadoop's own, or that differ a little. */
class ConnectorsTest {
  private static final Map<String, String> ALONE = Map.of("commit.single-writer", "true");

  @ParameterizedTest
  @CsvSource({"S3, If-None-Match", "OSS, x-oss-forbid-overwrite"})
  void aStoreThatRejectsTheConditionServesASingleWriter(TestStore store, String header)
      throws IOException {
    try (Relay relay = Relay.before(store)) {
      relay.reject(header);
      Location root = store.newRoot();
      assertServesOnlyASingleWriter(relay.settings(store), root, "conditional puts");
    }
  }

  @ParameterizedTest
  @ValueSource(strings = {"s3", "s3a", "oss"})
  void aVendorsConnectorIsUsed(String scheme) {
    Location local = TestStore.LOCAL.newRoot();
    StoreSettings settings = onLoopback(scheme, Vendors.class.getName());

    assertServesOnlyASingleWriter(
        settings, new Location(scheme + "://millrace" + local), "fs." + scheme + ".impl");
    assertThat(Table.open(ResolvingStorage.DEFAULT, local, "t")).isPresent();
  }

  @Test
  void aConnectorThatIsBuiltOnS3aKeepsItsConditionalPuts() {
    Storage storage = new ResolvingStorage(onLoopback("s3", BuiltOnS3A.class.getName()));
    Location root = new Location(TestStore.S3.newRoot().text().replace("s3a:", "s3:"));

    Numbers.append(Table.create(storage, root, "t", Numbers.DEFINITION).orElseThrow(), 1);
    assertThat(BuiltOnS3A.STARTS).hasValue(1);
    assertThatThrownBy(
            () -> new ResolvingStorage(onLoopback("s3", "com.example.Absent")).list(root))
        .hasMessageContaining("com.example.Absent, which 'fs.s3.impl' names, is missing");
  }

  @ParameterizedTest
  @CsvSource({"link./lake, /lake/warehouse", "linkFallback, /elsewhere/warehouse"})
  void aViewOfHdfsIsWrittenAsHdfsIs(String mount, String path) {
    Location real = TestStore.HDFS.newRoot();
    TestStore.HDFS.storage().createDirectory(real);
    Location local = TestStore.LOCAL.newRoot();
    TestStore.LOCAL.storage().createDirectory(local);
    Storage storage =
        new ResolvingStorage(
            StoreSettings.of(HdfsServer.SETTINGS)
                .with(
                    Map.of(
                        "fs.viewfs.mounttable.view." + mount,
                        real.text(),
                        "fs.viewfs.mounttable.view.link./local",
                        "file://" + local)));
    Warehouse warehouse = new Warehouse(storage, new Location("viewfs://view" + path));
    TableName name = new TableName("default", "t");
    Table table = warehouse.createTable(name, Numbers.DEFINITION).map(Table::of).orElseThrow();

    long flushes = HdfsServer.syncCount();
    Numbers.append(table, 1);
    Numbers.append(table, 2);
    assertThat(HdfsServer.syncCount()).isGreaterThan(flushes);
    assertThat(storage.putIfAbsent(table.store().snapshots().file(1), new byte[1])).isFalse();
    assertThat(Numbers.read(table)).containsExactlyInAnyOrder(1L, 2L);
    TableName renamed = new TableName("default", "u");
    assertThat(warehouse.renameTable(name, renamed)).isTrue();
    assertThat(warehouse.dropTable(renamed)).isTrue();
    assertThatThrownBy(() -> storage.overwrite(new Location("viewfs://view/local/a"), new byte[1]))
        .hasMessageContaining("commit.single-writer");
  }

  @Test
  void aCrashAtAnyStepOfAnOverwriteLeavesTheOldContentOrTheNew() {
    Storage storage = new ResolvingStorage(onLoopback("oss", Vendors.class.getName()).with(ALONE));
    boolean hasCrashed = true;
    for (int step = 0; hasCrashed; step++) {
      ConsumerStore consumers =
          new ConsumerStore(storage, new Location("oss://millrace" + TestStore.LOCAL.newRoot()));
      consumers.save("kept", 1);
      consumers.save("deleted", 1);
      for (String id : new String[] {"kept", "deleted"}) {
        Vendors.CHANGES_LEFT.set(step);
        try {
          consumers.save(id, 2);
          hasCrashed = false;
        } catch (StorageException e) {
          assertThat(e).hasMessageContaining("crashed");
        } finally {
          Vendors.CHANGES_LEFT.set(Integer.MAX_VALUE);
        }
      }

      assertThat(consumers.nextSnapshots().get("kept")).as("step %d", step).isIn(1L, 2L);
      consumers.save("kept", 3);
      assertThat(consumers.delete("deleted")).isTrue();
      assertThat(consumers.nextSnapshots()).isEqualTo(Map.of("kept", 3L));
    }
  }

  private static void assertServesOnlyASingleWriter(
      StoreSettings settings, Location root, String reason) {
    Table alone =
        Table.create(new ResolvingStorage(settings.with(ALONE)), root, "t", Numbers.DEFINITION)
            .orElseThrow();
    Numbers.append(alone, 1);
    Numbers.append(alone, 2);

    Table table = Table.open(new ResolvingStorage(settings), root, "t").orElseThrow();
    assertThatThrownBy(() -> Numbers.append(table, 3))
        .hasMessageContainingAll(reason, "commit.single-writer=true");
    assertThat(Numbers.read(table)).containsExactlyInAnyOrder(1L, 2L);
  }

  /**
   * Should the connector be passed over, Hadoop's own reaches no further than the test's server.
   */
  private static StoreSettings onLoopback(String scheme, String connector) {
    return StoreSettings.of((scheme.equals("oss") ? TestStore.OSS : TestStore.S3).settings())
        .with(Map.of("fs." + scheme + ".impl", connector));
  }

  /** The local disk under any scheme, with a rename that replaces nothing. */
  public static final class Vendors extends RawLocalFileSystem {
    static final AtomicInteger CHANGES_LEFT = new AtomicInteger(Integer.MAX_VALUE);

    private URI uri;

    @Override
    public void initialize(URI name, Configuration settings) throws IOException {
      super.initialize(name, settings);
      uri = name;
    }

    @Override
    public URI getUri() {
      return uri == null ? super.getUri() : uri;
    }

    @Override
    public boolean rename(Path from, Path to) throws IOException {
      change();
      return !exists(to) && super.rename(from, to);
    }

    @Override
    public boolean delete(Path path, boolean recursive) throws IOException {
      change();
      return super.delete(path, recursive);
    }

    private static void change() throws IOException {
      if (CHANGES_LEFT.decrementAndGet() < 0) {
        throw new IOException("crashed");
      }
    }
  }

  /** Counts how often it is started. */
  public static final class BuiltOnS3A extends S3AFileSystem {
    static final AtomicInteger STARTS = new AtomicInteger();

    @Override
    public void initialize(URI name, Configuration settings) throws IOException {
      STARTS.incrementAndGet();
      super.initialize(name, settings);
    }
  }
}
