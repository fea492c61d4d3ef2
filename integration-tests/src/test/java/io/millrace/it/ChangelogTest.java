package io.millrace.it;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Deletion vectors that writes leave, and changelog producers. */
class ChangelogTest extends SqlTest {
  private static final String KEYED =
      "CREATE TABLE t (id INT, n INT) TBLPROPERTIES ('primary-key'='id', 'bucket'='1', %s)";

  @Test
  void rowsOfAVectorTableShowAtOnceAndToPaimonOnceCompacted() {
    sql(
        KEYED.formatted("'deletion-vectors.enabled'='true', 'write-only'='true'"),
        "INSERT INTO t VALUES (1, 1), (2, 1)");
    assertRows("SELECT * FROM t", "1, 1", "2, 1");
    sql(
        "ALTER TABLE t UNSET TBLPROPERTIES ('write-only')",
        "INSERT INTO t SELECT id, 2 FROM range(2, 5000)",
        "INSERT INTO t VALUES (2, 3)");

    assertRows("SELECT * FROM t WHERE id < 4", "1, 1", "2, 3", "3, 2");
    assertRows("SELECT count(*), min(level) > 0 FROM `t$files`", "2, true");
    assertThat(paimon("SELECT count(*), sum(n) FROM t")).containsExactly("4999, 9998");
  }

  @Test
  void switchingVectorsChangesNoRow() {
    String switching = "ALTER TABLE t SET TBLPROPERTIES ('deletion-vectors.enabled'='%s')";
    sql(
        KEYED.formatted("'deletion-vectors.modifiable'='true'"),
        "INSERT INTO t VALUES (1, 0)",
        "INSERT INTO t VALUES (1, 1), (2, 1)",
        switching.formatted(true));
    assertRows("SELECT * FROM t", "1, 1", "2, 1");
    assertThat(paimon("SELECT * FROM t")).containsExactlyInAnyOrder("1, 1", "2, 1");

    sql("INSERT INTO t VALUES (2, 2)", switching.formatted(false));
    assertRows("SELECT * FROM t", "1, 1", "2, 2");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = ';',
      value = {
        "input; +I, 1, 5|+I, 1, 7|+I, 2, 1|+I, 1, 100",
        "lookup; +I, 1, 12|+I, 2, 1|-U, 1, 12|+U, 1, 112",
        "full-compaction; +I, 1, 12|+I, 2, 1|-U, 1, 12|+U, 1, 112"
      })
  void theAuditLogShowsTheChangelog(String producer, String expected) {
    sql(
        KEYED.formatted(
            "'changelog-producer'='"
                + producer
                + "', 'merge-engine'='aggregation', 'fields.n.aggregate-function'='sum'"),
        "INSERT INTO t VALUES (1, 5), (2, 1), (1, 7)",
        "INSERT INTO t VALUES (1, 100)");
    String range = "0," + value("SELECT max(snapshot_id) FROM `t$snapshots`");

    assertRows(
        "SELECT * FROM `t$audit_log` WITH ('incremental-between-scan-mode'='changelog', 'incremental-between'='"
            + range
            + "')",
        expected.split("\\|", -1));
  }

  @Test
  void anAppendTableTakesNoProducer() {
    assertFails(
        "CREATE TABLE t (id INT) TBLPROPERTIES ('changelog-producer'='input')",
        "needs a primary key");
  }
}
