package io.millrace.core.maintenance.expire;

import static org.assertj.core.api.Assertions.assertThat;

import io.millrace.core.api.Table;
import io.millrace.core.io.StorageException;
import io.millrace.core.maintenance.Expiry;
import io.millrace.core.metadata.ManifestFile;
import io.millrace.core.metadata.ManifestStore;
import io.millrace.core.metadata.Snapshot;
import io.millrace.core.options.Options;
import io.millrace.core.scan.plan.LiveFiles;
import io.millrace.core.store.ChangelogStore;
import io.millrace.core.store.CommitUnknownException;
import io.millrace.core.testing.ObservedStorage;
import io.millrace.core.testing.PaimonRows;
import io.millrace.core.testing.PaimonTable;
import io.millrace.core.testing.Rows;
import io.millrace.core.testing.Tables;
import io.millrace.core.value.Location;
import io.millrace.core.value.predicate.Predicate;
import io.millrace.core.version.TableVersion;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.Set;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.BiConsumer;
import java.util.function.Consumer;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.paimon.table.FileStoreTable;
import org.apache.paimon.table.source.ReadBuilder;

/** A table that both engines change, with the means to check what is left on disk. */
public record Upkept(PaimonTable paimon) {
  static final String KEYED =
      "primary-key=p,k;bucket=1;num-sorted-run.compaction-trigger=3;manifest.merge-min-count=4;";
  static final String KEEP_TWO = "snapshot.num-retained.min=2;snapshot.num-retained.max=2;";

  static Upkept create(Path directory, String options) throws Exception {
    return new Upkept(PaimonTable.create(directory, options));
  }

  Table table() {
    return paimon.inMillrace();
  }

  Table observed(BiConsumer<String, Location> observer) {
    return Table.open(new ObservedStorage(observer), table().location(), "test").orElseThrow();
  }

  static List<List<Object>> rows(int value) {
    return List.of(Rows.of(value % 2, value % 3, value), Rows.of(0, 10 + value, value));
  }

  void write(int from, int to) {
    for (int value = from; value <= to; value++) {
      Tables.write(table(), rows(value));
    }
  }

  static int keep(Table table, int count) {
    return new Expiry(table.store())
        .run(
            Map.of(
                "snapshot.num-retained.min", "" + count, "snapshot.num-retained.max", "" + count),
            OptionalLong.empty());
  }

  static List<List<Object>> read(Table table, String option, Object value) {
    TableVersion version = table.version(new Options(Map.of(option, value.toString())));
    return Tables.read(version, PaimonTable.FIELDS, Predicate.always(), 1);
  }

  List<List<Object>> readInPaimon(String branch, Map<String, String> options) throws Exception {
    FileStoreTable table = paimon.inPaimon().switchToBranch(branch).copy(options);
    ReadBuilder builder = table.newReadBuilder();
    return PaimonRows.drain(
        PaimonTable.FIELDS, builder.newRead().createReader(builder.newScan().plan()));
  }

  List<Table> branches() {
    Table main = table();
    return Stream.concat(
            Stream.of(main),
            main.store().branches().all().stream().map(branch -> main.onBranch(branch.name())))
        .toList();
  }

  void assertExactFiles() throws IOException {
    assertThat(stored()).containsExactlyInAnyOrderElementsOf(needed());
  }

  public void assertWhole() throws IOException {
    Set<String> lost = needed();
    lost.removeAll(stored());
    assertThat(lost).isEmpty();
  }

  /** The manifests, indexes, data files and changelog files on disk. */
  Set<String> stored() throws IOException {
    try (Stream<Path> files = Files.walk(paimon.directory())) {
      return files
          .filter(Files::isRegularFile)
          .filter(
              file ->
                  file.getParent()
                      .getFileName()
                      .toString()
                      .matches("manifest|index|statistics|bucket-.*"))
          .map(file -> file.getFileName().toString())
          .collect(Collectors.toSet());
    }
  }

  Set<String> needed() {
    Set<String> names = new HashSet<>();
    for (Table branch : branches()) {
      branch.store().tags().all().forEach(tag -> addState(branch, tag.snapshot(), names));
      for (Snapshot snapshot : branch.store().snapshots().all()) {
        addState(branch, snapshot, names);
        addChangelog(branch, snapshot, names);
      }
      new ChangelogStore(branch.store().storage(), branch.store().branchRoot())
          .all()
          .forEach(commit -> addChangelog(branch, commit, names));
    }
    return names;
  }

  private static void addState(Table table, Snapshot snapshot, Set<String> names) {
    ManifestStore store = table.store().manifests();
    names.add(snapshot.manifests().base().name());
    names.add(snapshot.manifests().delta().name());
    store.dataManifests(snapshot).forEach(manifest -> names.add(manifest.name()));
    LiveFiles.all(table.store(), snapshot)
        .forEach(
            entry -> {
              names.add(entry.file().name());
              names.addAll(entry.file().rare().extraFiles());
            });
    Optional.ofNullable(snapshot.manifests().index()).ifPresent(names::add);
    store.indexes(snapshot).forEach(index -> names.add(index.fileName()));
  }

  private static void addChangelog(Table table, Snapshot snapshot, Set<String> names) {
    Snapshot.ListFile list = snapshot.manifests().changelog();
    if (list != null) {
      names.add(list.name());
      for (ManifestFile manifest : table.store().manifests().readList(list)) {
        names.add(manifest.name());
        table.store().manifests().read(manifest, entry -> names.add(entry.file().name()));
      }
    }
  }

  Upkept copyTo(Path target) throws IOException {
    try (Stream<Path> files = Files.walk(paimon.directory())) {
      for (Path file : files.toList()) {
        Files.copy(file, target.resolve(paimon.directory().relativize(file).toString()));
      }
    }
    return new Upkept(new PaimonTable(target));
  }

  /** Halts an operation at each of its changes to the store in turn, each time on a new copy. */
  void haltAtEachStep(Path scratch, Consumer<Table> operation, Check check) throws Exception {
    for (int step = 0; ; step++) {
      Upkept copy = copyTo(scratch.resolve("halted-" + step));
      AtomicInteger left = new AtomicInteger(step);
      Table halting =
          copy.observed(
              (call, file) -> {
                if (left.get() < 0
                    || (!call.matches("read|list|status|exists|open")
                        && left.decrementAndGet() < 0)) {
                  throw ObservedStorage.fault(file);
                }
              });
      try {
        operation.accept(halting);
      } catch (StorageException | CommitUnknownException e) {
        assertThat(e).hasMessageContaining("injected fault");
      }
      check.accept(copy);
      if (left.get() >= 0) {
        assertThat(step).isGreaterThan(2);
        return;
      }
    }
  }

  interface Check {
    void accept(Upkept table) throws Exception;
  }
}
