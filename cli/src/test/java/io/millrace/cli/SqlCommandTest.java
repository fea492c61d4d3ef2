package io.millrace.cli;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class SqlCommandTest {
  @TempDir Path directory;

  @Test
  void tablesOutliveTheCommandAndAnErrorEndsTheScript() {
    Outcome first =
        sql(
            "",
            "-e",
            """
            CREATE TABLE t (k INT, v STRING) TBLPROPERTIES ('primary-key' = 'k', 'bucket' = '1');
            INSERT INTO t VALUES (1, 'old'); INSERT INTO t VALUES (1, 'a;b');
            SELECT * FROM t VERSION AS OF 99;
            DROP TABLE t
            """);
    assertThat(first.status()).isEqualTo(1);
    assertThat(first.out()).isEmpty();
    assertThat(first.err())
        .startsWith("Error in statement 4 (line 3): ")
        .contains("99")
        .hasLineCount(1);

    assertThat(sql("\uFEFFSELECT *\r\nFROM t"))
        .isEqualTo(new Outcome(0, "+---+---+\n|k  |v  |\n+---+---+\n|1  |a;b|\n+---+---+\n", ""));
  }

  @Test
  void runsAFileWithSettings() throws IOException {
    Path file =
        Files.writeString(
            directory.resolve("a script.sql"), "SELECT current_timezone() FROM range(3)");
    Outcome outcome =
        sql(
            "",
            "--conf",
            "spark.sql.session.timeZone=Asia/Tokyo",
            "--max-rows",
            "1",
            "-f",
            file.toString());
    assertThat(outcome.status()).isZero();
    assertThat(outcome.out()).containsOnlyOnce("Asia/Tokyo").contains("only showing top 1 row");
  }

  @Test
  void namesAFileThatCannotBeRead() throws IOException {
    Path file = directory.resolve("script.sql");
    assertThat(sql("", "-f", file.toString()))
        .isEqualTo(
            new Outcome(
                1, "", "Error: Cannot read SQL from " + file + ": there is no such file.\n"));
    Files.writeString(file, "SELECT 1", StandardCharsets.UTF_16);
    assertThat(sql("", "-f", file.toString()).err()).contains(file + ": it is not UTF-8 text");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          --fast       | Unknown option
          -e           | Missing required parameter
          -e a -f b    | Give -e or -f, not both
          --conf a     | KEY=VALUE
          --max-rows 0 | --max-rows must be at least 1
          """)
  void wrongArgumentsGiveTheReasonAndUsage(String arguments, String reason) {
    Outcome outcome = sql("", arguments.split(" "));
    assertThat(outcome.status()).isEqualTo(2);
    assertThat(outcome.err()).contains(reason, "Usage: millrace sql");
  }

  @Test
  void theLaunchersHelpIsCurrent() throws IOException {
    assertThat(Files.readString(Path.of("../bin/help/sql.txt")))
        .isEqualToNormalizingNewlines(sql("", "--help").out());
  }

  private Outcome sql(String input, String... arguments) {
    Stream<String> warehouse =
        Stream.of("--warehouse", directory.resolve("my warehouse").toString());
    return Outcome.of(
        new SqlCommand(new ByteArrayInputStream(input.getBytes(UTF_8)), false),
        Stream.concat(warehouse, Stream.of(arguments)).toArray(String[]::new));
  }
}
