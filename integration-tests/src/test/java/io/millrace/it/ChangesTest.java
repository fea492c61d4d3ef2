package io.millrace.it;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.ArrayList;
import java.util.List;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.streaming.DataStreamWriter;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** The change feed, and the streams and incremental reads that are made of it. */
class ChangesTest extends StreamSqlTest {
  private static final String SUM =
      "'merge-engine'='aggregation', 'fields.v.aggregate-function'='sum'";

  @Test
  void aRangeIsNamedByVersionsTagsTimesOrConditions() throws InterruptedException {
    sql("CREATE TABLE t (id INT, v STRUCT<a: INT, b: INT>) TBLPROPERTIES ('primary-key'='id')");
    assertRows("SELECT * FROM `t$changes`");
    for (String statement :
        List.of(
            "INSERT INTO t VALUES (1, (1, 1)), (2, (2, 2))",
            "INSERT INTO t VALUES (1, (1, 5)), (2, (2, 2))",
            "DELETE FROM t WHERE id = 2")) {
      sql(statement);
      Thread.sleep(2);
    }
    sql("CALL sys.create_tag(table => 't', tag => 'second', snapshot => 2)");
    String query = "SELECT id, v.a, _change_type, _commit_version FROM `t$changes` ";
    String time =
        value(
            "SELECT DISTINCT CAST(_commit_timestamp AS STRING) FROM `t$changes` WHERE _commit_version = 2");

    assertThat(rows(query))
        .containsExactly(
            "1, 1, insert, 1",
            "2, 2, insert, 1",
            "1, 1, update_preimage, 2",
            "1, 1, update_postimage, 2",
            "2, 2, delete, 3");
    for (String second :
        List.of(
            "WITH (startingVersion = 2, endingVersion = 2)",
            "WITH (STARTINGVERSION = ' second ', endingversion = 'second')",
            "WITH (startingTimestamp = '%s', endingTimestamp = '%<s')".formatted(time),
            "WITH ('incremental-between' = '1,2')",
            "WHERE _commit_timestamp = '%s'".formatted(time),
            "WHERE _change_type LIKE 'update%'")) {
      assertRows(query + second, "1, 1, update_preimage, 2", "1, 1, update_postimage, 2");
    }
    assertRows(query + "WITH (startingVersion = 4)");
    assertRows(query + "WITH (startingTimestamp = '2999-01-01T00:00:00Z')");
    assertRows("SELECT count(*) FROM `t$changes` WITH (startingVersion = 0)", "5");
    assertFails(query + "WITH (startingVersion = 5)", "the newest snapshot is 3");
    assertFails(query + "WITH (startingVersion = 3, endingVersion = 2)", "after the end");
    assertFails(query + "WITH (startingTimestamp = 'soon')", "startingTimestamp", "soon");
    assertFails(query + "WITH (startingVersion = 1, startingTimestamp = '2020-01-01')", "only one");
    assertFails(query + "WITH (startVersion = 3)", "no option 'startVersion'", "'startingVersion'");
    assertFails(query + "WITH (startingTimestamp = '20990101')", "startingTimestamp", "13 digits");
    assertFails(query + "VERSION AS OF 2", "startingVersion");

    sql("CALL sys.expire_snapshots(table => 't', retain_max => 1, retain_min => 1)");
    assertFails(query, "before 3 have expired", "startingVersion");
    assertRows(query + "WHERE _commit_version > 2", "2, 2, delete, 3");
  }

  @ParameterizedTest
  @EnumSource
  void aStatementGivesOnlyTheRowsThatItChanged(TableKind kind) {
    sql(
        "CREATE TABLE t (id INT, v INT) " + kind.clause(),
        "INSERT INTO t VALUES (1, 1), (2, 2), (3, 3), (4, 4)");
    String next = value("SELECT max(snapshot_id) + 1 FROM `t$snapshots`");
    sql(
        "MERGE INTO t USING (VALUES (1, 1), (2, 20), (3, 0), (5, 5) s(id, v)) s ON t.id = s.id"
            + " WHEN MATCHED AND s.v = 0 THEN DELETE WHEN MATCHED THEN UPDATE SET * WHEN NOT MATCHED THEN INSERT *");
    compact("t");

    assertRows(
        "SELECT id, v, _change_type FROM `t$changes` WITH (startingVersion = %s)".formatted(next),
        kind.isKeyed() ? "2, 2, update_preimage" : "2, 2, delete",
        kind.isKeyed() ? "2, 20, update_postimage" : "2, 20, insert",
        "3, 3, delete",
        "5, 5, insert");
    assertThat(
            rows(
                "SELECT * FROM t WITH ('incremental-between' = '%d,%s') WHERE id > 1"
                    .formatted(Long.parseLong(next) - 1, next)))
        .containsExactlyInAnyOrder("2, 20", "5, 5");
  }

  @Test
  void paimonsStatementsGiveTheirChangesToo() {
    paimon(
        "CREATE TABLE a (id INT, v INT)",
        "CREATE TABLE m (id INT, v INT) TBLPROPERTIES ('deletion-vectors.enabled'='true')");
    for (String table : List.of("a", "m")) {
      paimon(
          "INSERT INTO %s SELECT /*+ COALESCE(1) */ * FROM VALUES (1, 1), (2, 2), (3, 3)"
              .formatted(table),
          "DELETE FROM %s WHERE id = 1".formatted(table),
          "UPDATE %s SET v = 20 WHERE id = 2".formatted(table));

      assertRows(
          "SELECT id, v, _change_type FROM `%s$changes` WITH (startingVersion = 2)"
              .formatted(table),
          "1, 1, delete",
          "2, 2, delete",
          "2, 20, insert");
    }
  }

  @Test
  void aKeyThatPaimonMovesIsOneUpdateWhicheverPartitionIsAskedFor() {
    paimon(
        "CREATE TABLE t (id INT, p INT) PARTITIONED BY (p) TBLPROPERTIES ('primary-key'='id', 'bucket'='-1')",
        "INSERT INTO t VALUES (1, 2), (2, 2)",
        "INSERT INTO t VALUES (1, 1)");

    String query = "SELECT id, p, _change_type FROM `t$changes` WITH (startingVersion = 2)";
    assertThat(rows(query)).containsExactly("1, 2, update_preimage", "1, 1, update_postimage");
    assertRows(query + " WHERE p = 1", "1, 1, update_postimage");
  }

  @Test
  void aStreamOfTheFeedBeginsWithInsertsAndGoesThroughOverwritesAndRollbacks() throws Exception {
    sql(
        "CREATE TABLE t (id INT, v INT) TBLPROPERTIES ('primary-key'='id', 'changelog-producer'='lookup', 'write-only'='true')",
        "INSERT INTO t VALUES (1, 1), (2, 2), (3, 3)",
        "DELETE FROM t WHERE id = 3");
    Dataset<Row> stream = spark.readStream().table("`t$changes`").drop("_commit_timestamp");
    assertThat(batches(stream)).containsExactly(List.of("1, 1, insert, 2", "2, 2, insert, 2"));

    sql(
        "INSERT OVERWRITE t VALUES (1, 1), (4, 4)",
        "CALL sys.rollback(table => 't', version => '2')");
    assertThat(batches(stream.where("_change_type <> 'insert' OR id = 2")))
        .containsExactly(List.of("2, 2, delete, 3", "2, 2, insert, 4", "4, 4, delete, 4"));
    assertFails(
        () ->
            run(
                spark
                    .readStream()
                    .option("endingVersion", 2)
                    .table("`t$changes`")
                    .writeStream()
                    .format("noop"),
                "other"),
        "endingVersion");
  }

  @Test
  void copiesEqualTheirSourcesAndAPlainOneStopsAtADelete() throws Exception {
    List<String> kinds =
        List.of(
            SUM,
            "'merge-engine'='partial-update'",
            "'merge-engine'='first-row'",
            "'sequence.field'='v', 'changelog-producer'='input'");
    List<Dataset<Row>> plain = new ArrayList<>();
    List<Dataset<Row>> audited = new ArrayList<>();
    for (int i = 0; i < kinds.size(); i++) {
      sql(
          "CREATE TABLE t%d (id INT, v INT, w INT) TBLPROPERTIES ('primary-key'='id', %s)"
              .formatted(i, kinds.get(i)),
          "INSERT INTO t%d VALUES (%<d, 7, 1)".formatted(i),
          "INSERT INTO t%d VALUES (%<d, 5, NULL)".formatted(i));
      plain.add(spark.readStream().option("startingVersion", 1).table("t" + i));
      audited.add(
          spark.readStream().option("startingVersion", 1).table("`t%d$audit_log`".formatted(i)));
    }
    sql(
        "CREATE TABLE plain (id INT, v INT, w INT) TBLPROPERTIES ('primary-key'='id')",
        "CREATE TABLE audited (id INT, v INT, w INT) TBLPROPERTIES ('primary-key'='id')");
    DataStreamWriter<Row> plainCopy =
        plain.stream().reduce(Dataset::union).orElseThrow().writeStream();

    toTable(plainCopy, "plain", "plain");
    assertRows("SELECT * FROM plain", "0, 12, 1", "1, 5, 1", "2, 7, 1", "3, 7, 1");
    sql("UPDATE t0 SET v = 1", "DELETE FROM t1 WHERE v = 5");
    toTable(
        audited.stream()
            .reduce(Dataset::union)
            .orElseThrow()
            .writeStream()
            .option("write.operation-column", "rowkind"),
        "audited",
        "audited");
    assertRows("SELECT * FROM audited", "0, 1, 1", "2, 7, 1", "3, 7, 1");
    assertFails(
        () -> toTable(plainCopy, "plain", "plain"), "t1$changes", "read.stream.skipDeletes");
  }

  @Test
  void aCopyUnderAnotherKeyIsRightOrRefused() {
    String copy =
        "INSERT INTO copy WITH (`write.operation-column` = '_change_type') SELECT * FROM `%s$changes`";
    sql(
        "CREATE TABLE copy (id INT, p STRING) TBLPROPERTIES ('primary-key'='id')",
        "CREATE TABLE t (id INT, p STRING) PARTITIONED BY (p)",
        "INSERT INTO t VALUES (1, 'z'), (2, 'a'), (3, 'z'), (4, 'a')",
        "UPDATE t SET p = IF(p = 'a', 'z', 'a') WHERE id < 3",
        "UPDATE t SET p = 'm' WHERE id > 2",
        copy.formatted("t"),
        "CREATE TABLE k PARTITIONED BY (p) TBLPROPERTIES ('primary-key'='id,p') AS SELECT * FROM t");

    assertRows("SELECT * FROM copy", "1, a", "2, z", "3, m", "4, m");
    assertFails(copy.formatted("k"), "lacks a column of their source's key [id, p]");
  }

  @Test
  void aPlainStreamIntoATableOfSumsStopsAtAnUpdate() throws Exception {
    sql(
        "CREATE TABLE t (id INT, v INT) TBLPROPERTIES ('primary-key'='id')",
        "CREATE TABLE sums (id INT, v INT) TBLPROPERTIES ('primary-key'='id', %s)".formatted(SUM),
        "INSERT INTO t VALUES (1, 1)");
    DataStreamWriter<Row> writer = spark.readStream().table("t").writeStream();
    toTable(writer, "sums", "main");
    sql("INSERT INTO t VALUES (1, 10)");

    assertFails(() -> toTable(writer, "sums", "main"), "count twice", "t$changes");
    assertRows("SELECT * FROM sums", "1, 1");
  }

  @Test
  void aSignedSumOfTheAuditLogIsTheTablesWhateverComesLate() throws Exception {
    sql(
        "CREATE TABLE t (id INT, seq INT, v INT) TBLPROPERTIES ('primary-key'='id', 'sequence.field'='seq', 'changelog-producer'='input')",
        "INSERT INTO t VALUES (1, 5, 100), (2, 5, 1)",
        "INSERT INTO t VALUES (1, 4, 50), (2, 6, 2)");

    Dataset<Row> sum =
        spark
            .readStream()
            .option("startingVersion", 1)
            .table("`t$audit_log`")
            .selectExpr("sum(IF(rowkind LIKE '+%', v, -v)) AS total");
    toTable(sum.writeStream().outputMode("complete").format("millrace"), "total", "main");
    assertRows("SELECT * FROM total", "102");
  }

  @Test
  void anIncrementalReadHasNoOldRowsOfAChangelogAndTheNewOnesOfARewrite() {
    sql(
        "CREATE TABLE t (id INT, v INT) TBLPROPERTIES ('primary-key'='id', 'changelog-producer'='lookup', %s)"
            .formatted(SUM),
        "INSERT INTO t VALUES (1, 1), (2, 2)",
        "INSERT INTO t VALUES (1, 4)",
        "UPDATE t SET v = 9 WHERE id = 2");
    String range =
        "SELECT * FROM t WITH ('incremental-between' = '2,%s'"
            .formatted(value("SELECT max(snapshot_id) FROM `t$snapshots`"));

    assertRows(range + ")", "1, 5", "2, 9");
    assertRows(range + ", 'incremental-between-scan-mode' = 'changelog')", "1, 5", "2, 9");
  }
}
