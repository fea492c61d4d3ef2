package io.millrace.it;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Test;

class ReplaceTableTest extends SqlTest {
  @Test
  void aTableIsReplacedFromItselfAndKeepsItsHistory() {
    sql(
        "CREATE OR REPLACE TABLE t TBLPROPERTIES ('primary-key'='id', 'bucket'='2',"
            + " 'merge-engine'='aggregation', 'fields.n.aggregate-function'='sum')"
            + " AS SELECT 1 AS id, 1 AS n, 'a' AS s",
        "INSERT INTO t VALUES (1, 2, 'a'), (2, 5, 'b')",
        "CREATE OR REPLACE TABLE t TBLPROPERTIES ('primary-key'='s', 'bucket'='1')"
            + " AS SELECT s, string(n) AS n FROM t");

    assertRows("SELECT * FROM t", "a, 3", "b, 5");
    assertRows("SELECT * FROM t VERSION AS OF 2", "1, 3, a", "2, 5, b");
    assertRows("SHOW TBLPROPERTIES t", "bucket, 1", "primary-key, s");
    assertFails("SELECT * FROM t WITH (`scan.snapshot-id` = 2)", "replaced since");
    assertFails("SELECT * FROM t WITH (`incremental-between` = '1,3')", "replaced since");
    assertThat(paimon("INSERT INTO t VALUES ('a', 'x')", "SELECT * FROM t WHERE s = 'a'"))
        .containsExactly("a, x");

    sql("REPLACE TABLE t (flag BOOLEAN)");
    assertRows("SELECT * FROM t");
    sql("INSERT INTO t VALUES (true)");
    assertThat(paimon("SELECT * FROM t WHERE flag")).containsExactly("true");
    assertRows("SELECT * FROM t VERSION AS OF 4", "a, x", "b, 5");
  }

  @Test
  void aReplacementThatFailsOrIsRefusedLeavesTheTableAlone() {
    sql("CREATE TABLE t PARTITIONED BY (p) AS SELECT 1 AS id, 2 AS p");

    assertFails(
        "REPLACE TABLE t PARTITIONED BY (p) AS SELECT 1 / (id - 1) AS x, p FROM t",
        "DIVIDE_BY_ZERO");
    assertFails("REPLACE TABLE t AS SELECT 1 AS x", "changes the partitioning");
    assertFails("REPLACE TABLE t (p STRING, x INT) PARTITIONED BY (p)", "the partitioning");
    assertFails("REPLACE TABLE missing (x INT)", "TABLE_OR_VIEW_NOT_FOUND");

    assertRows("SELECT * FROM t", "1, 2");
    assertRows("SELECT schema_id FROM `t$schemas`", "0");
  }

  @Test
  void aQueryWithoutRowsStillCreatesItsTable() {
    sql("CREATE TABLE t AS SELECT id FROM range(0)", "CREATE OR REPLACE TABLE u (id INT)");

    assertRows("SELECT * FROM t UNION ALL SELECT * FROM u");
    assertThat(paimon("INSERT INTO t VALUES (1)", "SELECT * FROM t")).containsExactly("1");
  }
}
