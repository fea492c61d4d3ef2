package io.millrace.benchmarks.planning;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.millrace.core.api.Table;
import io.millrace.core.io.ResolvingStorage;
import io.millrace.core.metadata.BinaryRow;
import io.millrace.core.metadata.Bucket;
import io.millrace.core.metadata.DataFile;
import io.millrace.core.metadata.ManifestEntry;
import io.millrace.core.metadata.ManifestFile;
import io.millrace.core.metadata.ManifestStore;
import io.millrace.core.metadata.RowStats;
import io.millrace.core.metadata.Snapshot;
import io.millrace.core.value.AtomicType;
import io.millrace.core.value.ColumnStats;
import io.millrace.core.value.Field;
import io.millrace.core.value.Location;
import io.millrace.core.value.Value;
import io.millrace.core.value.table.TableDefinition;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.SplittableRandom;
import java.util.UUID;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/**
 * Writes manifests as a long-lived table has them: large merged ones in the order of the days, and
 * then small ones from recent commits, each of which replaced the level-0 files of one day.
 */
final class EventsWriter {
  private static final int DAYS_PER_WRITE = 200;
  private static final int RECENT_COMMITS = 20;
  private static final int TOP_LEVEL = 5;
  private static final long TOP_LEVEL_ROWS = 3_000_000;
  private static final long LEVEL_ZERO_ROWS = 100_000;
  private static final long BYTES_PER_ROW = 40;
  private static final long FIRST_MILLIS = 1_700_000_000_000L;
  private static final List<Field> COLUMNS =
      List.of(
          new Field(0, Events.PARTITION_COLUMN, AtomicType.INT),
          new Field(1, "id", AtomicType.BIGINT),
          new Field(2, "user_id", AtomicType.BIGINT),
          new Field(3, "amount", AtomicType.BIGINT),
          new Field(4, "quantity", AtomicType.INT),
          new Field(5, "kind", AtomicType.STRING),
          new Field(6, "country", AtomicType.STRING),
          new Field(7, "url", AtomicType.STRING));

  private final Events events;
  private final Table table;
  private final ManifestStore store;
  private final List<Field> keyFields;

  EventsWriter(Events events, Path warehouse) {
    Location location = location(warehouse);
    Map<String, String> options =
        Map.of("primary-key", "day,id", "bucket", Integer.toString(Events.BUCKETS));
    TableDefinition definition =
        new TableDefinition(COLUMNS, List.of(Events.PARTITION_COLUMN), options, null);
    this.events = events;
    this.table =
        Table.create(ResolvingStorage.DEFAULT, location, Events.TABLE, definition).orElseThrow();
    this.store = new ManifestStore(table.store().storage(), location, table.schema());
    this.keyFields = table.schema().keyFields();
  }

  static Location location(Path warehouse) {
    return Location.of(warehouse.resolve(Events.DATABASE + ".db").resolve(Events.TABLE));
  }

  void write() {
    int days = events.partitions();
    List<ManifestFile> base =
        IntStream.rangeClosed(0, (days - 1) / DAYS_PER_WRITE)
            .parallel()
            .mapToObj(i -> merged(i * DAYS_PER_WRITE, Math.min(days, (i + 1) * DAYS_PER_WRITE)))
            .flatMap(List::stream)
            .collect(Collectors.toCollection(ArrayList::new));
    IntStream.range(1, RECENT_COMMITS)
        .map(i -> i * days / RECENT_COMMITS)
        .filter(day -> day != events.chosenDay())
        .distinct()
        .forEach(day -> base.addAll(replacement(day)));
    List<ManifestFile> delta = replacement(events.chosenDay());

    long rowsPerBucket =
        Events.TOP_LEVEL_FILES * TOP_LEVEL_ROWS + Events.LEVEL_ZERO_FILES * LEVEL_ZERO_ROWS;
    table
        .store()
        .commitLog()
        .publish(
            new Snapshot(
                1,
                null,
                table.schema().id(),
                new Snapshot.Manifests(store.writeList(base), store.writeList(delta), null, null),
                new Snapshot.Commit("bench", 1, Snapshot.Kind.COMPACT, FIRST_MILLIS, null, null),
                new Snapshot.Counts(rowsPerBucket * Events.BUCKETS * days, 0L, null),
                Snapshot.Inherited.NONE,
                Map.of()));
  }

  private List<ManifestFile> merged(int fromDay, int toDay) {
    List<ManifestEntry> entries = new ArrayList<>();
    for (int day = fromDay; day < toDay; day++) {
      entries.addAll(files(day, 0, Events.TOP_LEVEL_FILES + Events.LEVEL_ZERO_FILES));
    }
    return store.write(entries);
  }

  private List<ManifestFile> replacement(int day) {
    int end = Events.TOP_LEVEL_FILES + Events.LEVEL_ZERO_FILES;
    List<ManifestEntry> entries = new ArrayList<>();
    files(day, Events.TOP_LEVEL_FILES, end)
        .forEach(old -> entries.add(ManifestEntry.delete(old.bucket(), old.file())));
    entries.addAll(files(day, end, end + Events.LEVEL_ZERO_FILES));
    return store.write(entries);
  }

  /** The files with these numbers in each bucket of a day. */
  private List<ManifestEntry> files(int day, int from, int to) {
    BinaryRow partition =
        BinaryRow.of(table.schema().partitionFields(), List.of(Value.ofLong(day)));
    List<ManifestEntry> entries = new ArrayList<>();
    for (int number = 0; number < Events.BUCKETS; number++) {
      Bucket bucket = new Bucket(partition, number, Events.BUCKETS);
      for (int file = from; file < to; file++) {
        entries.add(ManifestEntry.add(bucket, file(day, number, file)));
      }
    }
    return entries;
  }

  /** The first files of a bucket form its top level. Each later one overlaps them all. */
  private DataFile file(int day, int bucket, int number) {
    SplittableRandom random =
        new SplittableRandom(((long) day << 32) | ((long) bucket << 16) | number);
    boolean isTop = number < Events.TOP_LEVEL_FILES;
    long span = TOP_LEVEL_ROWS * Events.BUCKETS;
    Value first = Value.ofLong((isTop ? number * span : 0) + random.nextInt(1000));
    Value last =
        Value.ofLong(
            (isTop ? number + 1 : Events.TOP_LEVEL_FILES) * span - 1 - random.nextInt(1000));
    long rows = isTop ? TOP_LEVEL_ROWS : LEVEL_ZERO_ROWS;
    ColumnStats ids = new ColumnStats(first, last, 0L);
    List<ColumnStats> stats =
        List.of(
            ColumnStats.ofConstant(Value.ofLong(day), 1),
            ids,
            numbers(random, 100_000_000),
            numbers(random, 1_000_000),
            numbers(random, 100),
            texts("add", "view"),
            texts("AD", "ZW"),
            texts("/a/" + random.nextInt(100_000), "/z/" + random.nextInt(100_000)));
    return new DataFile(
        "data-" + new UUID(random.nextLong(), random.nextLong()) + "-0.parquet",
        rows * BYTES_PER_ROW + random.nextInt(100_000),
        rows,
        new DataFile.Keys(
            BinaryRow.of(keyFields, List.of(first)),
            BinaryRow.of(keyFields, List.of(last)),
            RowStats.of(keyFields, List.of(ids)),
            number * TOP_LEVEL_ROWS,
            number * TOP_LEVEL_ROWS + rows - 1),
        new DataFile.ValueStats(RowStats.of(COLUMNS, stats), null),
        table.schema().id(),
        isTop ? TOP_LEVEL : 0,
        FIRST_MILLIS + Duration.ofDays(day).toMillis() + random.nextInt(86_400_000),
        0L,
        isTop ? DataFile.Source.COMPACT : DataFile.Source.APPEND,
        DataFile.Rare.NONE);
  }

  private static ColumnStats numbers(SplittableRandom random, int range) {
    return new ColumnStats(
        Value.ofLong(random.nextInt(range / 100)),
        Value.ofLong((long) range - random.nextInt(range / 100)),
        (long) random.nextInt(1000));
  }

  private static ColumnStats texts(String min, String max) {
    return new ColumnStats(
        Value.ofBytes(min.getBytes(UTF_8)), Value.ofBytes(max.getBytes(UTF_8)), 0L);
  }
}
