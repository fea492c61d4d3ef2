package io.millrace.cli;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;

class DemoCommandTest {
  @Test
  void showsEachStatementAndItsTable() {
    Outcome demo = Outcome.of(new DemoCommand());
    assertThat(demo.err()).isEmpty();
    assertThat(demo.status()).isZero();
    assertThat(demo.out())
        .containsSubsequence(
            "-- A key table",
            "CREATE TABLE orders",
            "|1  |Ada     |shipped|120.00|",
            """
            WHERE status = 'new' ORDER BY id;
            +---+--------+-----+
            |id |customer|total|
            +---+--------+-----+
            |2  |Grace   |35.50|
            |4  |Barbara |12.25|
            +---+--------+-----+
            """,
            "VERSION AS OF 1",
            "|1  |Ada     |new   |120.00|",
            "`orders$snapshots`",
            "|2          |APPEND ",
            "|2  |new    |NULL   |",
            "|4  |new    |paid   |",
            "`orders$changes`",
            """
            +---------------+----------------+---+--------+-------+------+
            |2              |update_preimage |1  |Ada     |new    |120.00|
            |2              |update_postimage|1  |Ada     |shipped|120.00|
            |2              |update_preimage |3  |Edsger  |new    |99.90 |
            |2              |update_postimage|3  |Edsger  |paid   |89.90 |
            |2              |insert          |4  |Barbara |new    |12.25 |
            |3              |update_preimage |4  |Barbara |new    |12.25 |
            |3              |update_postimage|4  |Barbara |paid   |12.25 |
            |4              |delete          |2  |Grace   |new    |35.50 |
            +---------------+----------------+---+--------+-------+------+
            """,
            "|Ada     |150.00        |",
            "spark.readStream()",
            """
            |id |copied |status |
            +---+-------+-------+
            |1  |Ada    |shipped|
            |3  |Edsger |paid   |
            |4  |Barbara|paid   |
            +---+-------+-------+
            """,
            "CALL sys.tier",
            "`orders$tiers`",
            "rm -r ",
"""
SHOW TABLES LIKE 'orders';
+---------+---------+-----------+
|namespace|tableName|isTemporary|
+---------+---------+-----------+
+---------+---------+-----------+
""",
            "CALL sys.restore",
            "|id |restored|status |",
            "|4  |Barbara |paid   |");
  }

  @Test
  void takesNoArguments() {
    assertThat(Outcome.of(new DemoCommand(), "--fast"))
        .isEqualTo(new Outcome(2, "", "Unknown option: '--fast'\nUsage: millrace demo [-h]\n"));
  }

  @Test
  void theLaunchersHelpIsCurrent() throws IOException {
    assertThat(Files.readString(Path.of("../bin/help/demo.txt")))
        .isEqualToNormalizingNewlines(Outcome.of(new DemoCommand(), "--help").out());
  }
}
