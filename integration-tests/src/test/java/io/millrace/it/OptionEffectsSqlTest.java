package io.millrace.it;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Options that no other test turns, each beside what happens without it. */
class OptionEffectsSqlTest extends StreamSqlTest {
  private static final String KEYED = "'primary-key'='id', 'bucket'='1'";

  @Test
  void aggregatesTakeTheirColumnsDelimiterAndLimit() {
    sql(
        """
        CREATE TABLE t (id INT, a STRING, b STRING, many ARRAY<STRUCT<x: INT>>, few ARRAY<STRUCT<x: INT>>)
        TBLPROPERTIES (%s, 'merge-engine'='aggregation',
          'fields.a.aggregate-function'='listagg', 'fields.b.aggregate-function'='listagg',
          'fields.many.aggregate-function'='nested_update', 'fields.few.aggregate-function'='nested_update',
          'fields.b.list-agg-delimiter'='|', 'fields.few.count-limit'='2')
        """
            .formatted(KEYED),
        "INSERT INTO t SELECT 1, string(id), string(id), array(struct(int(id) AS x)), array(struct(int(id) AS x)) FROM range(1, 4, 1, 1)");
    assertRows(
        "SELECT a, b, string(many.x), string(few.x) FROM t", "1,2,3, 1|2|3, [1, 2, 3], [1, 2]");
  }

  @ParameterizedTest
  @CsvSource({"false, +U 2;-U 1", "true, +U 2"})
  void aChangelogLeavesOutOldValues(boolean ignores, String changes) {
    sql(
        "CREATE TABLE t (id INT, n INT) TBLPROPERTIES (%s, 'changelog-producer'='lookup', 'changelog-producer.ignore-update-before'='%s')"
            .formatted(KEYED, ignores),
        "INSERT INTO t VALUES (1, 1)",
        "INSERT INTO t VALUES (1, 2)");
    assertRows(
        "SELECT rowkind || ' ' || n FROM `t$audit_log` WITH ('incremental-between'='2,4')",
        changes.split(";"));
  }

  @Test
  void partitionsExpireByTheTablesStrategyAndLimit() {
    sql(
        "CREATE TABLE t (id INT, day STRING) PARTITIONED BY (day) TBLPROPERTIES ('write-only'='true', 'partition.expiration-time'='1 d', 'partition.expiration-strategy'='update-time', 'partition.expiration-max-num'='2')",
        "INSERT INTO t SELECT id, '2001-01-0' || id FROM range(1, 4, 1, 1)",
        "CALL sys.expire_partitions('t')");
    assertRows("SELECT id FROM t", "1", "2", "3");
    sql(
        "ALTER TABLE t UNSET TBLPROPERTIES ('partition.expiration-strategy')",
        "CALL sys.expire_partitions('t')");
    assertRows("SELECT id FROM t", "3");
  }

  @Test
  void aReadsTimesAreInItsZone() {
    sql("CREATE TABLE t AS SELECT 1 AS id");
    String query =
        "SELECT * FROM t WITH (`scan.timestamp` = '%s'%%s)"
            .formatted(value("SELECT string(now() - INTERVAL 1 HOUR)"));
    assertRows(query.formatted(", `scan.time-zone` = '-02:00'"), "1");
    assertFails(query.formatted(""), "snapshot");
  }

  @ParameterizedTest
  @CsvSource({"false, 2", "true, 1;2"})
  void aNewStreamBeginsAtItsConsumerUnlessItIgnoresIt(boolean ignores, String read)
      throws Exception {
    sql(
        "CREATE TABLE t AS SELECT 1 AS id",
        "INSERT INTO t VALUES (2)",
        "CALL sys.reset_consumer('t', 'c', 2)");
    Dataset<Row> stream =
        spark
            .readStream()
            .option("consumer-id", "c")
            .option("consumer.ignore-progress", ignores)
            .table("t");
    assertThat(batches(stream).stream().flatMap(List::stream))
        .containsExactlyInAnyOrder(read.split(";"));
  }

  @Test
  void theRecordOfAReplacementIsNotTheUsersToChange() {
    sql(
        "CREATE TABLE t TBLPROPERTIES ('millrace.first-schema-id'='9') AS SELECT 1 AS id",
        "REPLACE TABLE t AS SELECT 'new' AS s");
    assertRows(
        "SELECT from_json(options, 'MAP<STRING, STRING>')['millrace.first-schema-id'] FROM `t$schemas` WHERE schema_id IN (0, 2)",
        "null",
        "2");
    assertFails(
        "ALTER TABLE t UNSET TBLPROPERTIES ('millrace.first-schema-id')",
        "records a REPLACE TABLE");
    assertFails(
        "ALTER TABLE t SET TBLPROPERTIES ('millrace.first-schema-id'='0')",
        "millrace.first-schema-id");
  }

  @Test
  void bucketsSpareAShuffleWhereTheyFillTheCoresOrAsTheReadSays() {
    sql(
        "CREATE TABLE t (id INT, p INT) PARTITIONED BY (p) TBLPROPERTIES ('bucket'='2', 'bucket-key'='id', 'source.split.target-size'='1 b')",
        "INSERT INTO t SELECT id, id % 2 FROM range(0, 20, 1, 1) UNION ALL VALUES (0, 1)");
    String both = "id >= 0";
    String one = "id = 0";
    sql("SET spark.sql.sources.v2.bucketing.enabled=true");
    try {
      assertThat(shuffles("auto", both)).isFalse();
      assertThat(shuffles("never", both)).isTrue();
      assertThat(shuffles("auto", one)).isTrue();
      assertThat(shuffles("always", one)).isFalse();
    } finally {
      sql("RESET spark.sql.sources.v2.bucketing.enabled");
    }
  }

  private boolean shuffles(String mode, String condition) {
    return value(
            "EXPLAIN SELECT id, sum(p) FROM t WITH (`source.split.by-bucket` = '%s') WHERE %s GROUP BY id"
                .formatted(mode, condition))
        .contains("Exchange");
  }

  /** The file far from the source's key is damaged, so a MERGE that reads it fails. */
  @Test
  void aMergeReadsOnlyNearItsKeysUnlessToldOtherwise() throws IOException {
    sql(
        "CREATE TABLE t (id INT, n INT, p INT) PARTITIONED BY (p) TBLPROPERTIES ('deletion-vectors.enabled'='true')",
        "INSERT INTO t SELECT id, 0, id div 10000 FROM range(0, 10001, 1, 1)");
    try (Stream<Path> files = Files.list(directoryOf("t").resolve("p=0/bucket-0"))) {
      Files.write(files.findFirst().orElseThrow(), new byte[0]);
    }
    String merge =
        "MERGE INTO t USING (SELECT int(id) AS id FROM range(10000, 10001)) s ON t.id = s.id WHEN MATCHED THEN UPDATE SET n = n + 1";
    sql(merge, "ALTER TABLE t SET TBLPROPERTIES ('merge-into.prune-target'='false')");
    assertFails(merge, "p=0");
    assertRows("SELECT n FROM t WHERE p = 1", "1");
  }
}
