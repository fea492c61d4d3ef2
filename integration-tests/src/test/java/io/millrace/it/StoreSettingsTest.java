package io.millrace.it;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.millrace.core.MillraceException;
import io.millrace.core.value.Location;
import io.millrace.it.stores.TestStore;
import io.millrace.spark.MillraceCatalog;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.stream.Stream;
import org.apache.hadoop.conf.Configuration;
import org.apache.logging.log4j.Level;
import org.apache.spark.scheduler.SparkListener;
import org.apache.spark.scheduler.SparkListenerEvent;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.streaming.Trigger;
import org.assertj.core.api.ThrowableAssert.ThrowingCallable;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Where the settings of a store come from, and where its secrets must not go. */
class StoreSettingsTest extends SqlTest {
  private static final String SECRET_KEY = "fs.s3a.secret.key";

  private final Map<String, String> s3 = TestStore.S3.settings();
  private final String secret = s3.get(SECRET_KEY);
  private final Location root = TestStore.S3.newRoot();
  private final String catalog = "s3_" + namespace;

  @Test
  void aCatalogTakesPaimonsKeysAndHadoops() {
    declare(
        root.text().replace("s3a:", "s3:"),
        Map.of(
            "s3.endpoint", s3.get("fs.s3a.endpoint"),
            "s3.access-key", s3.get("fs.s3a.access.key"),
            "s3.secret-key", secret,
            "s3.path.style.access", "true",
            "fs.s3a.endpoint.region", s3.get("fs.s3a.endpoint.region"),
            "hadoop.fs.s3a.aws.credentials.provider", s3.get("fs.s3a.aws.credentials.provider")));
    // Even a fault in reading Paimon's keys must not send a request beyond loopback.
    spark.conf().set("fs.s3a.endpoint", s3.get("fs.s3a.endpoint"));
    try {
      sql("CREATE TABLE " + catalog + ".default.t AS SELECT 1 AS k");
      assertRows(spark.read().format("millrace").load(catalog + ".default.t"), "1");
    } finally {
      spark.conf().unset("fs.s3a.endpoint");
    }
  }

  @Test
  void hadoopsSettingsAndThenTheSessionsCountFromWhenTheyAreSet() {
    Configuration hadoop = spark.sparkContext().hadoopConfiguration();
    Map<String, String> rest = new HashMap<>(s3);
    rest.remove(SECRET_KEY);
    declare(root.text(), rest);
    String show = "SHOW TABLES IN " + catalog + ".default";
    try {
      assertOneLine(() -> sql(show), "no credentials", SECRET_KEY);
      hadoop.set(SECRET_KEY, secret);
      assertRows(show);
      spark.conf().set(SECRET_KEY, "mistyped");
      assertOneLine(() -> sql(show), "403");
    } finally {
      hadoop.unset(SECRET_KEY);
      spark.conf().unset(SECRET_KEY);
    }
  }

  @Test
  void aMissingBucketOrConnectorIsOneLine() {
    declare("s3a://absent/warehouse", s3);
    assertOneLine(
        () -> sql("SELECT * FROM " + catalog + ".default.t"), "absent", "bucket does not exist");
    assertOneLine(() -> load("s3a://absent/t", s3), "bucket does not exist");
    assertOneLine(() -> load("nostore://127.0.0.1/t", Map.of()), "connector for 'nostore'");
    assertOneLine(() -> load("s3a://dummy:" + secret + "@millrace/t", s3), "credentials");
  }

  @Test
  void aLocationWithNoHostIsOnTheDefaultFileSystem() {
    Location table = TestStore.HDFS.newRoot();
    Map<String, String> options = Map.of("fs.defaultFS", table.parent().text());
    spark.range(1).write().format("millrace").options(options).save("/" + table.name());
    assertRows(load("hdfs:///" + table.name(), options), "0");
    assertRows(load(table.text(), Map.of()), "0");
  }

  @Test
  void secretsInOptionsReachNoLogPlanOrFile(@TempDir Path checkpoint) throws Exception {
    Map<String, String> options = new HashMap<>(s3);
    options.put("s3.secret-key", options.remove(SECRET_KEY));
    options.put("hadoop.fs.s3a.proxy.password.unused", secret);
    List<String> seen = new CopyOnWriteArrayList<>();
    SparkListener events =
        new SparkListener() {
          @Override
          public void onOtherEvent(SparkListenerEvent event) {
            seen.add(org.apache.spark.util.JsonProtocol.sparkEventToJsonString(event));
          }
        };
    spark.sparkContext().addSparkListener(events);
    try (CapturedLog own = new CapturedLog("io.millrace", Level.DEBUG);
        CapturedLog sparks = new CapturedLog("org.apache.spark", Level.INFO)) {
      String source = root.child("source").text();
      spark.range(2).write().format("millrace").options(options).save(source);
      spark.range(2).write().format("millrace").options(options).saveAsTable("named");
      spark
          .readStream()
          .format("millrace")
          .options(options)
          .load(source)
          .writeStream()
          .format("millrace")
          .options(options)
          .option("checkpointLocation", checkpoint.toString())
          .trigger(Trigger.AvailableNow())
          .start(root.child("copy").text())
          .awaitTermination();
      Dataset<Row> copy = load(root.child("copy").text(), options);
      assertRows(copy, "0", "1");
      seen.add(copy.queryExecution().toString());
      spark.sparkContext().listenerBus().waitUntilEmpty();
      seen.addAll(own.lines());
      seen.addAll(sparks.lines());
    } finally {
      spark.sparkContext().removeSparkListener(events);
    }
    for (String file :
        List.of(
            "source/schema/schema-0",
            "source/snapshot/snapshot-1",
            "copy/schema/schema-0",
            "copy/snapshot/snapshot-1")) {
      String content =
          new String(TestStore.S3.storage().read(root.child(file)), StandardCharsets.UTF_8);
      assertThat(content).doesNotContain("s3a");
      seen.add(content);
    }
    for (Path directory : List.of(checkpoint, directoryOf("named"))) {
      try (Stream<Path> files = Files.walk(directory)) {
        for (Path file : files.filter(Files::isRegularFile).toList()) {
          seen.add(Files.readString(file, StandardCharsets.ISO_8859_1));
        }
      }
    }
    assertThat(seen).anyMatch(text -> text.contains("physicalPlanDescription"));
    assertThat(seen.stream().filter(text -> text.contains(secret))).isEmpty();
  }

  private Dataset<Row> load(String path, Map<String, String> options) {
    return spark.read().format("millrace").options(options).load(path);
  }

  private void declare(String warehouse, Map<String, String> options) {
    String prefix = "spark.sql.catalog." + catalog;
    spark.conf().set(prefix, MillraceCatalog.class.getName());
    spark.conf().set(prefix + ".warehouse", warehouse);
    options.forEach((key, value) -> spark.conf().set(prefix + "." + key, value));
  }

  private void assertOneLine(ThrowingCallable action, String... parts) {
    assertThatThrownBy(action)
        .isInstanceOf(MillraceException.class)
        .hasMessageContainingAll(parts)
        .hasMessageNotContainingAny("\n", secret);
  }
}
