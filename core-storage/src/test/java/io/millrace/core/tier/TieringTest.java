package io.millrace.core.tier;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.millrace.core.api.Table;
import io.millrace.core.maintenance.Branches;
import io.millrace.core.maintenance.FastForward;
import io.millrace.core.maintenance.Tags;
import io.millrace.core.metadata.Snapshot;
import io.millrace.core.options.Options;
import io.millrace.core.runtime.TaskRunner;
import io.millrace.core.store.ChangelogStore;
import io.millrace.core.testing.InMemory;
import io.millrace.core.testing.ObservedStorage;
import io.millrace.core.testing.PaimonTable;
import io.millrace.core.testing.RowStatement;
import io.millrace.core.testing.Rows;
import io.millrace.core.testing.Tables;
import io.millrace.core.value.Location;
import io.millrace.core.value.Value;
import io.millrace.core.value.table.SchemaChange;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicInteger;
import org.apache.commons.lang3.SerializationUtils;
import org.assertj.core.api.ThrowableAssert.ThrowingCallable;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class TieringTest {
  private static final Duration HOUR = Duration.ofHours(1);

  @TempDir(factory = InMemory.class)
  Path directory;

  @ParameterizedTest
  @ValueSource(
      strings = {
        "",
        "deletion-vectors.enabled=true;file-index.bloom-filter.columns=v;file-index.in-manifest-threshold=1 b",
        Tiered.KEYED,
        Tiered.KEYED + "merge-engine=partial-update;partial-update.remove-record-on-delete=true",
        Tiered.KEYED + "merge-engine=aggregation;fields.v.aggregate-function=sum",
        Tiered.KEYED + "merge-engine=first-row",
        Tiered.KEYED + "deletion-vectors.enabled=true;changelog-producer=lookup",
        Tiered.KEYED
            + "changelog-producer=input;changelog.num-retained.max=4;changelog.num-retained.min=4",
        "primary-key=p,k;dynamic-bucket.target-row-num=3",
        Tiered.LOG,
        Tiered.KEYED + Tiered.LOG
      })
  void everyKindOfTableIsMirroredCleanedAndRestored(String options) throws Exception {
    Tiered tiered = new Tiered(directory, options + ";kv.snapshot.interval=0 s;" + Tiered.KEEP_TWO);
    for (int round = 0; round < 4; round++) {
      tiered.write(2);
      if (round == 1) {
        new Tags(tiered.table().store()).create("kept", null, null);
      } else if (round == 2 && !options.matches(".*(first-row|aggregation).*")) {
        new RowStatement(
                tiered.table(), row -> row.get(1).equals(Value.ofLong(1)) ? null : row, List.of())
            .commit();
        tiered.note();
      }
      assertThat(tiered.pass().uploadedSnapshot()).hasValue(tiered.latest().id());
    }
    Tiered.keep(tiered.table(), 2);
    tiered.pass();

    assertThat(tiered.copy().store().snapshots().all())
        .hasSize(2)
        .isEqualTo(tiered.table().store().snapshots().all());
    assertThat(changelogs(tiered.copy())).isEqualTo(changelogs(tiered.table()));
    tiered.assertAllVersions("remote", tiered.copy());
    tiered.assertAllVersions("hot", tiered.table());
    if (!options.contains("table.log")) {
      assertThat(Tiered.stored(tiered.remote)).isEqualTo(Tiered.stored(tiered.hot));
      Tables.assertSameRows(
          "Paimon", new PaimonTable(tiered.remote).readInPaimon(), Tables.read(tiered.table()));
    }

    List<Snapshot> snapshots = tiered.table().store().snapshots().all();
    List<Long> changelogs = changelogs(tiered.table());
    tiered.lose();
    assertThat(tiered.restore().snapshot()).hasValue(snapshots.get(1).id());
    assertThat(tiered.table().store().snapshots().all()).isEqualTo(snapshots);
    assertThat(changelogs(tiered.table())).isEqualTo(changelogs);
    assertThat(tiered.table().store().tags().names()).containsExactly("kept");
    tiered.assertAllVersions("restored", tiered.table());
    tiered.write(2);
    tiered.pass();
    assertThat(tiered.assertCommitted("going on", tiered.copy())).isEqualTo(tiered.latest().id());
  }

  @Test
  void theFirstPassOfAnOldTableTakesItsTagsAndChangelogs() throws Exception {
    PaimonTable old =
        PaimonTable.create(
            directory.resolve("old"),
            Tiered.KEYED
                + Tiered.KEEP_TWO
                + "changelog-producer=input;changelog.num-retained.max=50");
    for (int i = 0; i < 6; i++) {
      old.insert(List.of(Rows.of(0, i, i)));
      if (i == 0) {
        new Tags(old.inMillrace().store()).create("first", null, null);
      }
    }
    Options catalog = new Options(Map.of("remote.data.dir", directory.resolve("root").toString()));
    Location remote =
        new Tiering(old.inMillrace().store(), catalog).pass(TaskRunner.SEQUENTIAL).remote();

    Table copy = Tables.open(Path.of(remote.text()));
    assertThat(changelogs(copy)).isNotEmpty().isEqualTo(changelogs(old.inMillrace()));
    assertThat(Tiered.read(copy, "scan.tag-name", "first")).containsExactly(Rows.of(0, 0, 0));
    assertThat(Tiered.stored(Path.of(remote.text())))
        .filteredOn(name -> name.contains("bucket-"))
        .isEqualTo(
            Tiered.stored(old.directory()).stream()
                .filter(name -> name.contains("bucket-"))
                .toList());
  }

  @Test
  void aPassCostsWhatIsNew() {
    Tiered tiered = new Tiered(directory, "write-only=true;manifest.merge-min-count=1000");
    List<Integer> calls = new ArrayList<>();
    for (int history : new int[] {2, 15}) {
      tiered.write(history);
      tiered.pass();
      tiered.write(1);
      AtomicInteger count = new AtomicInteger();
      assertThat(tiered.pass(new ObservedStorage((call, file) -> count.incrementAndGet())).files())
          .isEqualTo(4);
      calls.add(count.get());
    }
    assertThat(calls.get(1)).isEqualTo(calls.get(0));
    assertThat(tiered.pass().files()).isZero();
  }

  @Test
  void aRecoveryPointMendsTheRemoteStateAndHoldsItsSnapshot() {
    Tiered tiered =
        new Tiered(directory, Tiered.KEYED + "write-only=true;kv.snapshot.num-retained=2");
    tiered.write(2);
    assertThat(tiered.recoveryPointsAfterPass(Duration.ZERO)).containsExactly(2L);
    List<Path> data = Tiered.files(tiered.remote.resolve("p=0"));
    Tiered.LOCAL.delete(Location.of(data.get(0)));
    Tiered.LOCAL.overwrite(Location.of(data.get(1)), new byte[(int) data.get(1).toFile().length()]);
    tiered.write(2);
    assertThat(tiered.recoveryPointsAfterPass(Duration.ZERO)).containsExactly(2L);
    Tiered.keep(tiered.table(), 1);

    assertThat(tiered.recoveryPointsAfterPass(HOUR)).containsExactly(2L, 4L);
    assertThat(tiered.copy().store().snapshots().ids()).containsExactly(2L, 3L, 4L);
    tiered.assertAllVersions("mended", tiered.copy());

    tiered.write(1);
    tiered.passAfter(HOUR.multipliedBy(2));
    assertThat(tiered.status().recoveryPoints()).containsExactly(4L, 5L);
    assertThat(tiered.copy().store().snapshots().ids()).containsExactly(4L, 5L);
  }

  @Test
  void whatWasDeletedGoesWithTheSecondPassThatFindsTheTableWhole() {
    Tiered tiered = new Tiered(directory, Tiered.KEYED + "kv.snapshot.interval=0 s");
    tiered.write(1);
    new Tags(tiered.table().store()).create("old", null, null);
    new Branches(tiered.table().store()).create("side", "old");
    Tables.write(tiered.table().onBranch("side"), tiered.nextRows());
    tiered.write(3);
    tiered.table().store().consumers().save("reader", 100);
    tiered.pass();
    Tiered.keep(tiered.table(), 1);
    tiered.pass();
    Tables.assertSameRows(
        "branch",
        Tables.read(tiered.copy().onBranch("side")),
        Tables.read(tiered.table().onBranch("side")));

    new Branches(tiered.table().store()).delete(List.of("side"));
    new Tags(tiered.table().store()).delete(List.of("old"));
    tiered.table().store().consumers().delete("reader");
    Location schema = tiered.table().store().schemas().file(0);
    tiered.table().alter(List.of(new SchemaChange.SetProperty("note", "altered")));
    byte[] content = Tiered.LOCAL.read(schema);
    Tiered.LOCAL.delete(schema);
    tiered.pass();
    tiered.pass();
    Tiered.LOCAL.overwrite(schema, content);
    tiered.pass();
    assertThat(tiered.copy().store().tags().names()).containsExactly("old");
    assertThat(tiered.copy().store().branches().all()).hasSize(1);

    tiered.passAfter(Duration.ofDays(2));
    assertThat(tiered.copy().store().tags().names()).isEmpty();
    assertThat(tiered.copy().store().branches().all()).isEmpty();
    assertThat(tiered.copy().store().consumers().nextSnapshots()).isEmpty();
    tiered.assertAllVersions("swept", tiered.copy());
    assertThat(Tiered.stored(tiered.remote))
        .filteredOn(name -> name.contains("bucket-"))
        .hasSameSizeAs(tiered.table().newestVersion().files());
  }

  @Test
  void onlyEvidenceRewindsTheRemoteTier() {
    Tiered tiered =
        new Tiered(directory, Tiered.KEYED + "write-only=true;kv.snapshot.interval=0 s");
    tiered.write(4);
    new Tags(tiered.table().store()).create("first", 1L, null);
    new Tags(tiered.table().store()).create("last", 4L, null);
    tiered.pass();

    new PaimonTable(tiered.hot).inPaimon().rollbackTo(1);
    assertThatThrownBy(tiered::pass).hasMessageContaining("sys.restore");
    assertThat(tiered.copy().store().snapshots().ids()).hasSize(4);
    tiered.write(1);
    tiered.pass();
    assertThat(tiered.copy().store().snapshots().all())
        .isEqualTo(tiered.table().store().snapshots().all());

    tiered.write(2);
    tiered.pass();
    Tiered.keep(tiered.table(), 1);
    tiered.pass();
    assertThat(tiered.copy().store().tags().names()).containsExactly("first");
    new PaimonTable(tiered.hot).inPaimon().rollbackTo("first");
    tiered.write(1);
    tiered.pass();
    assertThat(tiered.copy().store().snapshots().all())
        .isEqualTo(tiered.table().store().snapshots().all());
    tiered.assertAllVersions("from a tag", tiered.copy());
  }

  @Test
  void theRemoteTierFollowsAFastForwardAndABranchThatIsMadeAgain() {
    Tiered tiered = new Tiered(directory, Tiered.KEYED + "write-only=true");
    tiered.write(1);
    new Tags(tiered.table().store()).create("base", null, null);
    new Branches(tiered.table().store()).create("side", "base");
    tiered.table().alter(List.of(new SchemaChange.SetProperty("note", "main")));
    tiered.table().alter(List.of(new SchemaChange.SetProperty("note", "main again")));
    tiered.write(3);
    Table side =
        tiered
            .table()
            .onBranch("side")
            .alter(List.of(new SchemaChange.SetProperty("note", "side")));
    Tables.write(side, tiered.nextRows());
    tiered.pass();

    new FastForward(tiered.table().store(), "side").run(true);
    new Branches(tiered.table().store()).delete(List.of("side"));
    new Branches(tiered.table().store()).create("side", null);
    tiered.pass();

    assertThat(tiered.copy().store().snapshots().all())
        .isEqualTo(tiered.table().store().snapshots().all());
    assertThat(tiered.copy().store().schemas().all())
        .isEqualTo(tiered.table().store().schemas().all());
    assertThat(Tables.read(tiered.copy().onBranch("side"))).isEmpty();
    Tables.assertSameRows("forwarded", Tables.read(tiered.copy()), Tables.read(tiered.table()));
  }

  @Test
  void theLagShowsWhileTheRemoteTierIsAway() throws IOException {
    Tiered tiered = new Tiered(directory, "write-only=true");
    tiered.write(1);
    tiered.pass();
    Files.move(tiered.remote, directory.resolve("away"));
    tiered.write(2);

    assertThatThrownBy(tiered::pass).hasMessageContaining("is not there");
    assertThat(tiered.status().uploadedSnapshot()).hasValue(1);
    assertThat(tiered.status().lagSnapshots()).isEqualTo(2);
    assertThat(tiered.status().lastError()).isPresent();

    Files.move(directory.resolve("away"), tiered.remote);
    tiered.pass();
    assertThat(tiered.copy().store().snapshots().ids()).containsExactly(1L, 2L, 3L);
    assertThat(tiered.status().lag()).isZero();
  }

  @Test
  void filesOutsideTheTableAreRefused() throws Exception {
    PaimonTable table =
        PaimonTable.create(
            directory.resolve("table"),
            "data-file.external-paths.strategy=round-robin;data-file.external-paths=file://"
                + directory.resolve("outside"));
    table.insert(List.of(Rows.of(0, 1, 1)));
    Options catalog = new Options(Map.of("remote.data.dir", directory.resolve("root").toString()));
    ThrowingCallable pass =
        () -> new Tiering(table.inMillrace().store(), catalog).pass(TaskRunner.SEQUENTIAL);

    assertThatThrownBy(pass).hasMessageContaining("data-file.external-paths");
    assertThat(directory.resolve("root")).doesNotExist();
    table.alter("data-file.external-paths= ");
    assertThatThrownBy(pass).hasMessageContaining("data-file.external-paths");
  }

  @Test
  void copiesCanBeSentToOtherProcesses() {
    Tiered tiered = new Tiered(directory, "kv.snapshot.transfer-thread-num=3");
    tiered.write(1);
    List<Integer> jobs = new ArrayList<>();
    TaskRunner cluster =
        new TaskRunner() {
          @Override
          public <T> List<T> run(String description, List<? extends Task<T>> tasks) {
            jobs.add(tasks.size());
            return tasks.stream()
                .<T>map(task -> SerializationUtils.roundtrip(task).call())
                .toList();
          }
        };

    assertThat(new Tiering(tiered.table().store(), Options.EMPTY).pass(cluster).files())
        .isEqualTo(4);
    assertThat(jobs).containsExactly(3);
  }

  private static List<Long> changelogs(Table table) {
    return new ChangelogStore(table.store().storage(), table.store().branchRoot()).ids();
  }
}
