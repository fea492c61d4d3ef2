package io.millrace.core.store;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.millrace.core.UnsupportedFeatureException;
import io.millrace.core.catalog.Features;
import io.millrace.core.io.LocalStorage;
import io.millrace.core.io.Storage;
import io.millrace.core.metadata.Snapshot;
import io.millrace.core.testing.ObservedStorage;
import io.millrace.core.testing.PaimonTable;
import io.millrace.core.testing.SampleMetadata;
import io.millrace.core.value.Location;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.LongStream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class SnapshotStoreTest {
  @TempDir Path root;
  private final List<String> calls = new ArrayList<>();
  private SnapshotStore store;
  private CommitLog log;

  @BeforeEach
  void publishSnapshotsThreeToTwelve() {
    Storage storage = new ObservedStorage((call, file) -> calls.add(call));
    TableStore table =
        TableStore.of(
            storage,
            Location.of(root),
            "t",
            SampleMetadata.schema(PaimonTable.FIELDS),
            Features.HOOKS);
    store = table.snapshots();
    log = table.commitLog();
    LongStream.rangeClosed(3, 12).forEach(id -> log.publish(snapshot(id)));
    calls.clear();
  }

  @Test
  void aRightHintSavesTheListing() throws IOException {
    assertThat(Files.readString(file("LATEST"))).isEqualTo("12");
    assertThat(log.latest()).contains(snapshot(12));
    assertThat(calls).doesNotContain("list");
  }

  @ParameterizedTest
  @ValueSource(
      strings = {"", "0", "1", "2", "3", "7", "12\n", "-1", "junk", "99999999999999999999"})
  void noHintMisleads(String hint) throws IOException {
    Files.writeString(file("LATEST"), hint);
    Files.writeString(file("EARLIEST"), hint);
    assertThat(log.latest()).contains(snapshot(12));
    assertThat(store.earliest()).contains(snapshot(3));
  }

  @ParameterizedTest
  @ValueSource(strings = {"13", "99"})
  void aHintBeyondTheLastSnapshotTellsOfALoss(String hint) throws IOException {
    Files.writeString(file("LATEST"), hint);
    Files.writeString(file("EARLIEST"), hint);

    assertThatThrownBy(log::latest)
        .hasMessageContainingAll("snapshot-" + hint + " is missing", file("LATEST").toString());
    assertThat(store.earliest()).contains(snapshot(3));
  }

  @Test
  void managesWithMissingOrUnreadableHintsAndStrayFiles() throws IOException {
    Files.delete(file("LATEST"));
    Files.createDirectory(file("EARLIEST"));
    Files.writeString(file(".snapshot-13.abc.tmp"), "");
    Files.writeString(file("snapshot-13.bak"), "");
    assertThat(log.latest()).contains(snapshot(12));
    assertThat(store.earliest()).contains(snapshot(3));
    assertThat(store.all()).hasSize(10).startsWith(snapshot(3)).endsWith(snapshot(12));
  }

  @Test
  void movesOnWhenTheEarliestExpiresMeanwhile() {
    Storage expiring =
        new ObservedStorage(
            (call, file) -> {
              if (call.equals("read") && file.name().equals("snapshot-3")) {
                new LocalStorage(false).delete(file);
              }
            });
    assertThat(new SnapshotStore(expiring, Location.of(root)).earliest()).contains(snapshot(4));
  }

  @Test
  void findsTheLastSnapshotAtOrBeforeEveryTime() {
    List<Snapshot> all = store.all();
    for (long millis = 0; millis < 70; millis += 5) {
      long time = millis;
      calls.clear();
      assertThat(store.atOrBefore(time))
          .isEqualTo(all.stream().filter(s -> s.commit().timeMillis() <= time).reduce((a, b) -> b));
      assertThat(calls).hasSizeLessThanOrEqualTo(5);
    }
  }

  @Test
  void everyFieldSurvivesPaimonsParser() throws IOException {
    Path file = file("snapshot-12");
    Files.writeString(file, org.apache.paimon.Snapshot.fromJson(Files.readString(file)).toJson());
    assertThat(store.find(12)).contains(snapshot(12));
  }

  @Test
  void neverFallsBackFromADamagedOrUnknownSnapshot() throws IOException {
    Path file = file("snapshot-12");
    Files.writeString(file, Files.readString(file).replace("APPEND", "VACUUM"));
    assertThatThrownBy(log::latest).hasMessageContaining("snapshot-12 is damaged");
    Files.writeString(file, Files.readString(file).replace("checksum", "other"));
    assertThatThrownBy(log::latest)
        .isInstanceOf(UnsupportedFeatureException.class)
        .hasMessageContaining("commit kind VACUUM");
    Files.writeString(file, "");
    assertThatThrownBy(log::latest).hasMessageContaining("snapshot-12 is damaged");
  }

  private Path file(String name) {
    return root.resolve("snapshot").resolve(name);
  }

  /** Neighbours share their time. */
  private static Snapshot snapshot(long id) {
    return new Snapshot(
        id,
        "uuid-" + id,
        1,
        new Snapshot.Manifests(
            new Snapshot.ListFile("base", 10L),
            new Snapshot.ListFile("delta", null),
            new Snapshot.ListFile("changelog", 30L),
            "index"),
        new Snapshot.Commit(
            "user", Long.MAX_VALUE, Snapshot.Kind.APPEND, id / 2 * 10, "WRITE", "writer"),
        new Snapshot.Counts(5L, -2L, 1L),
        new Snapshot.Inherited(Long.MIN_VALUE, "stat", 9L),
        Map.of("a", "b"));
  }
}
