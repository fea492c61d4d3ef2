package io.millrace.cli;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class ScriptTest {
  @ParameterizedTest
  @ValueSource(
      strings = {
        "SELECT ';'",
        "SELECT \";\"",
        "SELECT 1 AS `a;b`",
        "SELECT 'it''s; so'",
        "SELECT 'it\\'s; so'",
        "SELECT 'ends in \\\\'",
        "SELECT r'C:\\'",
        "SELECT R\"C:\\\"",
        "SELECT a OR'\\';'",
        "SELECT 1 AS `a\\`",
        "SELECT '--', '/*'",
        "SELECT -- it's; so\n 1",
        "SELECT -- goes \\\n on;\n 1",
        "SELECT /* it's; /* so; */ ; */ 1",
        "SELECT /* /*+ ; */ 1",
        "SELECT /*+ REPARTITION(2) */ 4 - -1 / 2",
        "SELECT 'a\r\nb'"
      })
  void keepsAStatementWhole(String sql) {
    assertThat(Script.parse(sql + ";" + sql).statements())
        .extracting(Statement::sql)
        .containsExactly(sql, sql);
  }

  @Test
  void readsAFileFromWindows() {
    Script script = Script.parse("\uFEFF-- First.\r\nSELECT\r\n1;\r\n\r\n/* Next. */ SELECT 2\r\n");
    assertThat(script.statements())
        .containsExactly(
            new Statement(2, "-- First.", "SELECT\r\n1"),
            new Statement(5, "/* Next. */", "SELECT 2"));
  }

  @ParameterizedTest
  @ValueSource(strings = {"", " \n", ";;", "-- only; this", "/* a */ ; -- b\n"})
  void findsNoStatementInBlanksAndComments(String text) {
    assertThat(Script.parse(text)).isEqualTo(new Script(List.of(), true));
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "SELECT 2",
        "SELECT ';",
        "SELECT `;",
        "SELECT 2 -- ;",
        "/* open; SELECT 2;",
        "SELECT '\\"
      })
  void keepsAnUnfinishedTail(String tail) {
    Script script = Script.parse("SELECT 1; " + tail);
    assertThat(script.terminated()).isFalse();
    assertThat(script.statements()).extracting(Statement::sql).containsExactly("SELECT 1", tail);
  }

  @Test
  void aCommentMayFollowTheLastSemicolon() {
    assertThat(Script.parse("SELECT 1; -- done").terminated()).isTrue();
  }
}
