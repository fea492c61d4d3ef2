package io.millrace.core.differential;

import io.millrace.core.api.Table;
import io.millrace.core.api.TableView;
import io.millrace.core.commit.Overwrite;
import io.millrace.core.commit.TableWrite;
import io.millrace.core.maintenance.Compactor;
import io.millrace.core.maintenance.Expiry;
import io.millrace.core.maintenance.Rescaler;
import io.millrace.core.maintenance.compact.Strategy;
import io.millrace.core.metadata.Bucket;
import io.millrace.core.metadata.ManifestEntry;
import io.millrace.core.options.Options;
import io.millrace.core.runtime.TaskRunner;
import io.millrace.core.testing.Tables;
import io.millrace.core.value.Field;
import io.millrace.core.value.predicate.Predicate;
import io.millrace.core.value.table.SchemaChange;
import io.millrace.core.value.table.TableDefinition;
import io.millrace.core.version.TableVersion;
import io.millrace.core.write.NewFiles;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.OptionalLong;
import java.util.Set;
import java.util.stream.Collectors;

/** Drives Millrace's engine. A record's kind is in the table's {@code rowkind.field}. */
final class MillraceDriver implements Driver {
  private final Path directory;

  MillraceDriver(Path directory) {
    this.directory = directory;
  }

  @Override
  public Path directory() {
    return directory;
  }

  @Override
  public void create(TableDefinition definition) {
    Tables.create(directory, definition.fields(), definition.partitionKeys(), definition.options());
  }

  @Override
  public void write(List<Field> fields, List<Event> events, boolean inPieces) {
    TableWrite write =
        open()
            .newWrite(inPieces ? new Options(Map.of("write-buffer-size", "8 kb")) : Options.EMPTY);
    write.commit(runTasks(write, events, inPieces), TaskRunner.SEQUENTIAL);
  }

  @Override
  public void overwrite(List<Field> fields, List<Event> events, boolean all) {
    TableWrite write = open().newOverwrite(Options.EMPTY);
    Overwrite overwrite = all ? Overwrite.ofAll() : Overwrite.ofWrittenPartitions();
    overwrite.commit(write, runTasks(write, events, false), TaskRunner.SEQUENTIAL);
  }

  @Override
  public void compact(boolean fully) {
    new Compactor(open().store(), TaskRunner.SEQUENTIAL)
        .compact(fully ? Strategy.FULL : Strategy.MINOR, buckets(), Options.EMPTY);
  }

  @Override
  public void expire(int kept) {
    String count = Integer.toString(kept);
    new Expiry(open().store())
        .run(
            Map.of("snapshot.num-retained.min", count, "snapshot.num-retained.max", count),
            OptionalLong.empty());
  }

  @Override
  public void alter(SchemaChange change) {
    open().alter(List.of(change));
  }

  @Override
  public List<List<Object>> read(List<Field> fields) {
    TableVersion version = open().version(Options.EMPTY);
    return Tables.read(version, version.schema().fields(), Predicate.always(), 1);
  }

  Table open() {
    return Tables.open(directory);
  }

  void rescale(int count) {
    new Rescaler(open().store(), TaskRunner.SEQUENTIAL)
        .rescale(buckets().stream().map(Bucket::partition).collect(Collectors.toSet()), count);
  }

  List<List<Object>> changelog(long snapshot) {
    Options range =
        new Options(
            Map.of(
                "incremental-between",
                (snapshot - 1) + "," + snapshot,
                "incremental-between-scan-mode",
                "changelog"));
    // Not through the view, which refuses these records where keys move.
    TableVersion logged = open().version(range);
    TableVersion version = logged.reading(logged.records(), true);
    return Tables.read(
        version, TableView.AUDIT_LOG.columns(version.schema()), Predicate.always(), 2);
  }

  /** Whether a snapshot has no file below this level. */
  boolean hasReached(int level, long snapshot) {
    Options version = new Options(Map.of("scan.snapshot-id", Long.toString(snapshot)));
    return open().version(version).files().stream()
        .allMatch(entry -> entry.file().level() >= level);
  }

  private Set<Bucket> buckets() {
    return open().newestVersion().files().stream()
        .map(ManifestEntry::bucket)
        .collect(Collectors.toSet());
  }

  private static NewFiles runTasks(TableWrite write, List<Event> events, boolean inPieces) {
    List<List<Object>> rows = Event.rows(events);
    int half = inPieces ? rows.size() / 2 : 0;
    int batchRows = 1 + rows.size() / 5;
    return NewFiles.concat(
        List.of(
            Tables.runTask(write, 0, rows.subList(0, half), batchRows),
            Tables.runTask(write, 1, rows.subList(half, rows.size()), batchRows)));
  }
}
