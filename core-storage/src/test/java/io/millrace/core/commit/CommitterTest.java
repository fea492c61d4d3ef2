package io.millrace.core.commit;

import static io.millrace.core.commit.CommitFixture.KEYED;
import static io.millrace.core.commit.CommitFixture.promote;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.millrace.core.format.deletion.DeletionVectors;
import io.millrace.core.metadata.Bucket;
import io.millrace.core.metadata.ManifestEntry;
import io.millrace.core.metadata.Snapshot;
import io.millrace.core.store.CommitConflictException;
import io.millrace.core.testing.InMemory;
import io.millrace.core.value.table.TableSchema;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Random;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class CommitterTest {
  @TempDir(factory = InMemory.class)
  Path root;

  @Test
  void anEmptyChangeMakesNoSnapshot() {
    CommitFixture t = new CommitFixture(root);
    assertThat(new Committer(t.table.store()).commit(t.append())).isEmpty();
    assertThat(t.table.store().commitLog().latest()).isEmpty();
  }

  @Test
  void theUsualUpsertReadsNoManifest() {
    CommitFixture t = new CommitFixture(root, KEYED);
    assertThat(CommitFixture.nextSequenceNumber(new Committer(t.table.store()))).isZero();
    t.commit(t.append(t.file(t.bucket(0, 0), 41)));
    List<String> read = new ArrayList<>();
    Committer committer =
        t.observedBy(
            (call, file) -> {
              if (call.equals("read")) {
                read.add(file.name());
              }
            });

    assertThat(CommitFixture.nextSequenceNumber(committer)).isEqualTo(42);
    Snapshot second = committer.commit(t.append(t.file(t.bucket(0, 0), 42))).orElseThrow();
    assertThat(second.counts()).isEqualTo(new Snapshot.Counts(4L, 2L, null));
    assertThat(read)
        .filteredOn(name -> name.startsWith("manifest-"))
        .allMatch(name -> name.startsWith("manifest-list-"));
  }

  @Test
  void renumbersOnlyOvertakenBuckets() {
    CommitFixture t = new CommitFixture(root, KEYED);
    ManifestEntry first = t.file(t.bucket(0, 0), 7);
    ManifestEntry overtaken = t.file(t.bucket(0, 0), 7);
    ManifestEntry elsewhere = t.file(t.bucket(0, 1), 7);
    t.commit(t.append(first));
    t.commit(t.append(overtaken, elsewhere));

    assertThat(t.live()).hasSize(3).contains(first, elsewhere).allMatch(t::exists);
    assertThat(t.live().get(2).file().keys().minSequence()).isEqualTo(8);
    assertThat(t.exists(overtaken)).isFalse();
    assertThat(CommitFixture.nextSequenceNumber(new Committer(t.table.store()))).isEqualTo(9);
  }

  @Test
  void numbersTheFilesOfABucketedAppendTable() {
    CommitFixture t = new CommitFixture(root, "bucket", "2", "bucket-key", "k");
    t.commit(t.append(t.file(t.bucket(0, 0), 0), t.file(t.bucket(0, 0), 0)));
    t.commit(
        t.append(t.file(t.bucket(0, 1), 0), t.file(t.bucket(0, 0), 0), t.file(t.bucket(1, 0), 0)));
    assertThat(t.live())
        .extracting(e -> e.file().keys().minSequence() + "-" + e.file().keys().maxSequence())
        .containsExactly("0-1", "2-3", "0-1", "4-5", "0-1");
  }

  @ParameterizedTest
  @ValueSource(strings = {"primary-key=k,p", "bucket-key=k"})
  void refusesASecondBucketCountInAPartition(String key) {
    CommitFixture t = new CommitFixture(root, "bucket", "2", key.split("=")[0], key.split("=")[1]);
    Bucket rescaled = new Bucket(t.bucket(1, 0).partition(), 0, 3);
    t.commit(t.append(t.file(t.bucket(0, 0), 0)));
    assertConflict(
        t, t.append(t.file(new Bucket(t.bucket(0, 0).partition(), 1, 3), 9)), "has 2 buckets");
    t.commit(t.append(t.file(rescaled, 10)));
    assertConflict(t, t.append(t.file(t.bucket(1, 1), 11)), "has 3 buckets");
  }

  @Test
  void aCompactionKeepsLaterAppendsAndConflictsWithItsLike() {
    CommitFixture t = new CommitFixture(root, KEYED);
    ManifestEntry first = t.file(t.bucket(0, 0), 0);
    ManifestEntry second = t.file(t.bucket(0, 0), 1);
    t.commit(t.append(first));
    t.commit(t.append(second));

    assertThat(t.commit(promote(first)).counts()).isEqualTo(new Snapshot.Counts(4L, 0L, null));
    assertThat(t.live()).hasSize(2).contains(second);
    assertConflict(t, promote(first), "has removed file " + first.file().name());
    assertConflict(t, promote(second), "overlap in level 5");
    assertConflict(t, t.append(second), "has added file " + second.file().name());
    assertThat(t.live()).allMatch(t::exists);
  }

  @Test
  void carriesForwardWhatOthersCommitted() {
    CommitFixture t = new CommitFixture(root, KEYED);
    Snapshot first = t.commit(t.append(t.file(t.bucket(0, 0), 3)));
    long future = first.commit().timeMillis() + 1_000_000;
    t.table
        .store()
        .commitLog()
        .publish(
            new Snapshot(
                2,
                null,
                0,
                new Snapshot.Manifests(
                    first.manifests().base(),
                    first.manifests().delta(),
                    first.manifests().delta(),
                    "index"),
                new Snapshot.Commit("other", 1, Snapshot.Kind.ANALYZE, future, null, null),
                new Snapshot.Counts(null, null, null),
                new Snapshot.Inherited(77L, "stat", 5L),
                Map.of(
                    "millrace.max-sequence-number",
                    "0",
                    "millrace.total-buckets",
                    "2",
                    "own",
                    "x")));
    assertThat(CommitFixture.nextSequenceNumber(new Committer(t.table.store()))).isEqualTo(4);

    Snapshot third = t.commit(t.append(t.file(t.bucket(0, 0), 4)));
    assertThat(third.inherited()).isEqualTo(new Snapshot.Inherited(77L, "stat", 5L));
    assertThat(third.manifests().index()).isEqualTo("index");
    assertThat(third.manifests().changelog()).isNull();
    assertThat(third.commit().timeMillis()).isEqualTo(future);
    assertThat(third.counts().total()).isEqualTo(4);
    assertThat(third.properties()).doesNotContainKey("own");

    alter(t, 1, Map.of());
    Snapshot fourth = t.commit(t.append(t.file(t.bucket(0, 0), 5)));
    assertThat(fourth.schemaId()).isEqualTo(1);
    assertThat(fourth.inherited()).isEqualTo(new Snapshot.Inherited(77L, null, 5L));
  }

  @Test
  void refusesATableThatChangedUnderTheWriter() {
    CommitFixture t = new CommitFixture(root, KEYED);
    Change change = t.append(t.file(t.bucket(0, 0), 0));
    alter(t, 1, Map.of("data-evolution.enabled", "true"));
    assertThatThrownBy(() -> t.commit(change)).hasMessageContaining("data evolution");

    t.table.store().storage().deleteTree(t.table.location());
    assertConflict(t, change, "dropped, renamed or replaced");
    assertThat(root).doesNotExist();

    TableSchema old = t.table.schema();
    t.table
        .store()
        .commitLog()
        .publish(
            new TableSchema(
                0,
                old.fields(),
                old.highestFieldId(),
                old.partitionKeys(),
                old.primaryKeys(),
                old.options(),
                null,
                old.timeMillis() + 1));
    assertConflict(t, change, "dropped, renamed or replaced");
  }

  @ParameterizedTest
  @CsvSource({"8 mb, 4", "5 kb, 30"})
  void mergingKeepsTheLiveFilesAndShortensTheList(String targetSize, String minCount) {
    CommitFixture t =
        new CommitFixture(
            root, "manifest.target-file-size", targetSize, "manifest.merge-min-count", minCount);
    Random random = new Random(1);
    List<ManifestEntry> model = new ArrayList<>();
    for (int i = 0; i < 60; i++) {
      ManifestEntry added = t.file(t.bucket(random.nextInt(3), 0), 0);
      if (!model.isEmpty() && random.nextInt(3) == 0) {
        ManifestEntry old = model.remove(random.nextInt(model.size()));
        t.commit(
            Change.compaction(
                List.of(ManifestEntry.delete(old.bucket(), old.file()), added),
                DeletionVectors.NONE));
      } else {
        t.commit(t.append(added));
      }
      model.add(added);
      assertThat(t.live()).as("commit %d", i).isEqualTo(model);
    }
    assertThat(t.manifests().dataManifests(t.table.store().commitLog().latest().orElseThrow()))
        .hasSizeLessThan(12);
    assertThat(t.strayManifests()).isEmpty();
  }

  private static void alter(CommitFixture t, long id, Map<String, String> options) {
    TableSchema old = t.table.schema();
    t.table
        .store()
        .commitLog()
        .publish(
            new TableSchema(
                id,
                old.fields(),
                old.highestFieldId(),
                old.partitionKeys(),
                old.primaryKeys(),
                old.options().with(options),
                null,
                0));
  }

  private static void assertConflict(CommitFixture t, Change change, String message) {
    Optional<Snapshot> before = t.table.store().commitLog().latest();
    assertThatThrownBy(() -> t.commit(change))
        .isInstanceOf(CommitConflictException.class)
        .hasMessageContaining(message);
    assertThat(t.table.store().commitLog().latest()).isEqualTo(before);
    assertThat(t.strayManifests()).isEmpty();
  }
}
