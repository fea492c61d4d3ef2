package io.millrace.it;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class FileFormatsTest extends SqlTest {
  @ParameterizedTest
  @ValueSource(strings = {"orc", "avro"})
  void millraceAndPaimonWriteOneTableInTurns(String format) {
    sql(
        "CREATE TABLE t (id INT, price DECIMAL(9, 2), s STRUCT<a: INT, b: ARRAY<STRING>>)"
            + " TBLPROPERTIES ('primary-key' = 'id', 'bucket' = '1', 'file.format' = '"
            + format
            + "')",
        "INSERT INTO t VALUES (1, 1.50, (1, array('x'))), (2, 2, null)");
    paimon("INSERT INTO t VALUES (2, 20, (2, array('y', 'z'))), (3, null, null)");

    assertRows("SELECT id, s.b[1] FROM t WHERE price > 10", "2, z");
    compact("t");
    assertRows("SELECT id, s.a FROM t", "1, 1", "2, 2", "3, null");
    assertThat(directoryOf("t")).isDirectoryRecursivelyContaining("glob:**/data-*." + format);
  }
}
