package io.millrace.it;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import java.util.concurrent.TimeoutException;
import org.apache.spark.sql.streaming.StreamingQueryException;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Tables whose key lacks the partition column, beside Paimon's connector. */
class MovingKeysSqlTest extends StreamSqlTest {
  private static final String CREATE =
      "CREATE TABLE %s (id INT, v INT, day STRING) PARTITIONED BY (day) TBLPROPERTIES ('primary-key'='id'%s)";
  private static final String ALL = "SELECT * FROM t";

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '"',
      textBlock =
          """
      'merge-engine'='deduplicate'                                      | 1, 5, c | 2, 7, a | 3, 6, c
      'merge-engine'='partial-update'                                   | 1, 5, a | 2, 7, a | 3, 6, b
      'merge-engine'='aggregation', 'fields.v.aggregate-function'='sum' | 1, 9, a | 2, 9, a | 3, 10, b
      'merge-engine'='first-row', 'changelog-producer'='lookup'         | 1, 1, a | 2, 2, a | 3, 4, b
      """)
  void theEnginesTakeTurnsAndAgreeWhereARowEnds(
      String engine, String first, String second, String third) {
    sql(CREATE.formatted("t", ", " + engine), "INSERT INTO t VALUES (1, 1, 'a'), (2, 2, 'a')");
    paimon("INSERT INTO t VALUES (1, 3, 'b'), (3, 4, 'b')");
    sql("INSERT INTO t VALUES (1, 5, 'c'), (3, 6, 'c'), (2, 0, 'c')");
    paimon("INSERT INTO t VALUES (2, 7, 'a')");

    assertRows(ALL, first, second, third);
    assertThat(paimon(ALL)).containsExactlyInAnyOrder(first, second, third);
  }

  @Test
  void statementsAndOverwritesLeaveEachKeyInOnePartition() throws Exception {
    sql(
        CREATE.formatted("t", ""),
        "INSERT INTO t VALUES (1, 0, 'z'), (2, 2, 'a'), (3, 3, 'b'), (4, 4, NULL), (1, 1, 'a')",
        "UPDATE t SET day = 'b' WHERE id = 1");
    assertRows(
        "SELECT id, day, _change_type FROM `t$changes` WHERE _commit_version = 2",
        "1, a, update_preimage",
        "1, b, update_postimage");
    assertThat(batches(spark.readStream().option("scan.snapshot-id", 2).table("t")))
        .containsExactly(List.of("1, 1, b"));

    sql(
        """
        MERGE INTO t USING (SELECT * FROM VALUES (2, 'c'), (3, 'gone'), (5, 'c') v (id, day)) s ON t.id = s.id
        WHEN MATCHED AND s.day = 'gone' THEN DELETE
        WHEN MATCHED THEN UPDATE SET day = s.day
        WHEN NOT MATCHED THEN INSERT (id, v, day) VALUES (s.id, 5, s.day)""");
    assertRows(ALL, "1, 1, b", "2, 2, c", "4, 4, null", "5, 5, c");
    assertFails("UPDATE t SET id = 2 WHERE id = 1", "(id = 2)", "another row has");

    sql("INSERT OVERWRITE t PARTITION (day = 'b') VALUES (2, 20)", "DELETE FROM t WHERE v = 4");
    assertRows(ALL, "2, 20, b", "5, 5, c");
    compact("t");
    sql("DELETE FROM t WHERE day = 'b'");
    assertThat(paimon(ALL)).containsExactly("5, 5, c");

    sql("CALL sys.rollback(table => 't', version => '1')", "INSERT INTO t VALUES (1, 9, 'c')");
    assertRows(ALL, "1, 9, c", "2, 2, a", "3, 3, b", "4, 4, null");
    sql(
        "REPLACE TABLE t PARTITIONED BY (day) TBLPROPERTIES ('primary-key'='id') AS SELECT 'a longer key' AS id, day FROM VALUES ('a'), ('b') s (day)");
    assertRows(ALL, "a longer key, b");
    assertFails(
        "ALTER TABLE t SET TBLPROPERTIES ('ignore-delete'='true')",
        "'ignore-delete'",
        "Copy the rows");
  }

  @Test
  void aSinksDeleteNeedsOnlyTheKeyAndAStreamCopiesTheMoves() throws Exception {
    sql(
        CREATE.formatted("t", ""),
        CREATE.formatted("copy", ""),
        "CREATE TABLE changes (op STRING, id INT, v INT, day STRING)",
        "INSERT INTO changes VALUES ('+I', 1, 1, 'a'), ('+I', 2, 2, 'a'), ('+I', 3, 3, 'a')");
    follow();
    sql(
        "INSERT INTO changes VALUES ('-D', 1, NULL, NULL), ('-D', 2, 2, 'wrong'), ('+U', 3, 4, 'b'), ('-D', 9, NULL, NULL)");
    follow();
    forgetBatch(1);
    follow();

    assertRows(ALL, "3, 4, b");
    assertRows("SELECT * FROM copy", "3, 4, b");
    assertRows("SELECT partition FROM `t$partitions`", "day=a", "day=b");
  }

  private void follow() throws TimeoutException, StreamingQueryException {
    toTable(
        spark.readStream().table("changes").writeStream().option("write.operation-column", "op"),
        "t",
        "main");
    toTable(
        spark
            .readStream()
            .table("`t$audit_log`")
            .writeStream()
            .option("write.operation-column", "rowkind"),
        "copy",
        "copy");
  }
}
