package io.millrace.core.maintenance.compact;

import static io.millrace.core.maintenance.compact.Layouts.files;
import static io.millrace.core.maintenance.compact.Layouts.rows;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.millrace.core.api.Table;
import io.millrace.core.commit.Change;
import io.millrace.core.commit.Committer;
import io.millrace.core.format.deletion.DeletionVectors;
import io.millrace.core.metadata.DataFile;
import io.millrace.core.metadata.ManifestEntry;
import io.millrace.core.runtime.TaskRunner;
import io.millrace.core.testing.InMemory;
import io.millrace.core.testing.PaimonRows;
import io.millrace.core.testing.PaimonTable;
import io.millrace.core.testing.Rows;
import io.millrace.core.testing.Tables;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class DeleteRetentionTest {
  private static final String ORDERED =
      "primary-key=p,k;bucket=1;write-only=true;sequence.field=v;";
  private static final String RETAINING = ORDERED + "compaction.delete-retention=1h;";

  @TempDir(factory = InMemory.class)
  Path directory;

  @Test
  void aLateRowLosesToARetainedDeleteInBothEngines() throws Exception {
    PaimonTable paimon = PaimonTable.create(directory, RETAINING);
    Table table = paimon.inMillrace();
    Tables.write(table, rows(0, 0, 4, 10));
    paimon.write(List.of(), rows(0, 1, 4, 20), "");
    table.compact(TaskRunner.SEQUENTIAL);
    assertThat(table.compact(TaskRunner.SEQUENTIAL)).isEmpty();
    assertThat(paimon.readInPaimon()).containsExactly(Rows.of(0, 0, 10));
    org.apache.paimon.table.source.ReadBuilder topLevel =
        new org.apache.paimon.table.system.ReadOptimizedTable(paimon.inPaimon()).newReadBuilder();
    assertThat(
            PaimonRows.drain(
                PaimonTable.FIELDS, topLevel.newRead().createReader(topLevel.newScan().plan())))
        .containsExactly(Rows.of(0, 0, 10));

    Tables.write(table, rows(0, 1, 2, 15));
    paimon.insert(List.of(Rows.of(0, 2, 15), Rows.of(0, 3, 20)));
    for (int round = 0; round < 2; round++) {
      assertThat(Tables.read(table))
          .containsExactlyInAnyOrder(Rows.of(0, 0, 10), Rows.of(0, 3, 20));
      assertThat(paimon.readInPaimon())
          .containsExactlyInAnyOrder(Rows.of(0, 0, 10), Rows.of(0, 3, 20));
      table.compact(TaskRunner.SEQUENTIAL);
    }
  }

  @Test
  void eachDeleteKeepsItsOwnAgeThroughCompactions() throws Exception {
    PaimonTable paimon = PaimonTable.create(directory, RETAINING);
    Table table = paimon.inMillrace();
    paimon.write(List.of(), rows(0, 1, 2, 20), "");
    backdate(table, Duration.ofMinutes(40));
    table.compact(TaskRunner.SEQUENTIAL);
    assertThat(files(table).get(0).keys().maxSequence()).isNotNegative();
    for (int key : List.of(0, 2)) {
      paimon.write(List.of(), rows(0, key, key + 1, 20), "");
      table.compact(TaskRunner.SEQUENTIAL);
    }
    assertThat(files(table)).extracting(DataFile::retractionCount).containsExactly(3L);

    paimon.alter("compaction.delete-retention=30min");
    table.compact(TaskRunner.SEQUENTIAL);
    Tables.write(table, rows(0, 0, 3, 5));
    assertThat(Tables.read(table)).containsExactly(Rows.of(0, 1, 5));

    paimon.alter("compaction.delete-retention=0s");
    table.compact(TaskRunner.SEQUENTIAL);
    assertThat(files(table)).extracting(DataFile::rowCount).containsExactly(1L);
  }

  @Test
  void aRetentionThatCannotWorkIsRefused() throws Exception {
    Table table =
        PaimonTable.create(directory, "primary-key=p,k;bucket=1;compaction.delete-retention=1h")
            .inMillrace();
    assertThatThrownBy(() -> table.compact(TaskRunner.SEQUENTIAL))
        .hasMessageContainingAll("compaction.delete-retention", "sequence.field");
  }

  /** Moves the only file to level 1, with an earlier time. */
  private static void backdate(Table table, Duration age) {
    ManifestEntry entry = table.newestVersion().files().get(0);
    DataFile file = entry.file();
    DataFile older =
        new DataFile(
            file.name(),
            file.length(),
            file.rowCount(),
            file.keys(),
            file.valueStats(),
            file.schemaId(),
            1,
            file.creationTime() - age.toMillis(),
            file.retractionCount(),
            file.source(),
            file.rare());
    new Committer(table.store())
        .commit(
            Change.compaction(
                List.of(
                    ManifestEntry.delete(entry.bucket(), file),
                    ManifestEntry.add(entry.bucket(), older)),
                DeletionVectors.NONE));
  }
}
