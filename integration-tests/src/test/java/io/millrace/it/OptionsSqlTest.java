package io.millrace.it;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.fasterxml.jackson.databind.ObjectMapper;
import io.millrace.spark.MillraceCatalog;
import java.io.File;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CopyOnWriteArrayList;
import org.apache.spark.api.java.function.VoidFunction2;
import org.apache.spark.sql.DataFrameReader;
import org.apache.spark.sql.DataFrameWriter;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.streaming.Trigger;
import org.assertj.core.api.ThrowableAssert.ThrowingCallable;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import scala.jdk.javaapi.CollectionConverters;

/** Options for a whole application, and the refusal of those that would have no effect. */
class OptionsSqlTest extends SqlTest {
  private static final String FIRST_SNAPSHOT = "SET spark.millrace.scan.snapshot_id = 1";
  private static final String NEWEST_SNAPSHOT = "SET spark.millrace.scan.snapshot_id = ''";

  @TempDir Path scratch;

  @BeforeEach
  void commitTwice() {
    sql(
        "CREATE TABLE t (id INT) TBLPROPERTIES ('write-only' = 'true')",
        "INSERT INTO t VALUES (1)",
        "INSERT INTO t VALUES (2)");
  }

  @AfterEach
  void resetSettings() {
    CollectionConverters.asJava(spark.conf().getAll()).keySet().stream()
        .filter(key -> key.startsWith("spark.millrace.") || key.startsWith("spark.paimon."))
        .forEach(spark.conf()::unset);
    spark.catalog().clearCache();
  }

  @Test
  void aReadBeatsTheSessionWhichBeatsTheTable() {
    sql("INSERT OVERWRITE t SELECT id FROM range(0, 12, 1, 1)");
    assertThat(columnBatches(spark.table("t"))).isEqualTo(1);
    sql("ALTER TABLE t SET TBLPROPERTIES ('read.batch-size' = '6')");
    assertThat(columnBatches(spark.table("t"))).isEqualTo(2);

    sql("SET `spark.millrace.read.batch-size` = '4'");
    assertThat(columnBatches(spark.table("t"))).isEqualTo(3);
    assertThat(columnBatches(byPath(spark.read()))).isEqualTo(3);
    assertThat(columnBatches(spark.read().option("Read.Batch-Size", 3).table("t"))).isEqualTo(4);

    sql("SET `spark.millrace.read.batch-size` = many");
    assertFails("SELECT * FROM t", "'many'", "spark.millrace.read.batch-size");
  }

  @Test
  void theSessionsVersionAppliesWhereAReadNamesNone() {
    sql(FIRST_SNAPSHOT);
    assertRows("SELECT * FROM t", "1");
    assertRows(byPath(spark.read()), "1");
    assertRows("SELECT count(*) FROM `t$files`", "1");
    assertRows("SELECT * FROM t VERSION AS OF 2", "1", "2");
    assertRows(byPath(spark.read().option("incremental-between", "1,2")), "2");

    SparkSession other = spark.newSession();
    other.conf().set("spark.millrace.incremental-between", "1,2");
    assertRows(byPath(other.read()), "2");

    sql(NEWEST_SNAPSHOT, "SET spark.millrace.versionAsOf = 1");
    assertRows("SELECT * FROM t", "1");
  }

  @Test
  void theSessionsBranchYieldsToOneInTheName() {
    sql(
        "CALL sys.create_branch('t', 'a')",
        "CALL sys.create_branch('t', 'b')",
        "INSERT INTO `t$branch_a` VALUES (7)",
        "SET spark.millrace.branch = a");
    assertRows("SELECT * FROM t", "7");
    assertRows("SELECT * FROM t VERSION AS OF 1", "7");
    assertRows("SELECT * FROM `t$branch_b`");
    assertFails("INSERT INTO t VALUES (8)", "spark.millrace.branch");
  }

  @Test
  void nothingIsWrittenWhileTheSessionReadsAnOldVersion() {
    sql(FIRST_SNAPSHOT);
    for (String statement :
        List.of(
            "INSERT OVERWRITE t SELECT * FROM t",
            "REPLACE TABLE t AS SELECT * FROM t",
            "CREATE TABLE u AS SELECT * FROM t",
            "MERGE INTO t USING (SELECT 2 AS id) s ON t.id = s.id WHEN NOT MATCHED THEN INSERT *",
            "UPDATE t SET id = 5",
            "DELETE FROM t")) {
      assertFails(statement, "while 'spark.millrace.scan.snapshot-id' is set");
    }
    assertFails(
        () -> spark.table("t").write().format("millrace").mode("overwrite").save(path()),
        "spark.millrace.scan.snapshot-id");
    assertFails(
        () ->
            spark
                .readStream()
                .table("t")
                .writeStream()
                .option("checkpointLocation", scratch.toString())
                .trigger(Trigger.AvailableNow())
                .toTable("t")
                .awaitTermination(),
        "spark.millrace.scan.snapshot-id");

    sql("ALTER TABLE t SET TBLPROPERTIES ('compaction.min.file-num' = '2')");
    compact("t");
    sql(NEWEST_SNAPSHOT);
    assertRows("SELECT * FROM t", "1", "2");
    assertRows("SELECT count(*) FROM `t$files`", "1");
    assertRows("SHOW TABLES", namespace + ", t, false");
  }

  @Test
  void dataFramesAndCachesKeepTheirVersion() {
    Dataset<Row> before = spark.table("t");
    sql("CACHE TABLE t", FIRST_SNAPSHOT);
    Dataset<Row> during = spark.table("t");
    assertRows(before, "1", "2");
    assertRows(spark.table("t").cache(), "1");

    sql(NEWEST_SNAPSHOT);
    assertRows(during, "1");
    assertRows("SELECT * FROM t", "1", "2");

    sql(FIRST_SNAPSHOT, "CALL sys.rollback(table => 't', snapshot => 1)", NEWEST_SNAPSHOT);
    assertRows("SELECT * FROM t", "1");
  }

  @Test
  void aWriteRefreshesACacheWhateverElseTheSessionHasSet() {
    sql(
        "CACHE TABLE t",
        "SET spark.millrace.scan.mode = latest",
        "SET spark.millrace.branch = main",
        "INSERT INTO t VALUES (3)",
        "RESET spark.millrace.scan.mode",
        "RESET spark.millrace.branch");
    assertRows("SELECT * FROM t", "1", "2", "3");
  }

  @Test
  void streamsTakeTheSessionsOptions() throws Exception {
    sql("SET spark.millrace.read.stream.maxFilesPerTrigger = 1");
    assertThat(batches(spark.readStream().table("t"), "a")).containsExactly("[1]", "[2]");

    sql("SET spark.millrace.scan.snapshot_id = 2");
    assertThat(batches(spark.readStream().format("millrace").load(path()), "b"))
        .containsExactly("[2]");
  }

  @Test
  void paimonsSettingsCountAsOurs() {
    sql("CALL sys.create_branch('t', 'b')", "SET spark.paimon.branch = b");
    assertRows("SELECT * FROM t");
    assertFails("INSERT OVERWRITE t VALUES (8)", "while 'spark.paimon.branch' is set");

    sql("RESET spark.paimon.branch", "SET `spark.paimon.scan.snapshot-id` = 1");
    assertRows("SELECT * FROM t", "1");
    assertRows(byPath(spark.read()), "1");
  }

  @Test
  void aSettingForOneTableLeavesTheOthersAlone() {
    String setting = "spark.paimon.lake." + namespace + ".t.scan.snapshot-id";
    spark.conf().set(setting, 1);
    sql("CREATE TABLE u AS SELECT * FROM t", "INSERT INTO u VALUES (5)");
    assertRows("SELECT * FROM u", "1", "5");
    for (String statement :
        List.of("INSERT OVERWRITE t VALUES (8)", "UPDATE t SET id = 5", "TRUNCATE TABLE t")) {
      assertFails(statement, setting);
    }
    assertFails(
        () -> spark.table("u").write().format("millrace").mode("append").save("t"), setting);
  }

  @Test
  void writesTakeTheSessionsOptions() {
    sql("SET spark.paimon.file.format = avro", "INSERT INTO t VALUES (3)");
    assertRows("SELECT file_format FROM `t$files`", "parquet", "parquet", "avro");
  }

  @Test
  void mistypedOptionsAreRefusedWithoutTheirValues() {
    Map.of(
            "CREATE TABLE k (id INT) TBLPROPERTIES ('primary_key' = 'hush')", "primary-key",
            "CREATE TABLE k OPTIONS ('sequence-field' 'hush') AS SELECT 1", "sequence.field",
            "REPLACE TABLE t (id INT) TBLPROPERTIES ('primaryKey' = 'hush')", "primary-key",
            "ALTER TABLE t SET TBLPROPERTIES ('bukcet' = 'hush')", "bucket",
            "SELECT * FROM t WITH (`incremental_between` = 'hush')", "incremental-between",
            "SELECT * FROM t WITH (`scan.snapshot_id` = 'hush')", "scan.snapshot-id",
            "INSERT INTO t WITH (`writeonly` = 'hush') VALUES (3)", "write-only",
            "CALL sys.compact('t', options => 'compaction.size-ration=hush')",
                "compaction.size-ratio",
            "CALL sys.expire_snapshots('t', options => 'snapshot.time-retain=hush')",
                "snapshot.time-retained")
        .forEach((statement, meant) -> assertSuggests(() -> sql(statement), meant));
    DataFrameWriter<Row> writer = spark.range(1).toDF().write().format("millrace");
    assertSuggests(() -> writer.option("primary_key", "hush").saveAsTable("k"), "primary-key");
    assertSuggests(() -> writer.save(scratch.resolve("k").toString()), "primary-key");
    assertRows("SHOW TABLES", namespace + ", t, false");
    assertThat(scratch).isEmptyDirectory();
    assertRows("SELECT * FROM t", "1", "2");

    SparkSession other = spark.newSession();
    other.conf().set("spark.sql.catalog.typo", MillraceCatalog.class.getName());
    other.conf().set("spark.sql.catalog.typo.warehouse", scratch.toString());
    other.conf().set("spark.sql.catalog.typo.readonly", "hush");
    assertSuggests(() -> other.sql("SHOW NAMESPACES IN typo").collectAsList(), "read-only");

    other.conf().unset("spark.sql.catalog.typo.readonly");
    other.conf().set("spark.sql.catalog.typo.default-namespace", "shop");
    assertFails(() -> other.sql("SHOW NAMESPACES IN typo"), "'default-namespace'", "USE");

    sql("SET spark.millrace.manifest.cache.enable = hush");
    assertSuggests(() -> sql("SELECT * FROM t"), "manifest.cache.enabled");
  }

  @Test
  void misplacedOptionsAreRefused() {
    assertFails(
        "ALTER TABLE t SET TBLPROPERTIES ('s3.endpoint' = 'x')", "a setting of the catalog");
    assertFails(
        "INSERT INTO t WITH (`orc.stripe.size` = '1') VALUES (3)", "a property of the table");
    assertFails("SELECT * FROM t WITH (`replaceWhere` = 'true')", "an option of a write");
    assertFails("SELECT * FROM `t$ro` WITH (`read.changelog` = 'true')", "Name the table itself");
    assertFails("SELECT * FROM `t$options` VERSION AS OF 1", "versions of this system table");
    assertFails("SELECT * FROM `t$tags` WITH (`brnach` = 'b')", "Did you mean 'branch'?");
    assertFails("CALL sys.expire_snapshots('t', options => 'keep=all')", "'keep'", "not know");
    assertFails("CALL sys.compact('t', options => 'only=new')", "'only'", "not know");
  }

  @Test
  void aUsersOwnKeysStay() {
    sql(
        "ALTER TABLE t SET TBLPROPERTIES ('team' = 'web', 'warehouse' = 'Lyon', 'tokenizer' = 'x')",
        "INSERT INTO t WITH (`transformation_ctx` = 'job') VALUES (3)");
    assertThat(rows("SHOW TBLPROPERTIES t")).contains("team, web", "warehouse, Lyon");
    assertRows("SELECT * FROM t WITH (`transformation_ctx` = 'job')", "1", "2", "3");
  }

  @ParameterizedTest
  @ValueSource(strings = {"Asia/Tokyo", "-8:00"})
  void timesAreInTheSessionsZone(String zone) throws Exception {
    File snapshot = directoryOf("t").resolve("snapshot/snapshot-1").toFile();
    long first = new ObjectMapper().readTree(snapshot).get("timeMillis").asLong();
    spark.conf().set("spark.sql.session.timeZone", zone);
    try {
      String time = value("SELECT string(timestamp_millis(%d))".formatted(first));
      assertRows(spark.read().option("scan.timestamp", time).table("t"), "1");
      assertRows(byPath(spark.read().option("scan.timestamp", time)), "1");
      String range = time + ", 2999-01-01";
      assertRows(spark.read().option("incremental-between-timestamp", range).table("t"), "2");
      assertThat(batches(spark.readStream().option("startingTimestamp", time).table("t"), "a"))
          .containsExactly("[1, 2]");
      spark.conf().set("spark.millrace.scan.timestamp", time);
      assertRows("SELECT * FROM t", "1");
    } finally {
      spark.conf().set("spark.sql.session.timeZone", "UTC");
    }
  }

  @Test
  void noNewTagHidesASnapshot() {
    assertFails("CALL sys.create_tag('t', '1')", "snapshot's id", "'v1'");
    assertRows("SELECT * FROM t VERSION AS OF 1", "1");
  }

  private static void assertSuggests(ThrowingCallable action, String meant) {
    assertThatThrownBy(action)
        .hasMessageContaining("Did you mean '" + meant + "'?")
        .hasMessageNotContaining("hush");
  }

  private String path() {
    return directoryOf("t").toString();
  }

  private Dataset<Row> byPath(DataFrameReader reader) {
    return reader.format("millrace").load(path());
  }

  private static long columnBatches(Dataset<Row> data) {
    return data.queryExecution().executedPlan().collectLeaves().head().executeColumnar().count();
  }

  private List<String> batches(Dataset<Row> stream, String checkpoint) throws Exception {
    List<String> batches = new CopyOnWriteArrayList<>();
    stream
        .writeStream()
        .option("checkpointLocation", scratch.resolve(checkpoint).toString())
        .trigger(Trigger.AvailableNow())
        .foreachBatch(
            (VoidFunction2<Dataset<Row>, Long>)
                (batch, id) -> batches.add(rows(batch).stream().sorted().toList().toString()))
        .start()
        .awaitTermination();
    return batches;
  }
}
