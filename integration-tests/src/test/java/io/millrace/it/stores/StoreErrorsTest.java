package io.millrace.it.stores;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.millrace.core.MillraceException;
import io.millrace.core.api.Table;
import io.millrace.core.catalog.Warehouse;
import io.millrace.core.io.ResolvingStorage;
import io.millrace.core.io.Storage;
import io.millrace.core.io.StoreSettings;
import io.millrace.core.value.Location;
import io.millrace.core.value.table.TableName;
import java.io.File;
import java.io.IOException;
import java.net.URI;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.RawLocalFileSystem;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;

/** A store that cannot be used says why in one line, and shows no secret. */
class StoreErrorsTest {
  @ParameterizedTest
  @EnumSource(names = {"S3", "OSS"})
  void missingBucket(TestStore store) {
    Location table = new Location(store.newRoot().scheme() + "://absent/t");
    assertThatThrownBy(() -> Table.open(store.storage(), table, "t"))
        .hasMessage(
            "Cannot list %s/schema: its bucket does not exist. Create the bucket, or check its name"
                + " and the endpoint.",
            table);
  }

  @ParameterizedTest
  @CsvSource({
    "S3, fs.s3a.access.key, '', no credentials in 'fs.s3a.access.key'",
    "S3, fs.s3a.access.key, other, 403",
    "OSS, fs.oss.accessKeyId, '', no credentials in 'fs.oss.accessKeyId'",
    "OSS, fs.oss.accessKeyId, other, 403"
  })
  void missingOrWrongCredentials(TestStore store, String key, String value, String expected) {
    Location root = store.newRoot();
    assertThat(store.storage().list(root)).isEmpty();
    Storage storage =
        new ResolvingStorage(StoreSettings.of(store.settings()).with(Map.of(key, value)));
    assertThatThrownBy(() -> storage.list(root))
        .isInstanceOf(MillraceException.class)
        .hasMessageContainingAll(root.text(), expected)
        .hasMessageNotContainingAny("\n", S3Server.SECRET);
  }

  @ParameterizedTest
  @ValueSource(
      strings = {"s3a://key:hush@b/t", "s3://key:hu/sh@b/t", "OSS://hush@b/t", "ftp://u:hush@b/t"})
  void credentialsInALocation(String text) {
    assertThatThrownBy(() -> new Location(text))
        .hasMessageContaining("://...@b/t: it holds credentials");
    assertThat(new Location("hdfs://127.0.0.1:8020/a@b").name()).isEqualTo("a@b");
  }

  @ParameterizedTest
  @CsvSource({
    "S3, hadoop-aws, hadoop-aws",
    "S3, awssdk, hadoop-aws",
    "OSS, aliyun, hadoop-aliyun",
    "OSS, xml/bind, jaxb-impl"
  })
  void missingConnector(TestStore store, String leftOut, String named) throws Exception {
    List<URL> jars = new ArrayList<>();
    for (String jar : System.getProperty("java.class.path").split(File.pathSeparator)) {
      if (!jar.contains(leftOut)) {
        jars.add(Path.of(jar).toUri().toURL());
      }
    }
    Map<String, String> settings = store.settings();
    ClassLoader own = Thread.currentThread().getContextClassLoader();
    try (URLClassLoader loader =
        new URLClassLoader(jars.toArray(URL[]::new), ClassLoader.getPlatformClassLoader())) {
      Thread.currentThread().setContextClassLoader(loader);
      var list =
          loader.loadClass(Lister.class.getName()).getMethod("list", Map.class, String.class);
      list.setAccessible(true);
      String root = store.newRoot().text();
      assertThatThrownBy(() -> list.invoke(null, settings, root))
          .cause()
          .hasMessageContainingAll("is missing. Add ", named);
    } finally {
      Thread.currentThread().setContextClassLoader(own);
    }
  }

  @ParameterizedTest
  @ValueSource(strings = {"Enabled", "Suspended"})
  void versionedOssBucket(String status) {
    OssStandIn server = new OssStandIn("");
    Location root = TestStore.OSS.newRoot();
    StoreSettings settings = StoreSettings.of(server.settings());
    Table table =
        Table.create(new ResolvingStorage(settings), root, "t", Numbers.DEFINITION).orElseThrow();
    server.setVersioning(status);
    assertThatThrownBy(() -> Numbers.append(table, 1)).hasMessageContaining("versioning");
    Storage fresh = new ResolvingStorage(settings.with(Map.of("another", "client")));
    assertThatThrownBy(() -> fresh.putIfAbsent(root.child("a"), new byte[0]))
        .hasMessageContaining("versioning");
    assertThat(Numbers.read(table)).isEmpty();
  }

  @Test
  void anotherSchemeIsWrittenOnlyByASingleWriter() {
    Location root = new Location("other://host" + TestStore.LOCAL.newRoot());
    assertThatThrownBy(() -> ResolvingStorage.DEFAULT.list(root))
        .hasMessageContaining("the connector for 'other' is missing");
    StoreSettings settings =
        StoreSettings.of(Map.of("fs.other.impl", OtherFileSystem.class.getName()));
    Storage alone = new ResolvingStorage(settings.with(Map.of("commit.single-writer", "true")));
    Warehouse warehouse = new Warehouse(alone, root);
    TableName name = new TableName("default", "t");
    Table written = warehouse.createTable(name, Numbers.DEFINITION).map(Table::of).orElseThrow();
    Numbers.append(written, 1);
    Numbers.append(written, 2);

    Table table = Table.open(new ResolvingStorage(settings), written.location(), "t").orElseThrow();
    assertThatThrownBy(() -> Numbers.append(table, 3))
        .hasMessageContaining("commit.single-writer=true");
    assertThat(Numbers.read(table)).containsExactlyInAnyOrder(1L, 2L);
    assertThat(warehouse.dropTable(name)).isTrue();
    assertThat(warehouse.tables("default")).isEmpty();
  }

  @Test
  void aFileSystemThatOnlyAnswersFalseHasFailed() {
    Location root = new Location("other://host" + TestStore.LOCAL.newRoot());
    Storage storage =
        new ResolvingStorage(
            StoreSettings.of(
                Map.of(
                    "fs.other.impl",
                    UnwillingFileSystem.class.getName(),
                    "commit.single-writer",
                    "true")));
    Location file = root.child("file");
    storage.delete(file);
    storage.overwrite(file, new byte[] {1});

    assertThatThrownBy(() -> storage.createDirectory(root.child("unwanted")))
        .hasMessageContainingAll("unwanted", "did not create it");
    assertThatThrownBy(() -> storage.overwrite(file, new byte[] {2}))
        .hasMessageContainingAll(file.text(), "did not delete it");
    assertThatThrownBy(() -> storage.delete(file)).hasMessageContaining("did not delete it");
    assertThatThrownBy(() -> storage.deleteTree(root)).hasMessageContaining("did not delete it");
  }

  @Test
  void settingsKeepOnlyWhatWasSetAndShowNoValue() {
    Configuration hadoop = new Configuration();
    hadoop.set("fs.s3a.secret.key", "hush");
    StoreSettings settings = StoreSettings.of(hadoop);
    assertThat(settings).isEqualTo(StoreSettings.of(Map.of("fs.s3a.secret.key", "hush")));
    assertThat(new ResolvingStorage(settings).toString()).doesNotContain("hush");
  }

  /** The local disk under a scheme that Millrace does not know. */
  public static class OtherFileSystem extends RawLocalFileSystem {
    @Override
    public URI getUri() {
      return URI.create("other://host/");
    }
  }

  /** Deletes nothing and makes no directory called "unwanted", but throws no exception. */
  public static final class UnwillingFileSystem extends OtherFileSystem {
    @Override
    public boolean mkdirs(org.apache.hadoop.fs.Path path) throws IOException {
      return !path.getName().equals("unwanted") && super.mkdirs(path);
    }

    @Override
    public boolean delete(org.apache.hadoop.fs.Path path, boolean recursive) {
      return false;
    }
  }

  /** Runs in a class loader that lacks a connector. */
  public static final class Lister {
    private Lister() {}

    public static void list(Map<String, String> settings, String location) {
      new ResolvingStorage(StoreSettings.of(settings)).list(new Location(location));
    }
  }
}
