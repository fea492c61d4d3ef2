package io.millrace.it;

import static org.assertj.core.api.Assertions.assertThat;

import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.junit.jupiter.api.Test;

/** Scans whose splits are made by executors, and scans of tables with deletion vectors. */
class PlanningTest extends SqlTest {
  @Test
  void executorsPlanWhenTheTableOrTheQueryAsks() {
    sql(
        "CREATE TABLE t (id INT, v INT, p INT) PARTITIONED BY (p)"
            + " TBLPROPERTIES ('primary-key'='p,id', 'bucket'='2')",
        "CREATE TABLE u (id INT) TBLPROPERTIES ('scan.dedicated-split-generation'='true')",
        "INSERT INTO t VALUES (1, 1, 1), (2, 1, 1), (1, 1, 2)",
        "INSERT INTO t VALUES (1, 2, 1)");
    assertRows("SELECT * FROM u");
    sql("INSERT INTO u VALUES (7)");
    assertRows("SELECT * FROM u", "7");

    Dataset<Row> query =
        spark.read().option("scan.dedicated-split-generation", true).table("t").where("p = 1");
    assertRows(query, "1, 2, 1", "2, 1, 1");
  }

  @Test
  void rowsThatPaimonDeletedStayDeleted() {
    sql(
        "CREATE TABLE queue (pos INT) TBLPROPERTIES ('deletion-vectors.enabled'='true')",
        "INSERT INTO queue SELECT CAST(id AS INT) FROM range(1, 7, 1, 1)",
        "INSERT INTO queue VALUES (7)");
    paimon("DELETE FROM queue WHERE pos <= 5");

    assertThat(value("SELECT max(record_count) FROM `queue$files`")).isEqualTo("6");
    assertRows("SELECT pos FROM queue LIMIT 2", "6", "7");
    assertRows("SELECT count(*) FROM queue", "2");
    assertRows("SELECT count(*), min(pos) FROM queue", "2, 6");
  }
}
