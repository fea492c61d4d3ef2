package io.millrace.it;

import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Small inputs on which table formats have returned wrong rows. */
class ValuesTest extends SqlTest {
  private static final String APPEND = "";
  private static final String KEYED = "TBLPROPERTIES ('primary-key'='id', 'bucket'='1')";

  @Test
  void aFilterNeverSeesAnOldVersionOfAKey() {
    sql(
        "CREATE TABLE t (price INT, id INT) " + KEYED,
        "INSERT INTO t VALUES (8, 100), (15, 200)",
        "INSERT INTO t VALUES (32, 100)");
    beforeAndAfterCompaction(
        () -> {
          assertRows("SELECT id FROM t WHERE price < 10");
          assertRows("SELECT count(*), min(price) FROM t", "2, 15");
          assertRows("SELECT count(*) FROM t", "2");
        });
  }

  @ParameterizedTest
  @ValueSource(strings = {APPEND, KEYED, "PARTITIONED BY (v)"})
  void negationRemembersNull(String layout) {
    create("INT", layout, "(1, 3), (2, 6)", "(3, NULL)");
    beforeAndAfterCompaction(
        () -> {
          assertIds("v IS DISTINCT FROM 3", "2", "3");
          assertIds("NOT (v > 4)", "1");
          assertIds("v NOT IN (6, NULL)");
        });
  }

  @ParameterizedTest
  @ValueSource(strings = {APPEND, KEYED, "PARTITIONED BY (v)"})
  void nanIsGreatestAndTheZerosAreEqual(String layout) {
    create("DOUBLE", layout, "(1, 30D), (2, double('NaN'))", "(3, double('-0.0'))");
    beforeAndAfterCompaction(
        () -> {
          assertIds("v >= 99D", "2");
          assertIds("v IN (0D, 30D)", "1", "3");
          assertRows("SELECT max(v) FROM t", "NaN");
        });
  }

  @ParameterizedTest
  @ValueSource(strings = {APPEND, "TBLPROPERTIES ('primary-key'='v,b', 'bucket'='1')"})
  void stringsAndBytesSortAsUnsignedBytes(String layout) {
    create("STRING, b BINARY", layout, "(1, 'z', X'01'), (3, '😀', X'E0')", "(2, 'ｚ', X'7F')");
    beforeAndAfterCompaction(
        () -> {
          assertIds("v > 'ｚ'", "3");
          assertIds("b >= X'80'", "3");
        });
  }

  @ParameterizedTest
  @ValueSource(strings = {APPEND, KEYED})
  void boundsAreNotValuesAndPatternsAreNotPrefixes(String layout) {
    create("STRING", layout, "(1, 'quarterly-report-final')", "(2, 'q_1')");
    beforeAndAfterCompaction(
        () -> {
          assertRows("SELECT max(v) FROM t", "quarterly-report-final");
          assertIds("v >= 'quarterly-report-draft'", "1");
          assertIds("v LIKE 'q_%'", "1", "2");
          assertIds("v LIKE 'q!_%' ESCAPE '!'", "2");
          assertIds("v = 'Q_1' COLLATE UTF8_LCASE", "2");
        });
  }

  @ParameterizedTest
  @ValueSource(strings = {APPEND, KEYED, "PARTITIONED BY (v, day)"})
  void timesKeepTheirMicrosecondsAndTheirCalendar(String layout) {
    create(
        "TIMESTAMP, day DATE",
        layout,
        "(1, TIMESTAMP'1965-05-05 09:00:00.000250 Asia/Tokyo', DATE'1582-10-12')",
        "(2, TIMESTAMP'1965-05-05 00:00:00', NULL)");
    beforeAndAfterCompaction(
        () ->
            assertRows(
                "SELECT string(v), string(day) FROM t WHERE v > TIMESTAMP'1965-05-05 00:00:00'",
                "1965-05-05 00:00:00.00025, 1582-10-12"));
  }

  @Test
  void partitionsThatShareAFolderStayApart() {
    create(
        "STRING",
        "PARTITIONED BY (v)",
        "(1, ''), (2, NULL), (3, 'in/100%')",
        "(4, ' '), (5, '__DEFAULT_PARTITION__')");
    beforeAndAfterCompaction(
        () -> {
          assertIds("v IS NULL", "2");
          assertIds("v = ''", "1");
          assertRows("SELECT id, v FROM t WHERE v > ' '", "3, in/100%", "5, __DEFAULT_PARTITION__");
        });
  }

  @Test
  void charIsPaddedAndVarcharIsChecked() {
    create("CHAR(3), s VARCHAR(2)", "PARTITIONED BY (v)", "(1, 'a', 'xy')");
    assertRows("SELECT length(v), s FROM t WHERE v = 'a' AND s = 'xy'", "3, xy");
    assertFails("INSERT INTO t VALUES (2, 'a', 'xyz')", "EXCEED_LIMIT_LENGTH");
  }

  private void create(String type, String layout, String... commits) {
    sql("CREATE TABLE t (id INT, v " + type + ") " + layout);
    for (String values : commits) {
      sql("INSERT INTO t SELECT /*+ COALESCE(1) */ * FROM VALUES " + values);
    }
  }

  private void assertIds(String condition, String... ids) {
    assertRows("SELECT id FROM t WHERE " + condition, ids);
  }

  private void beforeAndAfterCompaction(Runnable checks) {
    checks.run();
    compact("t");
    checks.run();
  }
}
