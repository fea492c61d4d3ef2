package io.millrace.it;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Dynamic buckets and {@code sys.rescale}, in turns with Paimon's connector. */
class BucketsTest extends SqlTest {
  private static final String TOTALS = "SELECT count(*), count(DISTINCT id), sum(v) FROM t";
  private static final String COUNTS = "SELECT partition, total_buckets FROM `t$partitions`";

  @Test
  void dynamicBucketsKeepEachKeyInOnePlace() {
    sql(
        "CREATE TABLE t (id STRING, v INT)"
            + " TBLPROPERTIES ('primary-key'='id', 'dynamic-bucket.target-row-num'='40')",
        upsert(0, 100, 1));
    assertRows("SELECT bucket, record_count FROM `t$buckets`", "0, 40", "1, 40", "2, 20");

    paimon(upsert(50, 150, 2));
    sql(upsert(100, 200, 3));
    assertRows(TOTALS, "200, 200, 450");
    assertThat(paimon(TOTALS)).containsExactly("200, 200, 450");
    sql("DELETE FROM t WHERE v = 1", "UPDATE t SET v = 3 WHERE v = 2");
    assertThat(paimon(TOTALS)).containsExactly("150, 150, 450");
    assertFails("CALL sys.rescale('t', 4)", "without a fixed number of buckets");
  }

  @Test
  void aLoadIsPlannedByTheSizeOfItsInput(@TempDir Path directory) {
    String create =
        "CREATE OR REPLACE TABLE t (id BIGINT, a BIGINT, b BIGINT) TBLPROPERTIES ('primary-key'='id', 'dynamic-bucket.target-row-num'='%d')";
    String rows = "SELECT id, xxhash64(id) a, xxhash64(id, 1) b FROM range(0, %d, 1, 1)";
    // Buckets that are chosen after the rows are written fill one after another.
    String even = "SELECT count(*), max(record_count) / min(record_count) < 1.2 FROM `t$buckets`";
    sql(create.formatted(2_000), "INSERT INTO t " + rows.formatted(9_000));
    assertRows(even, "5, true");

    sql(
        "INSERT OVERWRITE DIRECTORY '%s' USING parquet %s"
            .formatted(directory.resolve("in"), rows.formatted(250_000)),
        create.formatted(100_000),
        "INSERT INTO t SELECT * FROM parquet.`%s`".formatted(directory.resolve("in")));
    assertRows(even, "3, true");
    assertRows("SELECT min(min_sequence_number) > 100000000 FROM `t$files`", "true");
    assertRows("SELECT id FROM t WHERE id IN (7, 200000)", "7", "200000");
  }

  @Test
  void aDynamicTableThatPaimonRescaledMustBeOverwritten() {
    sql("CREATE TABLE t (id STRING, v INT) TBLPROPERTIES ('primary-key'='id')", upsert(0, 20, 1));
    paimon("CALL sys.rescale(table => 't', bucket_num => 3)");

    assertFails(upsert(0, 30, 2), "no hash index", "INSERT OVERWRITE");
    sql("INSERT OVERWRITE t SELECT * FROM t", upsert(10, 30, 2));
    assertRows(TOTALS, "30, 30, 50");
  }

  @Test
  void rescalesTheChosenPartitions() {
    String upsert = "INSERT INTO t SELECT id, %d, id %% 3 FROM range(60)";
    sql(
        "CREATE TABLE t (id BIGINT, v INT, p BIGINT) PARTITIONED BY (p)"
            + " TBLPROPERTIES ('primary-key'='id,p', 'bucket'='2')",
        upsert.formatted(1),
        "ALTER TABLE t SET TBLPROPERTIES ('bucket'='4')");

    assertRows("CALL sys.rescale(table => 't', partitions => 'p=0')", "true");
    sql("CALL sys.rescale(table => 't', bucket_num => 3, where => 'p > 1')", upsert.formatted(2));
    assertRows(COUNTS, "p=0, 4", "p=1, 2", "p=2, 3");
    assertRows(TOTALS, "60, 60, 120");

    sql("CALL sys.rescale('t')");
    paimon(upsert.formatted(3));
    assertRows(COUNTS, "p=0, 4", "p=1, 4", "p=2, 4");
    assertRows(TOTALS, "60, 60, 180");
    assertFails("CALL sys.rescale('t', 0)", "to 0 buckets", "positive");
  }

  private static String upsert(int from, int to, int value) {
    return "INSERT INTO t SELECT concat('a long key ', id), %d FROM range(%d, %d, 1, 2)"
        .formatted(value, from, to);
  }
}
