package io.millrace.core.api;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.millrace.core.MillraceException;
import io.millrace.core.commit.Overwrite;
import io.millrace.core.commit.TableWrite;
import io.millrace.core.io.Storage;
import io.millrace.core.log.LogBounds;
import io.millrace.core.log.LogOverwrite;
import io.millrace.core.maintenance.Compactor;
import io.millrace.core.maintenance.Expiry;
import io.millrace.core.maintenance.IndexRewrite;
import io.millrace.core.maintenance.Rescaler;
import io.millrace.core.maintenance.compact.SortOrder;
import io.millrace.core.maintenance.compact.Strategy;
import io.millrace.core.metadata.DataFile;
import io.millrace.core.metadata.FileStats;
import io.millrace.core.metadata.ManifestEntry;
import io.millrace.core.metadata.Snapshot;
import io.millrace.core.options.Options;
import io.millrace.core.runtime.TaskRunner;
import io.millrace.core.store.CommitConflictException;
import io.millrace.core.testing.InMemory;
import io.millrace.core.testing.ObservedStorage;
import io.millrace.core.testing.Rows;
import io.millrace.core.testing.Tables;
import io.millrace.core.value.AtomicType;
import io.millrace.core.value.ColumnStats;
import io.millrace.core.value.Value;
import io.millrace.core.value.predicate.Domain;
import io.millrace.core.value.predicate.Predicate;
import io.millrace.core.value.table.Operation;
import io.millrace.core.value.table.SchemaChange;
import io.millrace.core.value.table.TableDefinition;
import io.millrace.core.write.NewFiles;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.FileTime;
import java.time.Duration;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.OptionalLong;
import java.util.Set;
import java.util.UUID;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class LogPackingTest {
  @TempDir(factory = InMemory.class)
  Path directory;

  @Test
  void smallCommitsLeaveFewFilesAndAreRewrittenFewTimes() {
    long segment = 200 << 10;
    SampleLog log = new SampleLog(directory, "log.segment.file-size=200kb");
    log.append(1, 1);
    log.stopClock();
    Set<DataFile> everWritten = new HashSet<>();
    for (int commit = 0; commit < 150; commit++) {
      log.append(300, 1);
      List<DataFile> files = log.files().stream().map(ManifestEntry::file).toList();
      files.stream()
          .filter(file -> file.source() == DataFile.Source.COMPACT)
          .forEach(everWritten::add);
      assertThat(files).allMatch(file -> file.length() <= segment);
      assertThat(files).filteredOn(file -> file.length() < segment / 2).hasSizeLessThan(12);
    }
    assertThat(everWritten).anyMatch(file -> file.length() > segment / 2);
    assertThat(everWritten.stream().mapToLong(DataFile::rowCount).sum()).isLessThan(4 * 150 * 300);
    log.byOffset().forEach((offset, row) -> assertThat(SampleLog.id(row)).isEqualTo(offset));
  }

  @Test
  void batchesAreCopiedAndStillIndexed() {
    SampleLog log =
        new SampleLog(
            directory,
            "write-only=true;table.log.arrow.compression.type=none;file-index.bloom-filter.columns=id;file-index.bloom-filter.id.items=20000");
    log.append(1, 1);
    log.delete(id -> true);
    log.stopClock();
    log.append(10_000, 1);
    log.append(10_000, 1);
    long plainBytes = log.files().stream().mapToLong(entry -> entry.file().length()).sum();
    Table table =
        log.table.alter(
            List.of(new SchemaChange.SetProperty("table.log.arrow.compression.type", "zstd")));
    table.compact(TaskRunner.SEQUENTIAL);
    assertThat(log.files()).hasSize(1);
    DataFile packed = log.files().get(0).file();
    assertThat(packed.length()).as("not compressed anew").isGreaterThan(plainBytes * 9 / 10);
    assertThat(packed.rare().extraFiles()).singleElement().asString().endsWith(".index");
    assertThat(FileStats.column(packed, table.schema(), 0))
        .isEqualTo(new ColumnStats(Value.ofLong(1), Value.ofLong(20_000), 0L));
    for (long id : new long[] {1, 20_000}) {
      Predicate filter =
          Predicate.test(
              SampleLog.FIELDS.get(0), Domain.equalTo(AtomicType.BIGINT, Value.ofLong(id)));
      assertThat(Tables.read(table.newestVersion(), SampleLog.FIELDS, filter, 1)).hasSize(1);
    }

    new Compactor(table.store(), TaskRunner.SEQUENTIAL)
        .compact(
            Strategy.FULL,
            Set.of(log.files().get(0).bucket()),
            new Options(Map.of("compaction.force-rewrite-all-files", "true")));
    assertThat(log.files().get(0).file().length()).isLessThan(plainBytes * 7 / 10);
    assertThat(log.byOffset()).hasSize(20_000);
  }

  @Test
  void aColumnThatWasDroppedAndAddedAgainStaysEmpty() {
    SampleLog log = new SampleLog(directory, "write-only=true");
    log.append(1, 1);
    log.stopClock();
    log.append(10_000, 1);
    log.append(10_000, 1);
    Table table =
        log.table.alter(
            List.of(
                new SchemaChange.DropColumn(List.of("text"), false),
                new SchemaChange.AddColumn(
                    List.of("text"), AtomicType.STRING, null, SchemaChange.Position.LAST)));
    assertThat(table.compact(TaskRunner.SEQUENTIAL)).isPresent();
    assertThat(Tables.read(table)).hasSize(20_001).allMatch(row -> row.get(2) == null);
  }

  @Test
  void aPackedFileStaysInOneWindowAndIsAsOldAsItsNewestRow() {
    SampleLog log = new SampleLog(directory, "table.log.ttl=10h;write-only=true");
    log.append(1, 1);
    log.delete(id -> true);
    log.stopClock();
    long start = log.time();
    for (int minutes : new int[] {0, 30, 59, 60, 70, 200}) {
      log.setTime(start + Duration.ofMinutes(minutes).toMillis());
      log.append(2, 1);
    }
    log.table.compact(TaskRunner.SEQUENTIAL);
    log.delete(id -> id == 2);
    assertThat(log.files())
        .extracting(entry -> Duration.ofMillis(entry.file().creationTime() - start).toMinutes())
        .containsExactlyInAnyOrder(59L, 70L, 200L);
  }

  @Test
  void sidecarsLiveAndDieWithTheirFiles() throws IOException {
    SampleLog log = new SampleLog(directory, "write-only=true");
    log.append(20, 1);
    log.delete(id -> id == 5);
    log.delete(id -> id == 9);
    Table indexed =
        log.table.alter(List.of(new SchemaChange.SetProperty("file-index.bitmap.columns", "id")));
    assertThat(
            new IndexRewrite(indexed.store(), TaskRunner.SEQUENTIAL)
                .run(Set.of(log.files().get(0).bucket().partition())))
        .hasSize(1);
    assertThat(sidecars()).hasSize(2);
    new Expiry(indexed.store())
        .run(
            Map.of("snapshot.num-retained.min", "1", "snapshot.num-retained.max", "1"),
            OptionalLong.empty());
    assertThat(sidecars()).hasSize(1);

    Path used = sidecars().get(0);
    Files.copy(used, used.resolveSibling("data-" + UUID.randomUUID() + "-0.arrow.offsets"));
    for (Path each : sidecars()) {
      Files.setLastModifiedTime(each, FileTime.fromMillis(0));
    }
    new Expiry(indexed.store()).removeOrphans(1000, false, TaskRunner.SEQUENTIAL);
    assertThat(sidecars()).containsExactly(used);
    assertThat(log.byOffset()).hasSize(18).doesNotContainKeys(5L, 9L).containsKey(19L);

    Files.delete(used);
    Snapshot before = log.latest();
    assertThatThrownBy(() -> log.delete(id -> id == 1))
        .isInstanceOf(MillraceException.class)
        .hasMessageContaining(used.getFileName().toString());
    assertThat(log.latest()).isEqualTo(before);
    assertThat(Tables.read(indexed)).hasSize(18);
  }

  @Test
  void overwritesGiveNewOffsetsAndKeepTheBounds() {
    SampleLog log = new SampleLog(directory, "bucket=1;bucket-key=id");
    log.append(10, 1);
    TableWrite late = log.table.newWrite(Options.EMPTY);
    NewFiles files = Tables.runTask(late, 0, log.rows(3, 1), 10);
    Snapshot rescale =
        new Rescaler(log.table.store(), TaskRunner.SEQUENTIAL)
            .rescale(Set.of(log.files().get(0).bucket().partition()), 2)
            .orElseThrow();
    assertThat(rescale.onlyMovesRows()).isFalse();
    assertThat(log.byOffset()).hasSize(10).containsKeys(10L, 19L);
    assertThatThrownBy(() -> late.commit(files, TaskRunner.SEQUENTIAL))
        .isInstanceOf(CommitConflictException.class)
        .hasMessageContaining("has 2 buckets");

    assertThat(
            LogBounds.of(
                Overwrite.ofAll()
                    .by(Operation.TRUNCATE)
                    .commit(log.table.newOverwrite(Options.EMPTY))
                    .orElseThrow()))
        .isEqualTo(new LogBounds(0, 20));
    log.append(2, 1);
    Overwrite.ofAll()
        .commit(
            log.table
                .replacedBy(
                    new TableDefinition(
                        SampleLog.FIELDS,
                        List.of("part"),
                        Tables.options("table.log.format=arrow"),
                        null))
                .newOverwrite(Options.EMPTY));
    log.append(1, 1);
    assertThat(log.byOffset()).containsOnlyKeys(22L);
  }

  @Test
  void anAppendReadsNoManifest() {
    SampleLog log =
        new SampleLog(
            directory, "bucket=2;bucket-key=id;write-only=true;manifest.cache.enabled=false");
    log.append(10, 2);
    List<String> opened = new CopyOnWriteArrayList<>();
    Storage observed =
        new ObservedStorage(
            (call, file) -> {
              if (call.equals("read") || call.equals("open")) {
                opened.add(file.name());
              }
            });
    Tables.write(Table.open(observed, log.table.location(), "t").orElseThrow(), log.rows(10, 2));
    assertThat(opened).isNotEmpty().noneMatch(name -> name.matches("manifest-(?!list).*"));
    assertThat(log.byOffset()).hasSize(20);
  }

  @Test
  void indexingFilesAnewBringsNoRows() {
    SampleLog log = new SampleLog(directory, "write-only=true");
    log.append(20, 1);
    Table indexed =
        log.table.alter(List.of(new SchemaChange.SetProperty("file-index.bitmap.columns", "id")));
    new IndexRewrite(indexed.store(), TaskRunner.SEQUENTIAL)
        .run(Set.of(log.files().get(0).bucket().partition()));

    assertThat(LogOverwrite.freshFiles(log.latest(), indexed.store().manifests())).isEmpty();
    assertThat(LogOverwrite.firstOffsetOf(log.latest(), indexed.store().manifests())).isEqualTo(20);
  }

  @Test
  void rowsThatGrowAsTheyAreRewrittenStillRoll() {
    SampleLog log =
        new SampleLog(directory, "write-only=true;log.segment.file-size=8mb;read.batch-size=4");
    Value wide = Value.ofBytes(new byte[1 << 20]);
    Tables.write(log.table, IntStream.range(0, 36).mapToObj(id -> Rows.of(id, 1, wide)).toList());
    assertThat(log.files()).hasSize(1);

    new Compactor(log.table.store(), TaskRunner.SEQUENTIAL)
        .compact(
            Strategy.FULL,
            Set.of(log.files().get(0).bucket()),
            new Options(
                Tables.options(
                    "compaction.force-rewrite-all-files=true;table.log.arrow.compression.type=none")));

    assertThat(log.files()).hasSize(2);
    assertThat(log.byOffset())
        .hasSize(36)
        .allSatisfy((offset, row) -> assertThat(SampleLog.id(row)).isEqualTo(offset));
  }

  @Test
  void aLogIsNotSorted() {
    Table table = new SampleLog(directory, "").table;
    assertThatThrownBy(
            () -> new SortOrder(SortOrder.Curve.ORDER, List.of("id")).columnsIn(table.store()))
        .isInstanceOf(MillraceException.class)
        .hasMessageContaining("sorting a log table");
  }

  private List<Path> sidecars() throws IOException {
    try (Stream<Path> files = Files.walk(directory)) {
      return files.filter(file -> file.toString().endsWith(".offsets")).toList();
    }
  }
}
