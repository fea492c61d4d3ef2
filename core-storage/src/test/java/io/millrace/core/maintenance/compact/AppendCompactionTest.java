package io.millrace.core.maintenance.compact;

import static io.millrace.core.maintenance.compact.Layouts.files;
import static io.millrace.core.maintenance.compact.Layouts.rows;
import static org.assertj.core.api.Assertions.assertThat;

import io.millrace.core.api.Table;
import io.millrace.core.commit.Change;
import io.millrace.core.commit.Committer;
import io.millrace.core.format.deletion.DeletionVectors;
import io.millrace.core.io.Storage;
import io.millrace.core.metadata.DataFile;
import io.millrace.core.metadata.ManifestEntry;
import io.millrace.core.metadata.ManifestFile;
import io.millrace.core.runtime.TaskRunner;
import io.millrace.core.testing.InMemory;
import io.millrace.core.testing.ObservedStorage;
import io.millrace.core.testing.PaimonTable;
import io.millrace.core.testing.Rows;
import io.millrace.core.testing.Tables;
import io.millrace.core.value.Location;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Random;
import java.util.Set;
import java.util.UUID;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class AppendCompactionTest {
  @TempDir(factory = InMemory.class)
  Path directory;

  @ParameterizedTest
  @ValueSource(strings = {"", "bucket=1;bucket-key=k"})
  void smallFilesArePackedWithoutRewritingALargeOneEachTime(String options) throws Exception {
    PaimonTable paimon = PaimonTable.create(directory, options);
    Table table = paimon.inMillrace();
    Random random = new Random(1);
    List<List<Object>> all = new ArrayList<>();
    Set<DataFile> everWritten = new HashSet<>();
    for (int write = 0; write < 30; write++) {
      List<List<Object>> rows =
          random
              .ints(write == 0 ? 20_000 : 200)
              .mapToObj(v -> Rows.of(0, v, random.nextInt()))
              .toList();
      all.addAll(rows);
      Tables.write(table, rows);
      everWritten.addAll(files(table));
      assertThat(files(table)).hasSizeLessThanOrEqualTo(9);
    }
    assertThat(files(table)).anyMatch(file -> file.rowCount() == 20_000);
    assertThat(everWritten.stream().mapToLong(DataFile::rowCount).sum())
        .isLessThan(20_000 + 4 * 29 * 200);
    Tables.assertSameRows("Paimon", paimon.readInPaimon(), all);
    if (!options.isEmpty()) {
      assertThat(paimon.readInPaimon().equals(all)).as("in order").isTrue();
    }
    table.compact(TaskRunner.SEQUENTIAL);
    assertThat(files(table)).hasSize(1);
  }

  @Test
  void aFileIsRewrittenOnceEnoughOfItIsDeleted() throws Exception {
    PaimonTable paimon = PaimonTable.create(directory, "deletion-vectors.enabled=true");
    Table table = paimon.inMillrace();
    Tables.write(table, rows(0, 0, 10, 0));
    ManifestEntry file = table.newestVersion().files().get(0);
    paimon.mask(file, 0, 1);
    Tables.write(table, rows(0, 10, 11, 0));
    assertThat(files(table)).extracting(DataFile::rowCount).containsExactlyInAnyOrder(10L, 1L);
    paimon.mask(file, 2);
    Tables.write(table, rows(0, 11, 12, 0));
    assertThat(files(table)).extracting(DataFile::rowCount).containsExactlyInAnyOrder(7L, 1L, 1L);
    assertThat(paimon.readInPaimon()).containsExactlyInAnyOrderElementsOf(rows(0, 3, 12, 0));
  }

  @Test
  void aWriteToAHugeTableReadsOnlyItsNewestManifests() throws Exception {
    Table plain =
        PaimonTable.create(
                directory,
                "manifest.target-file-size=16kb;manifest.cache.enabled=false;snapshot.num-retained.min=999")
            .inMillrace();
    Tables.write(plain, rows(0, 0, 1, 0));
    new Committer(Tables.withAnyFile(plain))
        .commit(
            Change.append(
                copies(plain.newestVersion().files().get(0), 14_000), (files, number) -> files));
    Tables.write(plain, rows(0, 1, 2, 0));
    assertThat(plain.newestVersion().manifests()).hasSizeGreaterThan(12);

    Set<Location> read = new HashSet<>();
    Storage counting =
        new ObservedStorage(
            (call, file) -> {
              if (call.equals("read") && file.name().matches("manifest-(?!list).*")) {
                read.add(file);
              }
            });
    for (int write = 0; write < 6; write++) {
      read.clear();
      Tables.write(Table.open(counting, plain.location(), "t").orElseThrow(), rows(0, 2, 3, 0));
      assertThat(read).hasSizeBetween(1, 10);
    }
    for (int write = 0; write < 20; write++) {
      Tables.write(plain, rows(0, 2, 3, 0));
    }
    assertThat(files(plain)).anyMatch(file -> file.source() == DataFile.Source.COMPACT);
  }

  @Test
  void aFullMergeOfManifestsLeavesNoRemovals() throws Exception {
    PaimonTable paimon =
        PaimonTable.create(
            directory,
            "write-only=true;manifest.target-file-size=16kb;manifest.full-compaction-threshold-size=32kb");
    Table table = paimon.inMillrace();
    Tables.write(table, rows(0, 0, 1, 0));
    List<ManifestEntry> added = copies(table.newestVersion().files().get(0), 9000);
    new Committer(Tables.withAnyFile(table)).commit(Change.append(added, (files, number) -> files));
    List<ManifestFile> before = table.newestVersion().manifests();
    List<ManifestEntry> removed =
        IntStream.range(0, 6000)
            .filter(i -> i % 3 > 0)
            .mapToObj(added::get)
            .map(entry -> ManifestEntry.delete(entry.bucket(), entry.file()))
            .toList();
    new Committer(Tables.withAnyFile(table))
        .commit(Change.compaction(removed, DeletionVectors.NONE));
    Set<DataFile> live = Set.copyOf(files(table));

    Tables.write(table, rows(1, 0, 1, 0));
    List<ManifestFile> after = table.newestVersion().manifests();
    assertThat(after)
        .allMatch(manifest -> manifest.deletedCount() == 0)
        .contains(before.get(before.size() - 2));
    assertThat(after)
        .filteredOn(manifest -> manifest.length() < 16 << 10)
        .hasSizeLessThanOrEqualTo(2);
    assertThat(files(table)).hasSize(5002);
    assertThat(Set.copyOf(files(table)).containsAll(live)).isTrue();
    assertThat(paimon.inPaimon().store().newScan().plan().files()).hasSize(5002);

    Set<String> named = new HashSet<>();
    for (long id = 1; id <= 4; id++) {
      table
          .store()
          .manifests()
          .dataManifests(table.store().snapshots().find(id).orElseThrow())
          .forEach(each -> named.add(each.name()));
    }
    assertThat(
            directory.resolve("manifest").toFile().list((parent, name) -> !name.contains("list")))
        .containsExactlyInAnyOrderElementsOf(named);
  }

  /** Entries of large files that do not exist. */
  private static List<ManifestEntry> copies(ManifestEntry entry, int count) {
    DataFile file = entry.file();
    Random random = new Random(2);
    return Stream.generate(() -> new UUID(random.nextLong(), random.nextLong()) + ".parquet")
        .limit(count)
        .map(
            name ->
                new DataFile(
                    name,
                    1L << 30,
                    1,
                    file.keys(),
                    file.valueStats(),
                    0,
                    0,
                    0L,
                    0L,
                    file.source(),
                    file.rare()))
        .map(copy -> ManifestEntry.add(entry.bucket(), copy))
        .toList();
  }
}
