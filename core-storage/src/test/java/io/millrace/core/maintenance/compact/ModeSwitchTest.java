package io.millrace.core.maintenance.compact;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.millrace.core.api.Table;
import io.millrace.core.commit.Change;
import io.millrace.core.commit.Committer;
import io.millrace.core.commit.IndexChange;
import io.millrace.core.format.deletion.DeletionVectors;
import io.millrace.core.format.deletion.Mask;
import io.millrace.core.maintenance.compact.KeyedHistory.Engine;
import io.millrace.core.metadata.ManifestEntry;
import io.millrace.core.runtime.TaskRunner;
import io.millrace.core.store.CommitConflictException;
import io.millrace.core.testing.InMemory;
import io.millrace.core.testing.ObservedStorage;
import io.millrace.core.testing.PaimonTable;
import io.millrace.core.testing.Rows;
import io.millrace.core.testing.Tables;
import io.millrace.core.value.Location;
import io.millrace.core.value.table.SchemaChange;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.BiConsumer;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.roaringbitmap.RoaringBitmap;

/** An {@code ALTER} of deletion vectors or the changelog producer changes no row. */
class ModeSwitchTest {
  private static final String MODIFIABLE = "deletion-vectors.modifiable=true;";
  private static final String VECTORS = "deletion-vectors.enabled";

  @TempDir(factory = InMemory.class)
  Path directory;

  @ParameterizedTest
  @CsvSource({
    "DEDUPLICATE, deletion-vectors.enabled, false, true",
    "SUM, deletion-vectors.enabled, true, false",
    "SUM, changelog-producer, lookup, none",
    "SUM, changelog-producer, none, lookup"
  })
  void writesThatSlipInBeforeTheFenceAreCompactedToo(
      Engine engine, String key, String from, String to) throws Exception {
    KeyedHistory history = history(engine, key + "=" + from);
    AtomicInteger slips = new AtomicInteger(2);
    Table table =
        observed(
            (call, file) -> {
              // Before each fence, but not before it is lifted.
              if (call.equals("putIfAbsent")
                  && file.name().matches("schema-[13]")
                  && slips.getAndDecrement() > 0) {
                history.write(history.draw(20, 0, 300, false));
              }
            });

    assertThat(table.alter(set(key, to)).schema().options().asMap())
        .containsEntry(key, to)
        .doesNotContainKey("millrace.switching");

    assertThat(slips.get()).isLessThan(2);
    history.assertRows("after the switch");
    for (int step = 0; step < 2; step++) {
      history.write(history.draw(20, 0, 300, false));
      history.writeInPaimon(history.draw(20, 0, 300, false), "");
    }
    history.assertRows("after more writes");
  }

  @Test
  void aCompactionThatIsAboutToPublishItsMasksLoses() throws Exception {
    KeyedHistory history = history(Engine.DEDUPLICATE, VECTORS + "=true");
    history.table().compact(TaskRunner.SEQUENTIAL);
    List<List<Object>> upsert =
        history.draw(20, 0, 300, false).stream().map(KeyedHistory.Input::row).toList();
    AtomicInteger commits = new AtomicInteger();
    Table table =
        observed(
            (call, file) -> {
              if (call.equals("putIfAbsent")
                  && file.name().startsWith("snapshot-")
                  && commits.incrementAndGet() == 2) {
                history.table().alter(set(VECTORS, "false"));
              }
            });

    Tables.write(table, upsert);

    assertThat(DeletionVectors.areEnabled(history.table().schema())).isFalse();
    history.assertRows("after both");
  }

  @Test
  void anAppendTableLosesItsMaskedRowsForGoodAndALateDeleteIsRefused() throws Exception {
    PaimonTable paimon = PaimonTable.create(directory, MODIFIABLE + VECTORS + "=true");
    paimon.insert(List.of(Rows.of(0, 1, 1), Rows.of(0, 2, 2), Rows.of(0, 3, 3)));
    paimon.mask(paimon.inMillrace().newestVersion().files().get(0), 1);
    paimon.inMillrace().compact(TaskRunner.SEQUENTIAL);
    paimon.mask(paimon.inMillrace().newestVersion().files().get(0), 0);
    paimon.inMillrace().alter(set(VECTORS, "false"));
    paimon.inMillrace().alter(set(VECTORS, "true"));
    ManifestEntry file = paimon.inMillrace().newestVersion().files().get(0);
    Mask mask = new Mask(file.bucket(), file.file().name(), RoaringBitmap.bitmapOf(0));
    Change delete =
        Change.compaction(List.of(), DeletionVectors.NONE)
            .withIndex(IndexChange.rewriting(DeletionVectors.NONE, List.of(mask)));
    AtomicBoolean isFirst = new AtomicBoolean(true);
    // The ALTER has nothing to compact, so only its barrier stands in the way of this commit.
    Table table =
        observed(
            (call, location) -> {
              if (call.equals("putIfAbsent")
                  && location.name().startsWith("snapshot-")
                  && isFirst.getAndSet(false)) {
                paimon.inMillrace().alter(set(VECTORS, "false"));
              }
            });

    assertThatThrownBy(() -> new Committer(table.store()).commit(delete))
        .isInstanceOf(CommitConflictException.class);

    assertThat(Tables.read(paimon.inMillrace())).containsExactly(Rows.of(0, 3, 3));
    assertThat(paimon.readInPaimon()).containsExactly(Rows.of(0, 3, 3));
  }

  @Test
  void theFenceOfADeadAlterHoldsOffWritersUntilTheNextAlter() throws Exception {
    KeyedHistory history = history(Engine.DEDUPLICATE, VECTORS + "=true");
    Table dying =
        observed(
            (call, file) -> {
              if (call.equals("putIfAbsent") && file.name().equals("schema-2")) {
                throw ObservedStorage.fault(file);
              }
            });
    assertThatThrownBy(() -> dying.alter(set(VECTORS, "false")))
        .hasStackTraceContaining("injected");

    assertThatThrownBy(() -> Tables.write(history.table(), List.of(Rows.of(1, 1, 1))))
        .isInstanceOf(CommitConflictException.class)
        .hasMessageContaining("millrace.switching");
    history.assertRows("behind the fence");
    history.table().alter(set(VECTORS, "false"));
    history.write(history.draw(20, 0, 300, true));
    history.assertRows("after the second ALTER");
  }

  @Test
  void filesOfASwitchWithoutCompactionAreLookedUpWhenTheyArePicked() {
    KeyedHistory history = history(Engine.SUM, "num-sorted-run.compaction-trigger=2;num-levels=6");
    history.paimon().alter(VECTORS + "=true");
    for (int step = 0; step < 5; step++) {
      history.write(history.draw(30, 0, 300, false));
      Tables.assertSameRows("step " + step, Tables.read(history.table()), history.expected());
    }
  }

  private KeyedHistory history(Engine engine, String options) {
    KeyedHistory history = new KeyedHistory(directory, engine, MODIFIABLE + options, 0);
    history.write(history.draw(6000, 0, 6000, false));
    for (int step = 0; step < 3; step++) {
      history.write(history.draw(30, 0, 300, engine == Engine.DEDUPLICATE));
    }
    return history;
  }

  private Table observed(BiConsumer<String, Location> observer) {
    return Table.open(new ObservedStorage(observer), Location.of(directory), "test").orElseThrow();
  }

  private static List<SchemaChange> set(String key, String value) {
    return List.of(new SchemaChange.SetProperty(key, value));
  }
}
