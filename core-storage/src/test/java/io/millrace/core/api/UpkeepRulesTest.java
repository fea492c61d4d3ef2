package io.millrace.core.api;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.millrace.core.commit.Overwrite;
import io.millrace.core.io.LocalStorage;
import io.millrace.core.maintenance.Branches;
import io.millrace.core.maintenance.FastForward;
import io.millrace.core.maintenance.Rollback;
import io.millrace.core.maintenance.Tags;
import io.millrace.core.options.Options;
import io.millrace.core.testing.InMemory;
import io.millrace.core.testing.PaimonTable;
import io.millrace.core.testing.Rows;
import io.millrace.core.testing.Tables;
import io.millrace.core.value.Location;
import io.millrace.core.value.predicate.Predicate;
import io.millrace.core.value.table.SchemaChange;
import io.millrace.core.value.table.TableDefinition;
import io.millrace.core.version.TableVersion;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class UpkeepRulesTest {
  @TempDir(factory = InMemory.class)
  Path directory;

  @ParameterizedTest
  @CsvSource({
    "compaction.delete-retention, 1 d, sequence.field",
    "snapshot.num-retained.max, 9, snapshot.num-retained.min",
    "changelog.num-retained.max, 9, changelog.num-retained.min"
  })
  void optionsThatCannotWorkAreRefusedByCreateAndAlter(String key, String value, String hint) {
    assertThatThrownBy(() -> create("primary-key=k;" + key + "=" + value))
        .hasMessageContaining(hint);
    Table table = create("primary-key=k");
    assertThatThrownBy(() -> table.alter(set(key, value))).hasMessageContaining(hint);
  }

  @Test
  void neitherRollbackNorFastForwardCrossesAReplacement() {
    Table old = create("primary-key=k");
    Tables.write(old, List.of(Rows.of(0, 1, 1)));
    new Tags(old.store()).create("old", null, null);
    new Branches(old.store()).create("before", "old");
    Overwrite.ofAll()
        .commit(
            old.replacedBy(new TableDefinition(PaimonTable.FIELDS, List.of(), Map.of(), null))
                .newOverwrite(Options.EMPTY));
    Table table = Table.of(old.store().reopened());
    Tables.write(table, List.of(Rows.of(0, 2, 2)));
    assertThatThrownBy(() -> new Rollback(table.store()).toTag("old"))
        .hasMessageContaining("replaced");
    assertThatThrownBy(() -> new FastForward(table.store(), "before").run(false))
        .hasMessageContaining("replaced");

    new Tags(table.store()).create("new", null, null);
    new Branches(table.store()).create("after", "new");
    Tables.write(table.onBranch("after"), List.of(Rows.of(0, 3, 3)));
    new FastForward(table.store(), "after").run(false);
    assertThat(Tables.read(table)).hasSize(2);
    new Rollback(table.store()).toTag("new");
    assertThat(Tables.read(table)).containsExactly(Rows.of(0, 2, 2));
  }

  @Test
  void aRollbackToBeforeLookupWasSwitchedOffIsRefusedIfValuesWouldCountTwice() {
    Table table =
        create(
            "primary-key=k;bucket=1;changelog-producer=lookup;merge-engine=aggregation;fields.v.aggregate-function=sum");
    Tables.write(
        table, IntStream.range(0, 20_000).mapToObj(k -> Rows.of(0, k, 100 + k * k)).toList());
    new Tags(table.store()).create("one-level", null, null);
    Tables.write(table, List.of(Rows.of(0, 0, 1)));
    new Tags(table.store()).create("two-levels", null, null);
    Table switched = table.alter(set("changelog-producer", "none"));
    assertThatThrownBy(() -> new Rollback(switched.store()).toTag("two-levels"))
        .hasMessageContaining("count twice");
    assertThat(Tables.read(switched)).contains(Rows.of(0, 0, 101));
    new Rollback(switched.store()).toTag("one-level");
    assertThat(Tables.read(switched)).contains(Rows.of(0, 0, 100));
  }

  @Test
  void aVersionFromBeforeLookupWasSwitchedOffIsReadAsItWas() {
    Table table =
        create(
            "primary-key=k;bucket=1;changelog-producer=lookup;merge-engine=aggregation;fields.v.aggregate-function=sum");
    Tables.write(table, IntStream.range(0, 2000).mapToObj(k -> Rows.of(0, k, 5)).toList());
    Tables.write(table, List.of(Rows.of(0, 1, 7)));
    Options then =
        new Options(
            Map.of("scan.snapshot-id", "" + table.store().commitLog().latest().orElseThrow().id()));

    TableVersion past = table.alter(set("changelog-producer", "none")).version(then);

    assertThat(past.files()).hasSize(2);
    assertThat(Tables.read(past, PaimonTable.FIELDS, Predicate.always(), 1))
        .contains(Rows.of(0, 1, 12));
  }

  @Test
  void theSnapshotThatEndsASwitchHasTheNewSchema() {
    Table table = create("primary-key=k;bucket=1");
    Tables.write(table, List.of(Rows.of(0, 1, 1)));

    Table switched = table.alter(set("changelog-producer", "full-compaction"));

    assertThat(table.store().commitLog().latest().orElseThrow().schemaId())
        .isEqualTo(switched.schema().id());
    assertThatThrownBy(() -> switched.alter(set("num-sorted-run.compaction-trigger", "8")))
        .hasMessageContaining("'num-levels' = '6'");
  }

  private Table create(String options) {
    return Table.create(
            new LocalStorage(false),
            Location.of(directory),
            "t",
            new TableDefinition(PaimonTable.FIELDS, List.of(), Tables.options(options), null))
        .orElseThrow();
  }

  private static List<SchemaChange> set(String key, String value) {
    return List.of(new SchemaChange.SetProperty(key, value));
  }
}
