package io.millrace.core.maintenance.expire;

import static org.assertj.core.api.Assertions.assertThat;

import io.millrace.core.api.Table;
import io.millrace.core.io.Storage;
import io.millrace.core.io.StorageException;
import io.millrace.core.maintenance.Tags;
import io.millrace.core.metadata.Snapshot;
import io.millrace.core.store.SnapshotStore;
import io.millrace.core.testing.InMemory;
import io.millrace.core.testing.ObservedStorage;
import io.millrace.core.testing.PaimonTable;
import io.millrace.core.testing.Tables;
import io.millrace.core.value.Location;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.BiConsumer;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Expiry frees space on a store that takes not one more byte. */
class FullDiskTest {
  private static final String KEEPS_CHANGES =
      Upkept.KEYED + "changelog-producer=input;changelog.num-retained.max=99;";

  @TempDir(factory = InMemory.class)
  Path directory;

  @ParameterizedTest
  @ValueSource(
      strings = {
        "",
        "primary-key=p,k;",
        Upkept.KEYED + "deletion-vectors.enabled=true;",
        KEEPS_CHANGES
      })
  void expiryDeletesAllThatItWouldWithRoom(String options) throws Exception {
    Upkept upkept = written(options);
    List<List<Object>> rows = Tables.read(upkept.table());
    int files = upkept.stored().size();

    assertThat(Upkept.keep(upkept.observed(fullUntil(Integer.MAX_VALUE)), 1)).isGreaterThan(2);

    assertThat(upkept.table().store().snapshots().ids()).hasSize(1);
    assertThat(upkept.stored()).hasSizeLessThan(files);
    upkept.assertExactFiles();
    Tables.assertSameRows("Paimon", upkept.paimon().readInPaimon(), rows);
  }

  @ParameterizedTest
  @ValueSource(strings = {Upkept.KEYED, KEEPS_CHANGES})
  void aCrashLeavesEveryVersionThatCanBeFoundWhole(String options) throws Exception {
    Upkept original = written(options);
    List<Long> commits = original.table().store().snapshots().ids();
    boolean hasCrashed = true;
    for (int step = 0; hasCrashed; step++) {
      Upkept upkept = original.copyTo(directory.resolve("crash-" + step));
      try {
        Upkept.keep(upkept.observed(fullUntil(step)), 1);
        hasCrashed = false;
      } catch (StorageException e) {
        assertThat(e).hasMessageContaining("injected fault");
      }

      upkept.assertWhole();
      if (options.equals(KEEPS_CHANGES)) {
        Table table = upkept.table();
        assertThat(Stream.of(table.store().changelogs(), table.store().snapshots()))
            .flatMap(SnapshotStore::ids)
            .isEqualTo(commits);
      }
    }
  }

  @Test
  void aLogMakesRoomForTheCommitThatRemovesItsOldRows() {
    Table log =
        Tables.create(
            directory,
            PaimonTable.FIELDS,
            List.of(),
            Tables.options("write-only=true;table.log.format=arrow;table.log.ttl=1 ms"));
    for (int value = 0; value < 3; value++) {
      Tables.write(log, Upkept.rows(value));
    }
    BiConsumer<String, Location> full = fullUntil(Integer.MAX_VALUE);
    Storage filled =
        new ObservedStorage(
            (call, file) -> {
              if (log.store().snapshots().find(1).isPresent()) {
                full.accept(call, file);
              }
            });

    Upkept.keep(Table.open(filled, log.location(), "test").orElseThrow(), 1);

    assertThat(log.store().snapshots().all()).singleElement().matches(Snapshot::removesOldRows);
  }

  private Upkept written(String options) throws Exception {
    Upkept upkept = Upkept.create(directory.resolve("table"), options);
    upkept.write(1, 4);
    new Tags(upkept.table().store()).create("kept", 2L, null);
    return upkept;
  }

  /** Refuses all that takes room, and after some deletions and moves everything. */
  private static BiConsumer<String, Location> fullUntil(int changes) {
    AtomicInteger left = new AtomicInteger(changes);
    return (call, file) -> {
      if (call.matches("create|putIfAbsent|overwrite")
          || (call.matches("delete|renameDirectory") ? left.decrementAndGet() : left.get()) < 0) {
        throw ObservedStorage.fault(file);
      }
    };
  }
}
