package io.millrace.it;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.execution.SparkPlan;
import org.apache.spark.sql.execution.streaming.StreamingQueryWrapper;
import org.apache.spark.sql.functions;
import org.apache.spark.sql.streaming.DataStreamWriter;
import org.apache.spark.sql.streaming.StreamingQuery;
import org.junit.jupiter.api.Test;

/** Streams from tables and into them. Each run of a query takes what is available, and stops. */
class StreamingTest extends StreamSqlTest {
  private static final String KEYED = "'primary-key'='id', 'bucket'='2'";

  @Test
  void aRestartedStreamGivesOnlyWhatIsNewInBatchesOfItsSize() throws Exception {
    sql(
        "CREATE TABLE t (id INT, h INT) PARTITIONED BY (h)",
        "INSERT INTO t VALUES (1, 10), (2, 9)");
    Dataset<Row> stream = spark.readStream().option("read.stream.maxFilesPerTrigger", 1).table("t");
    assertThat(batches(stream)).containsExactly(List.of("2, 9"), List.of("1, 10"));

    sql(
        "INSERT INTO t VALUES (3, 9)",
        "ALTER TABLE t ADD COLUMN more INT",
        "INSERT INTO t VALUES (4, 9, 0)");
    compact("t");
    assertThat(batches(stream)).containsExactly(List.of("3, 9"), List.of("4, 9"));

    sql("INSERT OVERWRITE t VALUES (5, 9, 0)");
    assertFails(() -> batches(stream), "snapshot 5 (OVERWRITE)", "read.stream.skipOverwrites");
  }

  @Test
  void theStartIsKeptThoughTheFirstBatchIsReplayedAndItsSnapshotExpires() throws Exception {
    sql(
        "CREATE TABLE t (id INT) TBLPROPERTIES ('snapshot.num-retained.min'='2',"
            + " 'snapshot.num-retained.max'='2')",
        "INSERT INTO t VALUES (1)",
        "INSERT INTO t VALUES (2)");
    Supplier<Dataset<Row>> stream =
        () ->
            spark
                .readStream()
                .format("millrace")
                .option("scan.snapshot-id", 2)
                .load(directoryOf("t").toString());
    assertThat(batches(stream.get())).containsExactly(List.of("2"));
    forgetBatch(0);
    sql("INSERT INTO t VALUES (3)");
    assertThat(batches(stream.get())).containsExactly(List.of("2"), List.of("3"));

    sql("INSERT INTO t VALUES (4)");
    assertThat(batches(stream.get())).containsExactly(List.of("4"));
  }

  @Test
  void kindsAreShownOnRequestAndRetractionsAreOtherwiseLeftOut() throws Exception {
    sql(
        "CREATE TABLE t (id INT, v INT) TBLPROPERTIES (%s, 'changelog-producer'='lookup')"
            .formatted(KEYED),
        "INSERT INTO t VALUES (1, 1)",
        "UPDATE t SET v = 2",
        "DELETE FROM t WHERE v = 2");
    Dataset<Row> plain =
        spark
            .readStream()
            .option("scan.snapshot-id", 1)
            .option("read.stream.skipDeletes", true)
            .table("t")
            .select(functions.lit("plain"), functions.col("v"));
    Dataset<Row> kinds =
        spark
            .readStream()
            .format("millrace")
            .option("scan.timestamp-millis", 0)
            .option("read.changelog", true)
            .load("t")
            .select("rowkind", "v");
    Dataset<Row> deletes =
        spark
            .readStream()
            .option("scan.snapshot-id", 1)
            .table("`t$audit_log`")
            .where("rowkind = '-D'")
            .select("rowkind", "id");

    assertThat(batches(plain.union(kinds).union(deletes)))
        .containsExactly(
            List.of("plain, 1", "plain, 2", "+I, 1", "-U, 1", "+U, 2", "-D, 2", "-D, 1"));
    assertThat(spark.readStream().option("read.changelog", true).table("t").schema())
        .isEqualTo(spark.table("`t$audit_log`").schema());
  }

  @Test
  void twoOfTwentyColumnsInOneOfFourPartitionsAreAFortiethOfTheBytes() throws Exception {
    String columns =
        IntStream.range(0, 20)
            .mapToObj(i -> "xxhash64(id, %d) AS c%d".formatted(i, i))
            .collect(Collectors.joining(", "));
    String rows =
        "SELECT %s, CAST(id %% 4 AS INT) AS p FROM range(0, 160000, 1, 1)".formatted(columns);
    sql("CREATE TABLE t PARTITIONED BY (p) AS " + rows);
    spark.readStream().table("t").createOrReplaceTempView("streamed");

    for (int run = 0; run < 2; run++) {
      StreamingQuery query =
          run(
              spark.sql("SELECT c3, c7 FROM streamed WHERE p = 2").writeStream().format("noop"),
              "main");

      long stored =
          Long.parseLong(value("SELECT sum(file_size_in_bytes) FROM `t$files`")) / (run + 1);
      SparkPlan scan =
          ((StreamingQueryWrapper) query)
              .streamingQuery()
              .lastExecution()
              .executedPlan()
              .collectLeaves()
              .head();
      assertThat(scan.metrics().apply("bytesRead").value()).isBetween(stored / 45, stored / 28);
      assertThat(scan.supportsColumnar()).isTrue();
      assertThat(query.lastProgress().numInputRows()).isEqualTo(40000);
      assertThat(query.lastProgress().sources()[0].metrics()).containsEntry("snapshotsBehind", "0");
      sql("INSERT INTO t " + rows);
    }
  }

  @Test
  void pushdownGivesTheRowsThatSparksFilterWould() throws Exception {
    sql(
        "CREATE TABLE t (id INT, x DOUBLE, s CHAR(3)) TBLPROPERTIES (" + KEYED + ")",
        "INSERT INTO t VALUES (1, 1, 'a'), (2, double('NaN'), 'b'), (3, NULL, NULL)",
        "INSERT INTO t VALUES (1, 9, 'b')");
    Dataset<Row> stream = spark.readStream().table("t");

    // One stream, three times in the plan.
    Dataset<Row> all =
        stream
            .where("x < 5")
            .selectExpr("id")
            .union(stream.where("x > 5 AND s = 'b'").selectExpr("10 * id"))
            .union(stream.where("NOT (x <=> 9)").selectExpr("100"));
    assertThat(batches(all).get(0)).containsExactlyInAnyOrder("10", "20", "100", "100");
  }

  @Test
  void twoUsesOfOneStreamKeepTheirOwnColumns() throws Exception {
    sql("CREATE TABLE t (a INT, b INT, c INT)", "INSERT INTO t VALUES (1, 2, 3)");
    Dataset<Row> stream = spark.readStream().table("t");

    Dataset<Row> both =
        stream
            .select("a")
            .repartition(2)
            .union(stream.select("b").repartition(2))
            .union(spark.readStream().table("t").select("__paimon_bucket"));
    assertThat(batches(both).get(0)).containsExactlyInAnyOrder("1", "2", "0");
  }

  @Test
  void aDroppedPartitionStopsTheStreamOfAChangelog() throws Exception {
    sql(
        "CREATE TABLE t (id INT, p INT) PARTITIONED BY (p) TBLPROPERTIES ('primary-key'='id,p',"
            + " 'changelog-producer'='input')",
        "INSERT INTO t VALUES (1, 1)",
        "ALTER TABLE t DROP PARTITION (p = 1)");

    assertFails(
        () -> batches(spark.readStream().option("scan.snapshot-id", 1).table("t")),
        "snapshot 2 (DELETE) overwrites");
  }

  @Test
  void aReplayedBatchIsCommittedOnceAndAnotherQuerysIsNoReplay() throws Exception {
    sql(
        "CREATE TABLE source (n INT, ID INT)",
        "INSERT INTO source VALUES (50, 1)",
        "CREATE TABLE t (id BIGINT, note VARCHAR(2), n BIGINT) TBLPROPERTIES (%s, 'merge-engine'='aggregation', 'fields.n.aggregate-function'='sum', 'snapshot.num-retained.min'='1', 'snapshot.num-retained.max'='1')"
            .formatted(KEYED));
    Dataset<Row> stream = spark.readStream().table("source");
    toTable(stream.writeStream(), "t", "main");
    toTable(stream.writeStream(), "t", "other");
    compact("t");
    forgetBatch(0);
    sql("ALTER TABLE t ADD COLUMN more INT");
    toTable(stream.writeStream(), "t", "main");

    assertRows("SELECT * FROM t", "1, null, 100, null");
    assertThat(paimon("SELECT n FROM t")).containsExactly("100");
    assertFails(
        () -> toTable(stream.selectExpr("id", "'long' AS note").writeStream(), "t", "long"),
        "EXCEED_LIMIT_LENGTH");
    assertFails(
        () -> toTable(stream.selectExpr("id", "1 AS odd").writeStream(), "t", "odd"),
        "no column 'odd'");
  }

  @Test
  void theUpdateAndCompleteModesKeepAnAggregateAndCreateTheirTables() throws Exception {
    sql("CREATE TABLE source (id INT)", "INSERT INTO source VALUES (1), (1), (2)");
    Dataset<Row> counts = spark.readStream().table("source").groupBy("id").count();
    for (int run = 0; run < 2; run++) {
      run(
          counts
              .writeStream()
              .outputMode("update")
              .format("millrace")
              .option("primary-key", "id")
              .option("path", directoryOf("updated").toString()),
          "update");
      toTable(counts.writeStream().outputMode("complete").format("millrace"), "whole", "complete");
      sql("INSERT INTO source VALUES (2), (3)");
    }

    assertRows("SELECT * FROM updated", "1, 2", "2, 2", "3, 1");
    assertRows("SELECT * FROM whole", "1, 2", "2, 2", "3, 1");
    assertFails(
        () -> toTable(counts.writeStream().outputMode("update"), "whole", "refused"),
        "does not support Update mode");
  }

  @Test
  void anOperationColumnDeletesByKeyAndIsNotStored() throws Exception {
    sql(
        "CREATE TABLE changes (op STRING, id INT, price DECIMAL(30, 2))",
        "INSERT INTO changes VALUES ('+I', 1, 1), ('+I', 2, 2)",
        "INSERT INTO changes VALUES ('-D', 1, NULL), ('+u', 2, 3)",
        "CREATE TABLE t (id INT, price DECIMAL(30, 2) NOT NULL) TBLPROPERTIES (" + KEYED + ")");
    Supplier<DataStreamWriter<Row>> writer =
        () ->
            spark
                .readStream()
                .option("scan.snapshot-id", 1)
                .option("read.stream.maxRowsPerTrigger", 2)
                .table("changes")
                .writeStream()
                .option("write.operation-column", "op");
    toTable(writer.get(), "t", "main");

    assertRows("SELECT * FROM t", "2, 3.00");
    assertThat(paimon("SELECT * FROM t")).containsExactly("2, 3.00");
    sql("INSERT INTO changes VALUES ('+I', 3, NULL)");
    assertFails(() -> toTable(writer.get(), "t", "main"), "NOT NULL column 'price'");
  }

  @Test
  void anApplicationsVersionIsWrittenOnceByOptionOrBySetting() {
    sql("CREATE TABLE t (id INT, n INT) TBLPROPERTIES (" + KEYED + ")");
    try {
      for (int attempt = 1; attempt <= 2; attempt++) {
        spark
            .sql("SELECT 1 AS id, %d AS n".formatted(attempt))
            .write()
            .format("millrace")
            .mode("append")
            .option("txnAppId", "job")
            .option("txnVersion", 7)
            .save("t");
        sql(
            "SET spark.millrace.txnAppId=job",
            "SET spark.millrace.txnVersion=8",
            "MERGE INTO t USING (SELECT 1 AS id) s ON t.id = s.id WHEN MATCHED THEN UPDATE SET n ="
                + " n + 10");
      }
      assertFails("TRUNCATE TABLE t", "another statement has used that version");
    } finally {
      sql("RESET spark.millrace.txnAppId", "RESET spark.millrace.txnVersion");
    }

    assertRows("SELECT * FROM t", "1, 11");
  }
}
