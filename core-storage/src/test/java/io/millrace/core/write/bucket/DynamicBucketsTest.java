package io.millrace.core.write.bucket;

import static org.assertj.core.api.Assertions.assertThat;

import io.millrace.core.api.Table;
import io.millrace.core.commit.TableWrite;
import io.millrace.core.metadata.BinaryRow;
import io.millrace.core.metadata.IndexEntry;
import io.millrace.core.metadata.ManifestEntry;
import io.millrace.core.options.Options;
import io.millrace.core.runtime.TaskRunner;
import io.millrace.core.scan.plan.Sections;
import io.millrace.core.testing.CostlyFile;
import io.millrace.core.testing.InMemory;
import io.millrace.core.testing.ObservedStorage;
import io.millrace.core.testing.PaimonTable;
import io.millrace.core.testing.Rows;
import io.millrace.core.testing.Tables;
import io.millrace.core.value.Packed;
import io.millrace.core.write.NewFiles;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Placement with limits so low that a small write is shared among tasks and passes. */
class DynamicBucketsTest {
  private static final TaskLimits LOW = new TaskLimits(300, 1 << 20);

  @TempDir(factory = InMemory.class)
  Path directory;

  private final List<String> jobs = new ArrayList<>();
  private final TaskRunner remote =
      new TaskRunner() {
        @Override
        public <T> List<T> run(String description, List<? extends Task<T>> tasks) {
          tasks.forEach(task -> jobs.add(description));
          return tasks.stream()
              .map(task -> new Packed<T>(new Packed<Task<T>>(task).unpack().call()).unpack())
              .toList();
        }
      };

  @ParameterizedTest
  @ValueSource(
      strings = {
        "dynamic-bucket.target-row-num=200",
        "dynamic-bucket.target-row-num=100;dynamic-bucket.max-buckets=2",
        "dynamic-bucket.initial-buckets=7"
      })
  void tasksShareALargePartition(String options) throws Exception {
    Table table = create("changelog-producer=input;" + options);
    Tables.write(table, DynamicTableTest.rows(0, 500, -1));
    Random random = new Random(options.length());
    List<List<Object>> rows =
        IntStream.range(0, 1500).mapToObj(i -> Rows.of(0, random.nextInt(1200), i)).toList();

    Placement placement = stage(table, rows, 3).placeAmong(Placed.indexes(table));

    assertThat(jobs.stream().filter(job -> job.startsWith("Move"))).hasSizeGreaterThan(4);
    Placed.assertIndexed(table, after(table, placement), placement.files().all());
    ManifestEntry.filesByBucket(placement.files().data())
        .values()
        .forEach(
            files ->
                assertThat(Sections.of(table.schema().keyFields(), files)).hasSameSizeAs(files));
    Map<Object, List<Object>> history = valuesByKey(rows);
    assertThat(valuesByKey(records(table, placement.files().changelog()))).isEqualTo(history);
    history.replaceAll((key, values) -> values.subList(values.size() - 1, values.size()));
    assertThat(valuesByKey(records(table, placement.files().data()))).isEqualTo(history);
  }

  @Test
  void dealsOutToMoreBucketsThanItKeepsFilesOpenFor() throws Exception {
    Table table = create("dynamic-bucket.target-row-num=5000");
    Tables.write(table, DynamicTableTest.rows(0, 100_000, 1));

    assertThat(Placed.liveFiles(table)).hasSize(20);
    Placed.assertIndexed(table);
    Tables.assertSameRows("rows", Tables.read(table), DynamicTableTest.rows(0, 100_000, 1));
  }

  @Test
  void keepsItsFilesWhileOthersAddOtherKeys() throws Exception {
    Table table = create("dynamic-bucket.target-row-num=100");
    Tables.write(table, DynamicTableTest.rows(0, 150, 1));
    DynamicBuckets buckets = stage(table, DynamicTableTest.rows(100, 600, 2), 2);
    Placement first = buckets.placeAmong(Placed.indexes(table));
    jobs.clear();

    assertThat(buckets.placeAmong(Placed.indexes(table))).isEqualTo(first);
    assertThat(jobs).isEmpty();

    Tables.write(table, DynamicTableTest.rows(1000, 1010, 3));
    Placement second = buckets.placeAmong(Placed.indexes(table));
    assertThat(second.files()).isEqualTo(first.files());
    Placed.assertIndexed(table, after(table, second), second.files().all());
    Placed.assertIndexed(table, after(table, second), Placed.liveFiles(table));

    Placement overwritten = buckets.placeAmong(List.of());
    assertThat(overwritten.files()).isEqualTo(first.files());
    Placed.assertIndexed(table, overwritten.indexes(), overwritten.files().all());

    Tables.write(table, DynamicTableTest.rows(500, 600, 4));
    Placement third = buckets.placeAmong(Placed.indexes(table));
    assertThat(third.files()).isNotEqualTo(first.files());
    Placed.assertIndexed(table, after(table, third), third.files().all());
  }

  @Test
  void readsAnIndexOnACostlyStoreInFewRequests() throws Exception {
    Table table = create("dynamic-bucket.target-row-num=5000");
    CostlyFile.Counts counts = new CostlyFile.Counts();
    HashFiles files =
        new HashFiles(table.store().withStorage(new ObservedStorage((call, file) -> {}, counts)));
    int count = 2_200_000;
    Map<Integer, int[]> many = Map.of(3, IntStream.range(0, count).toArray());
    IndexEntry first = files.extend(BinaryRow.EMPTY, Map.of(), many).get(0);

    List<IndexEntry> second =
        files.extend(BinaryRow.EMPTY, Map.of(3, first), Map.of(3, new int[] {-1}));
    KeyHashes wanted = new KeyHashes(0);
    IntStream.of(0, 20_000, count - 1, -1, count).forEach(hash -> wanted.add(hash, KeyHashes.NONE));
    files.lookUp(wanted, second);

    assertThat(IntStream.of(0, 20_000, count - 1, -1, count).map(wanted::bucketOf))
        .containsExactly(3, 3, 3, 3, KeyHashes.NONE);
    assertThat(counts.requests).hasValue(4);
  }

  private Table create(String options) throws Exception {
    return PaimonTable.create(directory, "primary-key=p,k;write-only=true;" + options).inMillrace();
  }

  private DynamicBuckets stage(Table table, List<List<Object>> rows, int tasks) {
    TableWrite write = table.newWrite(Options.EMPTY);
    int share = rows.size() / tasks;
    List<NewFiles> files =
        IntStream.range(0, tasks)
            .mapToObj(i -> Tables.runTask(write, i, rows.subList(i * share, (i + 1) * share), 64))
            .toList();
    return new DynamicBuckets(
        Placed.target(table), NewFiles.concat(files), 1 << 30, remote, written -> {}, LOW);
  }

  private static List<IndexEntry> after(Table table, Placement placement) {
    Map<Integer, IndexEntry> indexes = new HashMap<>();
    Placed.indexes(table).forEach(index -> indexes.put(index.bucket(), index));
    placement.indexes().forEach(index -> indexes.put(index.bucket(), index));
    return List.copyOf(indexes.values());
  }

  private static List<List<Object>> records(Table table, List<ManifestEntry> files) {
    return files.stream().flatMap(file -> Placed.records(table, file).stream()).toList();
  }

  private static Map<Object, List<Object>> valuesByKey(List<List<Object>> rows) {
    Map<Object, List<Object>> values = new HashMap<>();
    rows.forEach(row -> values.computeIfAbsent(row.get(1), k -> new ArrayList<>()).add(row.get(2)));
    return values;
  }
}
