package io.millrace.it;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** What statements leave for late rows under a sequence field. */
class LateRowsSqlTest extends SqlTest {
  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void aDeleteOfWholePartitionsIsRemembered(boolean vectors) {
    sql(
        "CREATE TABLE t (id INT, day INT, version INT) PARTITIONED BY (day) TBLPROPERTIES ('primary-key'='id,day', 'sequence.field'='version', 'deletion-vectors.enabled'='%s')"
            .formatted(vectors),
        "INSERT INTO t VALUES (1, 1, 5), (2, 2, 5), (3, 2, 5)",
        "DELETE FROM t WHERE day = 1",
        "DELETE FROM t WHERE id = 2");
    compact("t");
    assertRows("SELECT count(*), min(id) FROM t", "1, 3");
    assertThat(paimon("SELECT count(*) FROM t")).containsExactly("1");

    sql("DELETE FROM t", "INSERT INTO t VALUES (1, 1, 4), (2, 2, 5), (3, 2, 4)");
    assertRows("SELECT * FROM t", "2, 2, 5");

    sql(
        "CALL sys.compact(table => 't', options => 'compaction.delete-retention=0s')",
        "INSERT INTO t VALUES (1, 1, 4)");
    assertRows("SELECT * FROM t", "1, 1, 4", "2, 2, 5");
  }
}
