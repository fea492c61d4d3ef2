package io.millrace.core.api;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.millrace.core.commit.Overwrite;
import io.millrace.core.commit.TableWrite;
import io.millrace.core.metadata.DataFile;
import io.millrace.core.metadata.Snapshot;
import io.millrace.core.options.Options;
import io.millrace.core.runtime.TaskRunner;
import io.millrace.core.store.CommitConflictException;
import io.millrace.core.testing.InMemory;
import io.millrace.core.testing.PaimonEngine;
import io.millrace.core.testing.PaimonTable;
import io.millrace.core.testing.Rows;
import io.millrace.core.testing.Tables;
import io.millrace.core.value.AtomicType;
import io.millrace.core.value.Field;
import io.millrace.core.value.Value;
import io.millrace.core.value.predicate.Domain;
import io.millrace.core.value.predicate.Predicate;
import io.millrace.core.value.predicate.Range;
import io.millrace.core.version.TableVersion;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class OverwriteTest {
  private static final String KEYED = "primary-key=p,k;bucket=2;";

  @TempDir(factory = InMemory.class)
  Path directory;

  @ParameterizedTest
  @ValueSource(
      strings = {
        "",
        "bucket=2;bucket-key=k",
        "primary-key=p,k",
        KEYED,
        KEYED + "overwrite-upgrade=false",
        KEYED + "deletion-vectors.enabled=true;overwrite-upgrade=false",
        KEYED + "merge-engine=first-row",
        KEYED + "changelog-producer=input",
        KEYED + "changelog-producer=lookup",
        KEYED + "changelog-producer=full-compaction"
      })
  void bothEnginesReadAnOverwriteAndGoOnWriting(String options) throws Exception {
    PaimonTable paimon = PaimonTable.create(directory, options);
    Table table = paimon.inMillrace();
    Tables.write(table, List.of(Rows.of(1, 1, 0), Rows.of(1, 2, 0), Rows.of(2, 1, 0)));
    Tables.write(table, List.of(Rows.of(3, 1, 0), Rows.of(1, 2, 1)));

    Snapshot made =
        overwrite(table, Overwrite.ofWrittenPartitions(), Rows.of(1, 2, 7), Rows.of(1, 3, 7));
    Overwrite.ofMatching(partition(3)).commit(table.newOverwrite(Options.EMPTY));
    assertThat(made.commit().kind()).isEqualTo(Snapshot.Kind.OVERWRITE);
    assertThat(made.commit().operation()).isEqualTo("OVERWRITE");
    assertThat(made.manifests().changelog()).isNull();
    assertThat(paimon.readInPaimon())
        .containsExactlyInAnyOrder(Rows.of(1, 2, 7), Rows.of(1, 3, 7), Rows.of(2, 1, 0));

    Tables.write(table, List.of(Rows.of(1, 3, 8), Rows.of(1, 1, 8)));
    table.compact(TaskRunner.SEQUENTIAL);
    assertThat(Tables.read(table))
        .hasSize(options.contains("primary-key") ? 4 : 5)
        .contains(Rows.of(1, 1, 8), Rows.of(1, 3, options.contains("first-row") ? 7 : 8))
        .containsExactlyInAnyOrderElementsOf(paimon.readInPaimon());

    Snapshot truncated = Overwrite.ofAll().commit(table.newOverwrite(Options.EMPTY)).orElseThrow();
    assertThat(truncated.counts().total()).isZero();
    assertThat(truncated.manifests().index()).isNull();
    assertThat(paimon.readInPaimon()).isEmpty();
    assertThat(Overwrite.ofAll().commit(table.newOverwrite(Options.EMPTY))).isEmpty();
  }

  @Test
  void newFilesGoToTheTopLevelWithoutRetractions() throws Exception {
    List<Field> fields =
        List.of(new Field(0, "k", AtomicType.INT), new Field(1, "op", AtomicType.STRING));
    Table table =
        Tables.create(
            directory,
            fields,
            List.of(),
            Map.of("primary-key", "k", "bucket", "1", "rowkind.field", "op"));

    overwrite(table, Overwrite.ofAll(), Rows.of(1, "+I"), Rows.of(2, "-D"));

    DataFile file = table.newestVersion().files().get(0).file();
    assertThat(file.level()).isEqualTo(5);
    assertThat(file.rowCount()).isEqualTo(1);
    assertThat(PaimonEngine.read(table)).containsExactly(Rows.of(1, "+I"));
  }

  @Test
  void overwrittenPartitionsGetThePresentBucketCount() throws Exception {
    PaimonTable paimon = PaimonTable.create(directory, KEYED);
    Tables.write(paimon.inMillrace(), List.of(Rows.of(1, 1, 0), Rows.of(2, 1, 0)));
    paimon.alter("bucket=3");
    Table table = paimon.inMillrace();

    overwrite(table, Overwrite.ofWrittenPartitions(), Rows.of(1, 1, 1));

    assertThat(table.newestVersion().files())
        .extracting(entry -> entry.bucket().total())
        .containsExactlyInAnyOrder(2, 3);
  }

  @Test
  void onlyChangedRowsOfItsPartitionsStopAnOverwriteThatReadTheTable() throws Exception {
    Table table = PaimonTable.create(directory, KEYED).inMillrace();
    Tables.write(table, List.of(Rows.of(1, 1, 0)));
    Overwrite guarded = Overwrite.ofMatching(partition(1)).unchangedSince(table.newestVersion());
    Tables.write(table, List.of(Rows.of(2, 1, 0)));
    table.compact(TaskRunner.SEQUENTIAL);

    overwrite(table, guarded, Rows.of(1, 1, 1));

    assertThatThrownBy(() -> overwrite(table, guarded, Rows.of(1, 1, 2)))
        .isInstanceOf(CommitConflictException.class)
        .hasMessageContaining("snapshot 4 changed partition");
    assertThat(Tables.read(table)).containsExactlyInAnyOrder(Rows.of(1, 1, 1), Rows.of(2, 1, 0));
    try (Stream<Path> files = Files.walk(directory)) {
      assertThat(files.filter(file -> file.toString().endsWith(".parquet"))).hasSize(3);
    }
  }

  @Test
  void aDeletionVectorIsAChangeOfRowsToo() throws Exception {
    PaimonTable paimon = PaimonTable.create(directory, "deletion-vectors.enabled=true");
    paimon.insert(List.of(Rows.of(1, 1, 0), Rows.of(1, 2, 0)));
    Table table = paimon.inMillrace();
    TableVersion read = table.newestVersion();
    paimon.mask(read.files().get(0), 0);

    assertThatThrownBy(
            () -> Overwrite.ofAll().unchangedSince(read).commit(table.newOverwrite(Options.EMPTY)))
        .isInstanceOf(CommitConflictException.class);
  }

  @SafeVarargs
  private static Snapshot overwrite(Table table, Overwrite overwrite, List<Object>... given) {
    List<List<Object>> rows = new ArrayList<>();
    for (List<Object> row : given) {
      rows.add(row);
    }
    TableWrite write = table.newOverwrite(Options.EMPTY);
    return overwrite
        .commit(write, Tables.runTask(write, 0, rows, 10), TaskRunner.SEQUENTIAL)
        .orElseThrow();
  }

  private static Predicate partition(int value) {
    Value only = Value.ofLong(value);
    return Predicate.test(PaimonTable.FIELDS.get(0), Domain.of(Range.closed(only, only)));
  }
}
