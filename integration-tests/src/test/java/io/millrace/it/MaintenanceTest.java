package io.millrace.it;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** The system tables and {@code sys.compact}. */
class MaintenanceTest extends SqlTest {
  @BeforeEach
  void createTable() {
    sql(
        "CREATE TABLE t (id INT, v STRING, p STRING) PARTITIONED BY (p)"
            + " TBLPROPERTIES ('primary-key'='id,p', 'bucket'='1')",
        "INSERT INTO t VALUES (1, 'a', 'x'), (2, NULL, 'x')",
        "INSERT INTO t VALUES (1, 'b', 'x')");
  }

  @Test
  void compactionShowsInTheSystemTables() {
    String files = "SELECT partition, level, record_count, min_key, max_key FROM `t$files`";
    assertRows(files, "{x}, 0, 2, [1], [2]", "{x}, 0, 1, [1], [1]");

    assertRows("CALL lake.sys.compact('" + namespace + ".t', compact_strategy => 'FULL')", "true");

    assertRows("SELECT * FROM t", "1, b, x", "2, null, x");
    assertRows("SELECT level > 0, record_count FROM `t$FILES`", "true, 2");
    assertRows(files + " VERSION AS OF 1", "{x}, 0, 2, [1], [2]");
    assertRows(
        "SELECT snapshot_id, commit_kind, total_record_count FROM `t$snapshots`",
        "1, APPEND, 2",
        "2, APPEND, 3",
        "3, COMPACT, 2");
  }

  @ParameterizedTest
  @ValueSource(strings = {"`t$snapshots`", "`t$files`"})
  void systemTablesAreAsPaimons(String table) {
    assertThat(rows("DESCRIBE " + table)).isEqualTo(paimon("DESCRIBE " + table));
    assertThat(rows("SELECT * FROM " + table))
        .containsExactlyInAnyOrderElementsOf(paimon("SELECT * FROM " + table));
  }

  @Test
  void whatIsUnknownIsRefusedByName() {
    assertFails("SELECT * FROM `t$nope`", "$nope", "$files, $manifests");
    assertFails("SELECT * FROM `nope$files`", "TABLE_OR_VIEW_NOT_FOUND");
    assertFails("INSERT INTO `t$files` SELECT * FROM `t$files`", "does not support");
    assertFails("CALL sys.compact(table => 't', where => 'p = 1')", "the argument 'where'");
    assertFails("CALL sys.compact('t', NULL, 'minor')", "the argument 'compact_strategy'");
    assertFails("CALL sys.compact(table => 'nope')", "There is no table", "nope");
    assertFails("CALL sys.compact(table => 'a b')", "backquotes");
    assertFails("CALL sys.compact(table => NULL)", "without a table");
    assertThatThrownBy(() -> sql("CALL sys.vacuum('t')"))
        .hasStackTraceContaining("Use one of: sys.compact");
    assertRows("SELECT count(*) FROM `t$snapshots`", "2");
  }
}
