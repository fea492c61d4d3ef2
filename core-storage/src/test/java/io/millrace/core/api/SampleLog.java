package io.millrace.core.api;

import static org.assertj.core.api.Assertions.assertThat;

import io.millrace.core.log.LogRetention;
import io.millrace.core.log.OffsetRuns;
import io.millrace.core.metadata.ManifestEntry;
import io.millrace.core.metadata.Snapshot;
import io.millrace.core.metadata.SnapshotJson;
import io.millrace.core.testing.RowStatement;
import io.millrace.core.testing.Rows;
import io.millrace.core.testing.Tables;
import io.millrace.core.value.AtomicType;
import io.millrace.core.value.Field;
import io.millrace.core.value.Location;
import io.millrace.core.value.Value;
import io.millrace.core.value.predicate.Predicate;
import io.millrace.core.value.table.MetadataFields;
import io.millrace.core.version.TableVersion;
import java.nio.file.Path;
import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.time.ZoneOffset;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.function.LongPredicate;
import java.util.stream.IntStream;

/** A log table whose rows have unique ids, and whose time a test can move on. */
final class SampleLog {
  static final List<Field> FIELDS =
      List.of(
          new Field(0, "id", AtomicType.BIGINT),
          new Field(1, "part", AtomicType.INT),
          new Field(2, "text", AtomicType.STRING));

  final Table table;
  private final Random random = new Random(1);
  private long nextId;

  SampleLog(Path directory, String options) {
    table =
        Tables.create(
            directory,
            FIELDS,
            List.of("part"),
            Tables.options("table.log.format=arrow;" + options));
  }

  static long id(List<Object> row) {
    return ((Value) row.get(0)).asLong();
  }

  List<Object> row(int partition) {
    return Rows.of(nextId++, partition, Long.toHexString(random.nextLong()));
  }

  List<List<Object>> rows(int count, int partitions) {
    return IntStream.range(0, count).mapToObj(i -> row(random.nextInt(partitions))).toList();
  }

  Snapshot append(int count, int partitions) {
    return Tables.write(Table.of(table.store().reopened()), rows(count, partitions)).orElseThrow();
  }

  void delete(LongPredicate ids) {
    new RowStatement(
            Table.of(table.store().reopened()), row -> ids.test(id(row)) ? null : row, List.of())
        .commit();
  }

  Snapshot latest() {
    return table.store().commitLog().latest().orElseThrow();
  }

  List<ManifestEntry> files() {
    return table.newestVersion().files();
  }

  /** No commit is older than the one before it, so all that follow have this time. */
  void setTime(long millis) {
    Snapshot old = latest();
    Snapshot.Commit commit = old.commit();
    table
        .store()
        .storage()
        .overwrite(
            table.store().snapshots().file(old.id()),
            SnapshotJson.write(
                new Snapshot(
                    old.id(),
                    old.uuid(),
                    old.schemaId(),
                    old.manifests(),
                    new Snapshot.Commit(
                        commit.user(),
                        commit.identifier(),
                        commit.kind(),
                        millis,
                        commit.operation(),
                        commit.writerVersion()),
                    old.counts(),
                    old.inherited(),
                    old.properties())));
  }

  /** Goes to the start of a day that is ahead of the real clock. */
  void stopClock() {
    long day = Duration.ofDays(1).toMillis();
    setTime((time() / day + 2) * day);
  }

  long time() {
    return latest().commit().timeMillis();
  }

  LogRetention retentionAt(long millis) {
    return new LogRetention(
        table.store(), Clock.fixed(Instant.ofEpochMilli(millis), ZoneOffset.UTC));
  }

  /** The live rows by their offsets, each of which must be taken once. */
  SortedMap<Long, List<Object>> byOffset() {
    TableVersion version = table.newestVersion();
    Map<String, OffsetRuns> runs = new HashMap<>();
    for (ManifestEntry entry : version.files()) {
      runs.put(
          entry.file().name(),
          OffsetRuns.of(
              table.store().storage(),
              version.paths().dataFile(entry.bucket(), entry.file()),
              entry.file()));
    }
    List<Field> columns = new ArrayList<>(FIELDS);
    columns.addAll(List.of(MetadataFields.FILE_PATH, MetadataFields.ROW_INDEX));
    List<List<Object>> all = Tables.read(version, columns, Predicate.always(), 1);
    SortedMap<Long, List<Object>> rows = new TreeMap<>();
    for (List<Object> row : all) {
      String file = new Location(((Value) row.get(3)).toText(AtomicType.STRING)).name();
      rows.put(runs.get(file).offsetAt((int) ((Value) row.get(4)).asLong()), row.subList(0, 3));
    }
    assertThat(rows.size()).as("distinct offsets").isEqualTo(all.size());
    return rows;
  }
}
