package io.millrace.it;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.util.List;
import java.util.Map;
import org.apache.spark.sql.streaming.DataStreamReader;

/** What a release leaves when it is stopped midway, which later ones must understand and finish. */
final class InterruptedSamples extends StoredSampleSet {
  private static final List<String> STREAMED = List.of("state", "appends", "changes", "log");
  private static final String VECTORS_ON =
      "ALTER TABLE %s SET TBLPROPERTIES ('deletion-vectors.enabled'='true', 'deletion-vectors.modifiable'='true')";

  @Override
  List<Sample> samples() {
    return List.of(
        new Sample("staged", this::writeStaged, this::checkStaged),
        new Sample("switching", this::writeSwitching, this::checkSwitching),
        new Sample("expiring", this::writeExpiring, this::checkExpiring),
        new Sample("restoring", this::writeRestoring, this::checkRestoring),
        new Sample("dropping", this::writeDropping, this::checkDropping),
        new Sample("branch_marks", this::writeBranchMarks, this::checkBranchMarks),
        new Sample("mid_snapshot", this::writeMidSnapshot, this::checkMidSnapshot));
  }

  /** Two statements die just after their commits, and two just before. */
  private void writeStaged() {
    sql("CREATE TABLE replaced AS SELECT 1 AS id", "CREATE TABLE kept AS SELECT 1 AS id");
    die("rename .*/schema-0", "CREATE TABLE created AS SELECT 1 AS id");
    die("rename .*/schema-1", "REPLACE TABLE replaced AS SELECT 'new' AS s");
    die("rename .*/snapshot-1", "CREATE TABLE unborn AS SELECT 1 AS id");
    die("rename .*/snapshot-2", "REPLACE TABLE kept AS SELECT 'new' AS s");
    for (String table : List.of("created", "replaced", "unborn", "kept")) {
      assertStored(table, "schema/staged-*");
    }
    assertStored("unborn", "schema/creating-*");
  }

  private void checkStaged() {
    assertTables("created", "replaced", "kept");
    assertRows("SELECT id FROM created", "1");
    assertRows("SELECT s FROM replaced", "new");
    assertRows("SELECT id FROM kept", "1");

    sql(
        "INSERT INTO created VALUES (2)",
        "INSERT INTO replaced VALUES ('newer')",
        "INSERT INTO kept VALUES (2)",
        "CREATE TABLE unborn AS SELECT 'born' AS s");
    assertRows("SELECT id FROM created", "1", "2");
    assertRows("SELECT s FROM replaced", "new", "newer");
    assertRows("SELECT id FROM replaced VERSION AS OF 1", "1");
    assertRows("SELECT id FROM kept", "1", "2");
    assertRows("SELECT s FROM unborn", "born");
  }

  private void writeSwitching() {
    for (String table : List.of("repeated", "given_up")) {
      sql(
          "CREATE TABLE %s (id INT, n INT) TBLPROPERTIES (%s)".formatted(table, KEYED),
          "INSERT INTO %s VALUES (1, 1), (2, 1)".formatted(table));
      die("rename .*/schema-2", VECTORS_ON.formatted(table));
      assertThat(directoryOf(table).resolve("schema/schema-1"))
          .content()
          .contains("millrace.switching");
    }
  }

  private void checkSwitching() {
    assertRows("SELECT * FROM repeated", "1, 1", "2, 1");
    assertFails("INSERT INTO repeated VALUES (3, 1)", "is switching", "repeat it");
    sql(
        VECTORS_ON.formatted("repeated"),
        "ALTER TABLE given_up UNSET TBLPROPERTIES ('millrace.switching')");
    for (String table : List.of("repeated", "given_up")) {
      sql("INSERT INTO %s VALUES (1, 2)".formatted(table));
      assertRows("SELECT * FROM " + table, "1, 2", "2, 1");
    }
    String vectors = "SELECT value FROM `%s$options` WHERE key = 'deletion-vectors.enabled'";
    assertRows(vectors.formatted("repeated"), "true");
    assertRows(vectors.formatted("given_up"));
  }

  /** One expiry dies with the snapshot still there, and one with only its files. */
  private void writeExpiring() {
    Map.of("whole", "delete .*/snapshot/snapshot-1", "half", "delete .*[.]parquet")
        .forEach(
            (table, step) -> {
              sql(
                  "CREATE TABLE %s AS SELECT 1 AS id".formatted(table),
                  "INSERT OVERWRITE %s VALUES (2)".formatted(table));
              MovableFileSystem.dieBefore(step, () -> keepOnlyNewest(table));
              assertStored(table, "millrace/expiring/snapshot-1");
            });
  }

  private void checkExpiring() throws IOException {
    assertRows("SELECT * FROM whole VERSION AS OF 1", "1");
    assertRows("SELECT snapshot_id FROM `half$snapshots`", "2");
    for (String table : List.of("whole", "half")) {
      assertThat(filesWith(table, ".parquet")).hasSize(2);
      sql("INSERT INTO %s VALUES (3)".formatted(table));
      keepOnlyNewest(table);
      assertRows("SELECT * FROM " + table, "2", "3");
      assertThat(filesWith(table, ".parquet")).hasSize(2);
      assertThat(filesWith(table, "/expiring/")).isEmpty();
    }
  }

  /** Nothing but the mark hides the table. */
  private void writeRestoring() throws IOException {
    sql(
        "CREATE TABLE t (id INT) TBLPROPERTIES ('remote.data.dir'='%srestoring')".formatted(REMOTE),
        "INSERT INTO t VALUES (1)",
        "INSERT INTO t VALUES (2)",
        "CALL sys.tier('t')");
    lose("t");
    die("delete .*/schema/restoring", "CALL sys.restore('t', '%srestoring')".formatted(REMOTE));
    assertStored("t", "schema/restoring");
    assertStored("t", "schema/schema-0");
  }

  private void checkRestoring() {
    assertTables();
    assertFails("SELECT * FROM t", "TABLE_OR_VIEW_NOT_FOUND");
    assertFails("CREATE TABLE t (id INT)", "restore");
    sql("CALL sys.restore('t', '%srestoring')".formatted(REMOTE), "INSERT INTO t VALUES (3)");
    assertRows("SELECT * FROM t", "1", "2", "3");
  }

  /** One drop dies with all files still there, and one after the schemas. */
  private void writeDropping() {
    Map.of("whole", "delete .*/schema-0", "half", "delete .*/snapshot(/.*)?")
        .forEach(
            (table, step) -> {
              sql("CREATE TABLE %s AS SELECT 1 AS id".formatted(table));
              die(step, "DROP TABLE " + table);
              assertStored(table, "schema/dropping");
              assertStored(table, "snapshot/snapshot-1");
            });
  }

  private void checkDropping() throws IOException {
    assertTables();
    for (String table : List.of("whole", "half")) {
      assertFails("SELECT * FROM " + table, "TABLE_OR_VIEW_NOT_FOUND");
      sql("CREATE TABLE %s AS SELECT 'again' AS s".formatted(table));
      assertRows("SELECT s FROM " + table, "again");
      assertThat(filesWith(table, ".parquet")).hasSize(1);
    }
  }

  private void writeBranchMarks() {
    sql(
        "CREATE TABLE t AS SELECT 1 AS id",
        "CALL sys.create_tag('t', 'first')",
        "CALL sys.create_branch('t', 'whole', 'first')",
        "CALL sys.create_branch('t', 'gone', 'first')",
        "INSERT INTO `t$branch_gone` VALUES (-1)");
    die("rename .*/snapshot-1", "CALL sys.create_branch('t', 'half', 'first')");
    die("delete .*/schema-0", "CALL sys.delete_branch('t', 'gone')");
    for (String mark : List.of(".creating-half", ".hiding-*-half", ".hiding-*-gone")) {
      assertStored("t", "branch/" + mark);
    }
  }

  private void checkBranchMarks() throws IOException {
    assertRows("SELECT branch_name FROM `t$branches`", "whole");
    for (String branch : List.of("half", "gone")) {
      assertFails("SELECT * FROM `t$branch_%s`".formatted(branch), branch);
      assertFails("CALL sys.create_branch('t', '%s', 'first')".formatted(branch), "delete_branch");
      sql("CALL sys.delete_branch('t', '%s')".formatted(branch));
      assertThat(filesWith("t", "-" + branch)).isEmpty();
      sql("CALL sys.create_branch('t', '%s', 'first')".formatted(branch));
      assertRows("SELECT * FROM `t$branch_%s`".formatted(branch), "1");
    }
    sql("INSERT INTO `t$branch_whole` VALUES (2)");
    assertRows("SELECT * FROM `t$branch_whole`", "1", "2");
  }

  /** Each stream has delivered the first of one commit's three rows, and planned the second. */
  private void writeMidSnapshot() {
    String partitioned = "CREATE TABLE %s (id INT, p INT) PARTITIONED BY (p)";
    String keyed = partitioned + " TBLPROPERTIES ('primary-key'='id,p', 'bucket'='1'%s)";
    sql(
        keyed.formatted("state", ""),
        partitioned.formatted("appends"),
        keyed.formatted("changes", ", 'changelog-producer'='input'"),
        "CREATE TABLE log (id INT, p INT) TBLPROPERTIES (%s)".formatted(ARROW));
    for (String source : STREAMED) {
      sql(
          "INSERT INTO %s SELECT id, id FROM range(1, 4, 1, 1)".formatted(source),
          "CREATE TABLE of_%s (id INT) TBLPROPERTIES ('file.format'='avro')".formatted(source));
      MovableFileSystem.dieBefore("rename .*/of_.*/snapshot-2", () -> copy(source, 1));
      assertThat(checkpoints.resolve(source + "/offsets/1")).exists();
    }
  }

  private void checkMidSnapshot() throws Exception {
    for (String source : STREAMED) {
      assertRows("SELECT * FROM of_" + source, "1");
      sql("INSERT INTO %s VALUES (4, 1)".formatted(source));
      copy(source, 100);
      assertRows("SELECT * FROM of_" + source, "1", "2", "3", "4");
    }
  }

  private void copy(String source, int rowsPerBatch) throws Exception {
    DataStreamReader reader =
        spark.readStream().option("read.stream.maxRowsPerTrigger", rowsPerBatch);
    reader =
        source.equals("state")
            ? reader.option("consumer-id", "copy")
            : reader.option("scan.snapshot-id", 1);
    toTable(reader.table(source).select("id").writeStream(), "of_" + source, source);
  }

  private void die(String step, String statement) {
    MovableFileSystem.dieBefore(step, () -> sql(statement));
  }

  private void assertTables(String... names) {
    assertRows(spark.sql("SHOW TABLES").where("NOT isTemporary").select("tableName"), names);
  }
}
