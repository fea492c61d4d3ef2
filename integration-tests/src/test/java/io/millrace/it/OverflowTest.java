package io.millrace.it;

import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** A sum that outgrows its column is an error, and each way out of it works. */
class OverflowTest extends SqlTest {
  private static final String CREATE =
      "CREATE TABLE t (id INT, day STRING, n %s) PARTITIONED BY (day) TBLPROPERTIES ('primary-key'='id,day', 'merge-engine'='aggregation', 'fields.n.aggregate-function'='sum'%s)";

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      value = {
        "DECIMAL(4,2) | 60 | DECIMAL(30,2) | 120.00",
        "BIGINT | 9000000000000000000 | DECIMAL(38,0) | 18000000000000000000"
      })
  void aWriteIsRefusedUntilTheColumnIsWidened(String type, String value, String wider, String sum) {
    String insert = "INSERT INTO t VALUES (7, 'mon', %s)".formatted(value);
    sql(CREATE.formatted(type, ""), insert);
    assertFails(insert, "column 'n'", "(id = 7, day = mon)", "overflows", "ALTER COLUMN n TYPE");
    assertRows("SELECT id FROM t WHERE n = " + value, "7");

    sql("ALTER TABLE t ALTER COLUMN n TYPE " + wider, insert);
    assertRows("SELECT n FROM t", sum);
  }

  @Test
  void whatAnotherWriterOverflowedCanBeMendedKeyByKey() {
    String insert = "INSERT INTO t VALUES (1, 'mon', 60), (2, 'mon', 60), (3, 'mon', 60)";
    sql(CREATE.formatted("DECIMAL(4,2)", ", 'bucket'='1'"), insert);
    paimon(insert);
    sql("INSERT INTO t VALUES (0, 'mon', 99), (4, 'mon', 99)");
    assertFails("SELECT n FROM t", "column 'n'", "(id = 1, day = mon)", "120.00");
    assertRows("SELECT n FROM t WHERE id = 4", "99.00");

    sql(
        "DELETE FROM t WHERE id = 1",
        "INSERT INTO t VALUES (2, 'mon', -50)",
        "ALTER TABLE t ALTER COLUMN n TYPE DECIMAL(6,2)");
    compact("t");
    assertRows("SELECT id, n FROM t", "0, 99.00", "2, 70.00", "3, 120.00", "4, 99.00");
  }
}
