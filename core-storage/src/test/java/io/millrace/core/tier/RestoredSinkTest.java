package io.millrace.core.tier;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.millrace.core.commit.TableWrite;
import io.millrace.core.commit.Transaction;
import io.millrace.core.maintenance.Rollback;
import io.millrace.core.maintenance.Tags;
import io.millrace.core.metadata.Snapshot;
import io.millrace.core.options.Options;
import io.millrace.core.runtime.TaskRunner;
import io.millrace.core.testing.InMemory;
import io.millrace.core.testing.Tables;
import io.millrace.core.write.NewFiles;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import java.util.OptionalLong;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class RestoredSinkTest {
  @TempDir(factory = InMemory.class)
  Path directory;

  private Tiered tiered;

  @BeforeEach
  void create() {
    tiered = new Tiered(directory, "write-only=true");
  }

  @Test
  void onlySinksThatLostBatchesStop() {
    for (String sink : List.of("exact", "ahead", "idle")) {
      rows(sink, 0, true);
    }
    empty("idle", 1, true);
    empty("ahead", 1, true);
    empty("filtered", 0, true);
    tiered.pass();
    empty("idle", 2, true);
    tiered.pass();
    rows("ahead", 2, true);
    rows("unseen", 0, true);
    tiered.lose();
    tiered.restore();
    List<String> files = Tiered.stored(tiered.hot);

    assertThatThrownBy(() -> rows("ahead", 3, true))
        .hasMessageContainingAll(
            "restored to snapshot 3", "query's batch 2,", "'write.resume-at-batch' to 3");
    assertThatThrownBy(() -> empty("ahead", 3, true)).hasMessageContaining("query's batch 2,");
    assertThatThrownBy(() -> rows("unseen", 1, true)).hasMessageContaining("query's batch 0,");
    assertThat(Tiered.stored(tiered.hot)).isEqualTo(files);

    assertThat(rows("exact", 0, true)).isEmpty();
    assertThat(rows("exact", 1, true)).isPresent();
    assertThat(rows("idle", 3, true)).isPresent();
    assertThat(rows("filtered", 1, true)).isPresent();
    empty("new", 0, true);
    empty("new", 1, true);
    empty("new", 1, true);
    assertThat(rows("new", 2, true)).isPresent();
    // It had not yet told its checkpoint of the lost batch.
    assertThat(rows("ahead", 2, true)).isPresent();
  }

  @Test
  void batchesThatWereGivenUpStopNothingUntilTheNextLoss() {
    tiered.pass();
    tiered.lose();
    tiered.restore();

    rows("busy", 5, false);
    empty("idle", 5, false);
    tiered.pass();
    assertThat(rows("busy", 6, true)).isPresent();
    assertThat(rows("idle", 6, true)).isPresent();

    tiered.lose();
    tiered.restore();
    assertThatThrownBy(() -> rows("busy", 7, true)).hasMessageContaining("query's batch 6,");
    assertThatThrownBy(() -> rows("idle", 7, true)).hasMessageContaining("query's batch 6,");
  }

  @Test
  void anApplicationStopsUnlessItsVersionFollowsWhatWasRestored() {
    version("ahead", 1);
    version("idle", 1);
    tiered
        .table()
        .newWrite(Options.EMPTY)
        .once(new Transaction("idle", 2))
        .commit(NewFiles.NONE, TaskRunner.SEQUENTIAL);
    version("undone", 7);
    tiered.pass();
    version("ahead", 2);
    tiered.lose();
    tiered.restore(Tiered.LOCAL, OptionalLong.of(3));

    assertThatThrownBy(() -> version("ahead", 3))
        .hasMessageContainingAll("restored to snapshot 3", "lacks version 2.");
    assertThatThrownBy(() -> version("undone", 8)).hasMessageContaining("lacks version 7.");
    assertThat(version("ahead", 2)).isPresent();
    assertThat(version("idle", 3)).isPresent();
    assertThat(version("new", 100)).isPresent();
  }

  @Test
  void aRestoredTableKnowsTheVersionsOfItsTags() {
    version("a", 1);
    tiered.write(1);
    new Tags(tiered.table().store()).create("then", null, null);
    version("a", 2);
    version("a", 3);
    tiered.pass();
    Tiered.keep(tiered.table(), 1);
    tiered.pass();
    tiered.lose();
    tiered.restore();

    new Rollback(tiered.table().store()).toTag("then");

    assertThat(version("a", 1)).isEmpty();
    assertThatThrownBy(() -> version("a", 3)).hasMessageContaining("lacks version 2.");
  }

  @Test
  void aTableThatWasNeverRestoredTakesAnyLaterBatch() {
    assertThat(rows("sink", 4, true)).isPresent();
    empty("sink", 7, true);
    assertThat(rows("sink", 9, true)).isPresent();
    assertThat(tiered.table().store().snapshots().ids()).hasSize(2);
  }

  private Optional<Snapshot> rows(String sink, long batch, boolean needsAllEarlier) {
    TableWrite write = write(sink, batch, needsAllEarlier);
    return write.commit(Tables.runTask(write, 0, tiered.nextRows(), 10), TaskRunner.SEQUENTIAL);
  }

  private Optional<Snapshot> version(String application, long version) {
    TableWrite write =
        tiered.table().newWrite(Options.EMPTY).once(new Transaction(application, version));
    return write.commit(Tables.runTask(write, 0, tiered.nextRows(), 10), TaskRunner.SEQUENTIAL);
  }

  private void empty(String sink, long batch, boolean needsAllEarlier) {
    write(sink, batch, needsAllEarlier).passEmpty();
  }

  private TableWrite write(String sink, long batch, boolean needsAllEarlier) {
    return tiered
        .table()
        .newWrite(Options.EMPTY)
        .once(new Transaction(sink, batch, needsAllEarlier));
  }
}
