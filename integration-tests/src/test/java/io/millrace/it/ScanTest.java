package io.millrace.it;

import static org.assertj.core.api.Assertions.assertThat;

import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.execution.SparkPlan;
import org.apache.spark.sql.execution.datasources.v2.BatchScanExec;
import org.junit.jupiter.api.Test;

/** What a scan leaves unread, and what it tells Spark and the user. */
class ScanTest extends SqlTest {
  @Test
  void explainShowsSnapshotColumnsAndFilters() {
    sql("CREATE TABLE t (id INT, s STRING, unused INT, p STRING) PARTITIONED BY (p)");
    assertThat(value("EXPLAIN SELECT * FROM t")).contains("Snapshot: none");
    assertRows("SELECT * FROM t");
    sql("INSERT INTO t VALUES (1, 'a', 0, 'x')");

    assertThat(value("EXPLAIN SELECT s FROM t WHERE id > 0 AND p = 'x' AND length(s) = 1"))
        .contains("Snapshot: 1", "Columns: [id:int, s:string]", "id > 0, p = 'x']")
        .contains("ColumnarToRow", "Filter");
    assertThat(value("EXPLAIN SELECT s FROM t WHERE p IN ('x', 'y')")).doesNotContain("Filter ");
  }

  @Test
  void structsArePrunedAtEveryDepth() {
    sql(
        """
        CREATE TABLE t (s STRUCT<a: INT, b: STRUCT<c: INT, d: INT>>,
          l ARRAY<STRUCT<a: INT, b: INT>>, m MAP<STRING, STRUCT<a: INT, b: INT>>)
        """,
        """
        INSERT INTO t VALUES (NULL, NULL, NULL),
          ((1, (2, 3)), array((4, 5), NULL), map('k', (6, 7)))
        """);
    String query = "SELECT S.B.d, string(l.b), m['k'].a FROM t";

    assertThat(scan(spark.sql(query)).scan().readSchema().catalogString())
        .isEqualTo(
            "struct<s:struct<b:struct<d:int>>,l:array<struct<b:int>>,m:map<string,struct<a:int>>>");
    assertRows(query, "3, [5, null], 6", "null, null, null");
    assertRows("SELECT s.a FROM t WHERE s.b.c = 2 AND s IS NOT NULL", "1");
  }

  @Test
  void metricsCountWhatIsReadAndSkipped() {
    sql(
        "CREATE TABLE t (n BIGINT) TBLPROPERTIES ('file.block-size'='32 kb')",
        "INSERT INTO t SELECT id FROM range(0, 50000, 1, 1)",
        "INSERT INTO t VALUES (-1), (-2)",
        "INSERT INTO t VALUES (-3)");
    Dataset<Row> query = spark.sql("SELECT n FROM t WHERE n = 40000");
    assertRows(query, "40000");

    assertThat(metric(query, "filesRead")).isEqualTo(1);
    assertThat(metric(query, "filesSkipped")).isGreaterThanOrEqualTo(2);
    assertThat(metric(query, "rowsInSkippedFiles")).isEqualTo(3);
    assertThat(metric(query, "rowsRead")).isBetween(1L, 25_000L);
    assertThat(metric(query, "rowsRead") + metric(query, "rowsSkipped")).isEqualTo(50_000);
    assertThat(metric(query, "bytesRead")).isPositive();
    assertThat(metric(query, "fileBytes"))
        .hasToString(value("SELECT file_size_in_bytes FROM `t$files` WHERE record_count > 2"));
  }

  @Test
  void anEqualityOnTheKeyReadsOneBucket() {
    sql(
        "CREATE TABLE t (id BIGINT, v BIGINT) TBLPROPERTIES ('primary-key'='id', 'bucket'='4')",
        "INSERT INTO t SELECT id, id FROM range(1000)");
    Dataset<Row> query = spark.sql("SELECT v FROM t WHERE id = 500");
    assertRows(query, "500");
    assertThat(metric(query, "filesRead")).isEqualTo(1);
  }

  @Test
  void theSizeEstimateIsOfDecodedRows() {
    sql("CREATE TABLE t AS SELECT 7L AS a, 7L AS b FROM range(100000)");
    var stats = spark.table("t").queryExecution().optimizedPlan().stats();
    assertThat(stats.rowCount().get().longValue()).isEqualTo(100_000);
    assertThat(stats.sizeInBytes().longValue()).isGreaterThanOrEqualTo(1_600_000);
  }

  @Test
  void scansAreEqualByTableSnapshotColumnsAndFilters() {
    sql("CREATE TABLE t AS SELECT 1 AS a, 2 AS b", "CREATE TABLE u AS SELECT 1 AS a, 2 AS b");
    String query = "SELECT a FROM t WHERE a > 0";
    Object first = scan(spark.sql(query)).scan();

    assertThat(scan(spark.sql(query)).scan()).isEqualTo(first).hasSameHashCodeAs(first);
    assertThat(scan(spark.sql("SELECT a FROM u WHERE a > 0")).scan()).isNotEqualTo(first);
    assertThat(scan(spark.sql("SELECT b FROM t WHERE a > 0")).scan()).isNotEqualTo(first);
    assertThat(scan(spark.sql("SELECT a FROM t WHERE a > 1")).scan()).isNotEqualTo(first);
    sql("INSERT INTO t VALUES (3, 4)");
    assertThat(scan(spark.sql(query)).scan()).isNotEqualTo(first);
  }

  private static long metric(Dataset<Row> query, String name) {
    return scan(query).metrics().apply(name).value();
  }

  private static BatchScanExec scan(Dataset<Row> query) {
    SparkPlan plan = query.queryExecution().executedPlan();
    return (BatchScanExec) plan.collectLeaves().head();
  }
}
