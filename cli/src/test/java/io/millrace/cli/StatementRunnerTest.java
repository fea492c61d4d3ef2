package io.millrace.cli;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.util.Map;
import java.util.Optional;
import org.apache.spark.sql.SparkSession;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;

class StatementRunnerTest {
  private static LocalSpark spark;
  private static SparkSession session;

  private final StringWriter out = new StringWriter();

  @BeforeAll
  static void startSpark() throws IOException {
    spark = new LocalSpark();
    session = spark.start(spark.scratch().resolve("warehouse").toString(), Map.of());
  }

  @AfterAll
  static void stopSpark() {
    spark.close();
    assertThat(spark.scratch()).doesNotExist();
  }

  @Test
  void printsValuesAsSparkShowsThem() {
    assertThat(
            run("SELECT NULL a, X'01FF' b, array(1, NULL) c, map('é', 1.50) d, DATE'1582-10-12' e"))
        .isEmpty();
    assertThat(out.toString())
        .isEqualTo(
            """
            +----+-------+---------+-----------+----------+
            |a   |b      |c        |d          |e         |
            +----+-------+---------+-----------+----------+
            |NULL|[01 FF]|[1, NULL]|{é -> 1.50}|1582-10-12|
            +----+-------+---------+-----------+----------+
            """);
  }

  @Test
  void printsEveryRowAndWholeValues() {
    assertThat(run("SELECT id, repeat('x', 50) FROM range(2000) ORDER BY id DESC")).isEmpty();
    assertThat(out.toString()).hasLineCount(2004).contains("x".repeat(50));
  }

  @Test
  void printsAPlanAsText() {
    assertThat(run("explain SELECT 1")).isEmpty();
    assertThat(out.toString()).startsWith("== Physical Plan ==\n");
  }

  @Test
  void explainsAnAnalysisErrorWithoutThePlan() {
    assertThat(run("SELECT nope FROM range(1)").orElseThrow())
        .contains("UNRESOLVED_COLUMN", "`nope`")
        .hasLineCount(1);
  }

  @Test
  void pointsAtASyntaxError() {
    assertThat(run("SELEC 1").orElseThrow()).contains("PARSE_SYNTAX_ERROR", "SELEC 1\n^^^");
  }

  @Test
  void explainsAFailedTaskWithoutAStackTrace() {
    assertThat(run("SELECT 1 / id FROM range(2)").orElseThrow())
        .startsWith("[DIVIDE_BY_ZERO]")
        .doesNotContain("\tat ");
    assertThat(out.toString()).isEmpty();
  }

  private Optional<String> run(String sql) {
    return new StatementRunner(session, new PrintWriter(out), StatementRunner.ALL_ROWS)
        .run(new Statement(1, "", sql));
  }
}
