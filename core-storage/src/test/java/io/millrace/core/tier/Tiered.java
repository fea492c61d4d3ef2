package io.millrace.core.tier;

import static org.assertj.core.api.Assertions.assertThat;

import io.millrace.core.MillraceException;
import io.millrace.core.api.Table;
import io.millrace.core.catalog.Features;
import io.millrace.core.io.LocalStorage;
import io.millrace.core.io.Storage;
import io.millrace.core.maintenance.Expiry;
import io.millrace.core.metadata.Snapshot;
import io.millrace.core.metadata.Tag;
import io.millrace.core.options.Options;
import io.millrace.core.runtime.TaskRunner;
import io.millrace.core.testing.PaimonTable;
import io.millrace.core.testing.Rows;
import io.millrace.core.testing.Tables;
import io.millrace.core.value.Location;
import io.millrace.core.value.predicate.Predicate;
import io.millrace.core.version.TableVersion;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Clock;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.OptionalLong;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** A table with both its tiers in one directory, and a record of what each of its commits held. */
final class Tiered {
  static final Storage LOCAL = new LocalStorage(false);
  static final String KEYED =
      "primary-key=p,k;bucket=1;num-sorted-run.compaction-trigger=3;manifest.merge-min-count=4;";
  static final String LOG =
      "table.log.format=arrow;log.segment.file-size=1 kb;table.log.tiered.local-segments=1;";
  static final String KEEP_TWO = "snapshot.num-retained.min=2;snapshot.num-retained.max=2;";

  final Path hot;
  final Path remote;
  private final Map<String, List<List<Object>>> rowsByCommit = new ConcurrentHashMap<>();
  private int next;

  Tiered(Path directory, String options) {
    hot = directory.resolve("hot");
    remote = directory.resolve("remote");
    Tables.create(
        hot,
        PaimonTable.FIELDS,
        List.of("p"),
        Tables.options(options + ";remote.data.dir=" + remote));
  }

  Table table() {
    return Tables.open(hot);
  }

  Table copy() {
    return Tables.open(remote);
  }

  Snapshot latest() {
    return table().store().commitLog().latest().orElseThrow();
  }

  List<List<Object>> nextRows() {
    next++;
    return List.of(Rows.of(0, next % 3, next), Rows.of(0, 10 + next, next));
  }

  /** Commits some times, and notes the rows of each snapshot that is there afterwards. */
  void write(int times) {
    for (int i = 0; i < times; i++) {
      Tables.write(table(), nextRows());
      note();
    }
  }

  void note() {
    Table table = table();
    table
        .store()
        .snapshots()
        .all()
        .forEach(
            snapshot ->
                rowsByCommit.computeIfAbsent(
                    snapshot.fingerprint(),
                    unknown -> read(table, "scan.snapshot-id", snapshot.id())));
  }

  Pass pass() {
    return pass(LOCAL);
  }

  Pass pass(Storage storage) {
    return tiering(storage, Duration.ZERO).pass(TaskRunner.SEQUENTIAL);
  }

  Pass passAfter(Duration time) {
    return tiering(LOCAL, time).pass(TaskRunner.SEQUENTIAL);
  }

  List<Long> recoveryPointsAfterPass(Duration time) {
    passAfter(time);
    return status().recoveryPoints();
  }

  TierStatus status() {
    return tiering(LOCAL, Duration.ZERO).status();
  }

  void lose() {
    LOCAL.deleteTree(Location.of(hot));
  }

  Restore.Result restore() {
    return restore(LOCAL, OptionalLong.empty());
  }

  Restore.Result restore(Storage storage, OptionalLong snapshot) {
    return new Restore(
            storage,
            Location.of(hot),
            "test",
            remote.toString(),
            snapshot,
            Features.HOOKS,
            TaskRunner.SEQUENTIAL)
        .run(Options.EMPTY);
  }

  /**
   * Asserts that the newest snapshot is one that was committed, with its rows, and gives its id.
   */
  long assertCommitted(String what, Table table) {
    Snapshot head = table.store().commitLog().latest().orElse(null);
    if (head == null) {
      return 0;
    }
    assertThat(rowsByCommit).as(what).containsKey(head.fingerprint());
    Tables.assertSameRows(what, Tables.read(table), rowsByCommit.get(head.fingerprint()));
    return head.id();
  }

  /** The same for every snapshot and tag. */
  void assertAllVersions(String what, Table table) {
    for (Snapshot snapshot : table.store().snapshots().all()) {
      Tables.assertSameRows(
          what,
          read(table, "scan.snapshot-id", snapshot.id()),
          rowsByCommit.get(snapshot.fingerprint()));
    }
    for (Tag tag : table.store().tags().all()) {
      Tables.assertSameRows(
          what,
          read(table, "scan.tag-name", tag.name()),
          rowsByCommit.get(tag.snapshot().fingerprint()));
    }
  }

  static List<List<Object>> read(Table table, String option, Object value) {
    TableVersion version = table.version(new Options(Map.of(option, value.toString())));
    return Tables.read(version, version.schema().fields(), Predicate.always(), 1);
  }

  static void keep(Table table, int count) {
    new Expiry(table.store())
        .run(
            Tables.options(
                "snapshot.num-retained.min=%d;snapshot.num-retained.max=%d"
                    .formatted(count, count)),
            OptionalLong.empty());
  }

  static List<Path> files(Path directory) {
    try (Stream<Path> all = Files.walk(directory)) {
      return all.filter(Files::isRegularFile).sorted().toList();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  /** The manifests, indexes, data files and changelog files. */
  static List<String> stored(Path table) {
    return files(table).stream()
        .filter(
            file -> file.getParent().getFileName().toString().matches("manifest|index|bucket-.*"))
        .map(file -> table.relativize(file).toString())
        .toList();
  }

  /** Gives an action that puts both tiers back as they are now. */
  Runnable saved() {
    Map<Location, byte[]> contents =
        files(hot.getParent()).stream()
            .map(Location::of)
            .collect(Collectors.toMap(file -> file, LOCAL::read));
    return () -> {
      LOCAL.deleteTree(Location.of(hot.getParent()));
      contents.forEach(LOCAL::overwrite);
    };
  }

  private Tiering tiering(Storage storage, Duration later) {
    return new Tiering(
        Table.open(storage, Location.of(hot), "test")
            .orElseThrow(() -> new MillraceException("The table is lost."))
            .store(),
        Options.EMPTY,
        Clock.offset(Clock.systemUTC(), later));
  }
}
