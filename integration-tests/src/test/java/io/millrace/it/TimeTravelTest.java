package io.millrace.it;

import java.time.Instant;
import java.time.LocalDateTime;
import java.time.ZoneId;
import java.util.Map;
import org.apache.spark.sql.DataFrameReader;
import org.junit.jupiter.api.Test;

class TimeTravelTest extends SqlTest {
  @Test
  void everySpellingReadsTheSameVersionByNameAndByPath() {
    createWithTwoVersions();
    Instant second = commitTime(2);
    String before = second.minusNanos(1000).toString();

    assertRows("SELECT v FROM t VERSION AS OF 1", "old");
    assertRows("SELECT v FROM t VERSION AS OF '2'", "new");
    assertRows("SELECT v FROM t TIMESTAMP AS OF '" + before + "'", "old");
    assertRows("SELECT v FROM t TIMESTAMP AS OF '" + second + "'", "new");
    assertRows("SELECT v FROM t WITH (`scan.snapshot-id` = '1')", "old");
    assertRows("SELECT a.v, b.v FROM t VERSION AS OF 1 a JOIN t b USING (id)", "old, new");
    Map.of(
            "versionAsOf",
            "1",
            "timestampAsOf",
            before,
            "scan.snapshot-id",
            "1",
            "scan.timestamp-millis",
            Long.toString(second.toEpochMilli() - 1))
        .forEach(
            (key, value) -> {
              assertRows(spark.read().option(key, value).table("t"), "1, old");
              assertRows(reader(key, value).load("t"), "1, old");
              assertRows(reader(key, value).load(directoryOf("t").toString()), "1, old");
            });
  }

  @Test
  void aVersionThatDoesNotExistNamesThoseThatDo() {
    createWithTwoVersions();
    String path = directoryOf("t").toString();
    assertFails("SELECT * FROM t VERSION AS OF 7", "snapshot 7", "1 to 2");
    assertFails("SELECT * FROM t TIMESTAMP AS OF '2001-01-01'", "1 to 2");
    assertFails(() -> reader("versionAsOf", "7").load(path), "snapshot 7", "1 to 2");
    assertFails(() -> reader("timestampAsOf", "noon").load(path), "'noon'", "timestampAsOf");
    assertFails(
        () -> reader("versionAsOf", "1").option("scan.snapshot-id", 2).load(path),
        "different snapshots");
  }

  @Test
  void aVersionHasTheColumnsOfItsTime() {
    sql("CREATE TABLE t (id INT)", "INSERT INTO t VALUES (1)");
    paimon("ALTER TABLE t ADD COLUMN s STRING");
    sql("INSERT INTO t VALUES (2, 'b')");

    assertRows("SELECT * FROM t", "1, null", "2, b");
    assertRows("SELECT * FROM t VERSION AS OF 1", "1");
    assertRows(reader("scan.snapshot-id", "1").load(directoryOf("t").toString()), "1");
    // Spark has fixed a catalog table's columns before it hands over such an option.
    assertRows(spark.read().option("scan.snapshot-id", 1).table("t"), "1, null");
  }

  private void createWithTwoVersions() {
    sql(
        "CREATE TABLE t (id INT, v STRING) TBLPROPERTIES ('primary-key'='id', 'bucket'='1')",
        "INSERT INTO t VALUES (1, 'old')",
        "INSERT INTO t VALUES (1, 'new')");
  }

  private Instant commitTime(int snapshot) {
    return LocalDateTime.parse(
            value("SELECT commit_time FROM `t$snapshots` WHERE snapshot_id = " + snapshot))
        .atZone(ZoneId.systemDefault())
        .toInstant();
  }

  private DataFrameReader reader(String key, String value) {
    return spark.read().format("millrace").option(key, value);
  }
}
