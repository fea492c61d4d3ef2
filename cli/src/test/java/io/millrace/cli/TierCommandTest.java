package io.millrace.cli;

import static org.assertj.core.api.Assertions.assertThat;

import io.millrace.core.api.Table;
import io.millrace.core.catalog.Warehouse;
import io.millrace.core.io.ResolvingStorage;
import io.millrace.core.options.Options;
import io.millrace.core.value.AtomicType;
import io.millrace.core.value.Field;
import io.millrace.core.value.Location;
import io.millrace.core.value.table.TableDefinition;
import io.millrace.core.value.table.TableName;
import java.io.IOException;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class TierCommandTest {
  @TempDir Path warehouse;
  @TempDir Path remote;

  @Test
  void tiersAWarehouseOrOneTable() {
    create("plain", Map.of());
    assertThat(once("--warehouse", warehouse.toString()).out())
        .startsWith("No table has a remote tier.");
    Table own = create("own", Map.of("remote.data.dir", remote + "/own"));

    Outcome byPath = once("--path", own.location().text());
    assertThat(byPath.status()).isZero();
    assertThat(byPath.out()).contains("its schema is in " + remote + "/own");
    assertThat(remote.resolve("own/schema/schema-0")).exists();

    Outcome all =
        once(
            "--warehouse",
            warehouse.toString(),
            "--conf",
            "spark.sql.catalog.lake.remote.data.dir=" + remote + "/all");
    assertThat(all.err()).isEmpty();
    assertThat(all.out()).contains("default.own: ", "default.plain: ");
    assertThat(remote.resolve("all/default.db/plain/schema/schema-0")).exists();
  }

  @Test
  void oneTablesFailureIsReportedOnceAndStopsNoOther() throws Exception {
    Table bad = create("bad", Map.of("remote.data.dir", remote + "/file/bad"));
    create("good", Map.of("remote.data.dir", remote + "/good"));
    Files.createFile(remote.resolve("file"));

    Outcome outcome = once("--warehouse", warehouse.toString());
    assertThat(outcome.status()).isEqualTo(1);
    assertThat(outcome.err()).startsWith("Error in default.bad: ").hasLineCount(1);
    assertThat(outcome.out()).startsWith("default.good: ").hasLineCount(1);

    StringWriter printed = new StringWriter();
    PrintWriter writer = new PrintWriter(printed, true);
    TierRounds rounds =
        new TierRounds(
            () -> List.of(new TierRounds.Source("bad", () -> Optional.of(bad))),
            true,
            Options.EMPTY,
            writer,
            writer);
    assertThat(rounds.first()).isFalse();
    rounds.next();
    Files.delete(remote.resolve("file"));
    rounds.next();
    rounds.next();
    assertThat(printed.toString())
        .startsWith("Error in bad: ")
        .contains("bad: its schema")
        .hasLineCount(2);
  }

  @Test
  void saysWhatIsWrong() {
    create("plain", Map.of());
    String root = warehouse.toString();
    assertEnds(2, "either --warehouse or --path", once());
    assertEnds(2, "'soon'", once("--warehouse", root, "--interval", "soon"));
    assertEnds(2, "relative path", once("--warehouse", root, "--conf", "remote.data.dir=cold"));
    assertEnds(
        2, "interval is 0", Outcome.of(new TierCommand(), "--warehouse", root, "--interval", "0"));
    assertEnds(1, "There is no warehouse", once("--warehouse", root + "/nowhere"));
    assertEnds(1, "no such table", once("--warehouse", root, "--table", "shop.orders"));
    assertEnds(1, "has no remote tier", once("--warehouse", root, "--table", "plain"));
  }

  @Test
  void theLaunchersHelpIsCurrent() throws IOException {
    assertThat(Files.readString(Path.of("../bin/help/tier.txt")))
        .isEqualToNormalizingNewlines(Outcome.of(new TierCommand(), "--help").out());
  }

  private Table create(String name, Map<String, String> options) {
    Location root = Location.of(warehouse);
    return new Warehouse(ResolvingStorage.DEFAULT, root)
        .createTable(
            new TableName("default", name),
            new TableDefinition(
                List.of(new Field(0, "id", AtomicType.INT)), List.of(), options, null))
        .map(Table::of)
        .orElseThrow();
  }

  private static Outcome once(String... arguments) {
    return Outcome.of(
        new TierCommand(),
        Stream.concat(Stream.of("--once"), Stream.of(arguments)).toArray(String[]::new));
  }

  private static void assertEnds(int status, String message, Outcome outcome) {
    assertThat(outcome.err()).contains(message);
    assertThat(outcome.status()).isEqualTo(status);
  }
}
