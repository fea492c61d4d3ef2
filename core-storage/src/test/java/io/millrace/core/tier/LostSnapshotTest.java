package io.millrace.core.tier;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.millrace.core.maintenance.Branches;
import io.millrace.core.maintenance.Expiry;
import io.millrace.core.maintenance.Rollback;
import io.millrace.core.metadata.Snapshot;
import io.millrace.core.options.Options;
import io.millrace.core.runtime.TaskRunner;
import io.millrace.core.testing.InMemory;
import io.millrace.core.testing.PaimonTable;
import io.millrace.core.testing.Tables;
import io.millrace.core.value.Location;
import io.millrace.core.value.table.SchemaChange;
import io.millrace.core.value.table.TableSchema;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.OptionalLong;
import java.util.Set;
import java.util.stream.Collectors;
import org.assertj.core.api.ThrowableAssert.ThrowingCallable;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** A lost commit is an error, and the remote tier keeps it until it is told otherwise. */
class LostSnapshotTest {
  @TempDir(factory = InMemory.class)
  Path directory;

  @ParameterizedTest
  @ValueSource(strings = {"snapshot-3", "snapshot-3,LATEST", "snapshot-2,snapshot-3,LATEST", ""})
  void nothingGoesOnUntilARestore(String lost) {
    Tiered tiered = uploaded();
    for (String name : lost.split(",")) {
      Tiered.LOCAL.deleteTree(Location.of(tiered.hot.resolve("snapshot").resolve(name)));
    }

    for (ThrowingCallable use :
        List.<ThrowingCallable>of(
            () -> Tables.read(tiered.table()),
            () -> Tables.write(tiered.table(), tiered.nextRows()),
            () -> Tiered.keep(tiered.table(), 1),
            () -> new Expiry(tiered.table().store()).removeOrphans(1, false, TaskRunner.SEQUENTIAL),
            tiered::pass)) {
      assertThatThrownBy(use).hasMessageContainingAll("snapshot-3 is missing", "sys.restore");
    }

    tiered.restore();
    assertThat(tiered.assertCommitted("restored", tiered.table())).isEqualTo(3);
    tiered.write(1);
    tiered.pass();
    assertThat(tiered.assertCommitted("going on", tiered.copy())).isEqualTo(4);
  }

  @Test
  void aRollbackGivesTheLostCommitUp() {
    Tiered tiered = uploaded();
    tiered.table().store().snapshots().delete(3);
    assertThatThrownBy(tiered::latest).hasMessageContaining("sys.rollback with snapshot => 2");

    new Rollback(tiered.table().store()).toSnapshot(2);
    tiered.pass();
    assertThat(tiered.copy().store().snapshots().all())
        .hasSize(3)
        .isEqualTo(tiered.table().store().snapshots().all());
    assertThat(tiered.latest().restores()).isTrue();
  }

  @ParameterizedTest
  @ValueSource(strings = {"data-", "manifest-list-"})
  void aRollbackIsTheWayPastACommitThatLostAFileBeforeItsUpload(String prefix) {
    Tiered tiered = uploaded();
    List<List<Object>> rows = Tables.read(tiered.table());
    Set<Path> before = Set.copyOf(Tiered.files(tiered.hot));
    tiered.write(1);
    Tiered.files(tiered.hot).stream()
        .filter(file -> !before.contains(file) && file.getFileName().toString().startsWith(prefix))
        .forEach(file -> Tiered.LOCAL.delete(Location.of(file)));
    assertThatThrownBy(tiered::pass).hasMessageContaining("is missing");

    Snapshot rollback = new Rollback(tiered.table().store()).toSnapshot(3);

    assertThat(tiered.pass().uploadedSnapshot()).hasValue(rollback.id());
    Tables.assertSameRows("remote", Tables.read(tiered.copy()), rows);
  }

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void aTableThatIsPutBackFromAnOlderCopyErasesNothingByItself(boolean isRestored) {
    Tiered tiered = uploaded();
    Map<Location, byte[]> older =
        Tiered.files(tiered.hot).stream()
            .map(Location::of)
            .collect(Collectors.toMap(file -> file, Tiered.LOCAL::read));
    tiered.write(1);
    tiered.pass();
    Snapshot uploaded = tiered.latest();
    tiered.lose();
    older.forEach(Tiered.LOCAL::overwrite);

    for (int round = 0; round < 2; round++) {
      tiered.write(1);
      assertThatThrownBy(tiered::pass).hasMessageContainingAll("sys.restore", "sys.rollback");
      assertThat(tiered.copy().store().commitLog().latest()).contains(uploaded);
    }

    if (isRestored) {
      assertThatThrownBy(tiered::restore).hasMessageContainingAll("would lose", "snapshot => 4");
      tiered.restore(Tiered.LOCAL, OptionalLong.of(4));
      assertThat(tiered.latest()).isEqualTo(uploaded);
    } else {
      new Rollback(tiered.table().store()).toSnapshot(5);
    }
    tiered.note();
    tiered.pass();
    assertThat(tiered.copy().store().snapshots().all())
        .isEqualTo(tiered.table().store().snapshots().all());
    tiered.assertAllVersions("remote", tiered.copy());
  }

  @Test
  void aRollbackByPaimonIsFollowed() {
    Tiered tiered = uploaded();

    new PaimonTable(tiered.hot).inPaimon().rollbackTo(1);
    assertThat(tiered.assertCommitted("rolled back", tiered.table())).isEqualTo(1);
    tiered.write(1);
    tiered.pass();
    assertThat(tiered.copy().store().snapshots().all())
        .isEqualTo(tiered.table().store().snapshots().all());
  }

  @Test
  void whatTheRemoteTierLosesIsUploadedAgainAndNotPassedOverByARestore() {
    Tiered tiered = uploaded();
    tiered.copy().store().snapshots().delete(3);
    tiered.pass();
    assertThat(tiered.copy().store().snapshots().find(3)).contains(tiered.latest());

    tiered.copy().store().snapshots().delete(3);
    tiered.lose();
    assertThatThrownBy(tiered::restore).hasMessageContaining("has lost its newest snapshot");
    assertThat(tiered.restore(Tiered.LOCAL, OptionalLong.of(2)).snapshot()).hasValue(2);
    assertThat(tiered.pass().uploadedSnapshot()).hasValue(2);
  }

  @Test
  void aLostBranchStaysInTheRemoteTier() {
    Tiered tiered = uploaded();
    new Branches(tiered.table().store()).create("side", null);
    List<List<Object>> rows = tiered.nextRows();
    Tables.write(tiered.table().onBranch("side"), rows);
    tiered.pass();

    Tiered.LOCAL.deleteTree(Location.of(tiered.hot.resolve("branch")));
    for (int days = 0; days < 6; days += 2) {
      tiered.passAfter(Duration.ofDays(days));
    }

    tiered.restore();
    Tables.assertSameRows("side", Tables.read(tiered.table().onBranch("side")), rows);
  }

  @Test
  void noOlderSchemaStandsInForALostOne() {
    Tiered tiered = uploaded();
    tiered.table().alter(List.of(new SchemaChange.SetProperty("note", "first")));
    tiered.write(1);
    tiered.pass();
    TableSchema uploaded = tiered.table().schema();
    Tiered.LOCAL.delete(tiered.table().store().schemas().file(1));

    assertThatThrownBy(() -> Tables.write(tiered.table(), tiered.nextRows()))
        .hasMessageContaining("schema-1 is missing");
    tiered.restore();
    assertThat(tiered.table().schema()).isEqualTo(uploaded);
  }

  @Test
  void aCopyThatOnlyAnExecutorSeesIsNoUpload() {
    Tiered tiered = uploaded();
    tiered.write(1);
    TaskRunner elsewhere =
        new TaskRunner() {
          @Override
          public <T> List<T> run(String description, List<? extends Task<T>> tasks) {
            List<T> results = SEQUENTIAL.run(description, tasks);
            Tiered.LOCAL.deleteTree(Location.of(tiered.remote.resolve("p=0")));
            return results;
          }
        };

    assertThatThrownBy(() -> new Tiering(tiered.table().store(), Options.EMPTY).pass(elsewhere))
        .hasMessageContaining("the driver does not see it");
    assertThat(tiered.status().uploadedSnapshot()).hasValue(3);
  }

  private Tiered uploaded() {
    Tiered tiered = new Tiered(directory, Tiered.KEYED + "write-only=true");
    tiered.write(3);
    tiered.pass();
    return tiered;
  }
}
