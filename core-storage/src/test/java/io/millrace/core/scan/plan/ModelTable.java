package io.millrace.core.scan.plan;

import static org.assertj.core.api.Assertions.assertThat;

import io.millrace.core.io.LocalStorage;
import io.millrace.core.io.Storage;
import io.millrace.core.metadata.BinaryRow;
import io.millrace.core.metadata.Bucket;
import io.millrace.core.metadata.BucketFunction;
import io.millrace.core.metadata.DataFile;
import io.millrace.core.metadata.ManifestEntry;
import io.millrace.core.metadata.ManifestFile;
import io.millrace.core.metadata.ManifestStore;
import io.millrace.core.metadata.Snapshot;
import io.millrace.core.runtime.TaskRunner;
import io.millrace.core.store.Hooks;
import io.millrace.core.store.TableStore;
import io.millrace.core.testing.Rows;
import io.millrace.core.testing.SampleMetadata;
import io.millrace.core.value.Field;
import io.millrace.core.value.Location;
import io.millrace.core.value.predicate.Predicate;
import io.millrace.core.value.table.TableSchema;
import io.millrace.core.value.vector.Batch;
import io.millrace.core.value.vector.FlatVector;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.TreeMap;
import java.util.UUID;
import java.util.stream.Stream;

/** A table with real manifests, whose data files exist only as lists of rows. */
final class ModelTable {
  private final Storage storage = new LocalStorage(false);
  private final Location root;

  private final Map<String, List<List<Object>>> contents = new HashMap<>();
  private final List<ManifestFile> manifests = new ArrayList<>();
  private TableSchema schema;
  private long rowCount;

  ModelTable(Path directory, TableSchema schema) {
    this.root = Location.of(directory).child(UUID.randomUUID().toString());
    this.schema = schema;
    storeSchema();
  }

  void alter(Field... fields) {
    schema =
        new TableSchema(
            schema.id() + 1,
            List.of(fields),
            schema.highestFieldId(),
            schema.partitionKeys(),
            schema.primaryKeys(),
            schema.options(),
            null,
            0);
    storeSchema();
  }

  /** Commits one file, of 1000 bytes for each row, to each bucket that the rows belong to. */
  List<ManifestEntry> write(int totalBuckets, List<List<Object>> rows) {
    Map<Bucket, Map<Object, List<Object>>> buckets = new LinkedHashMap<>();
    for (List<Object> row : rows) {
      Bucket bucket =
          new Bucket(
              project(schema.partitionFields(), row), bucket(row, totalBuckets), totalBuckets);
      buckets.computeIfAbsent(bucket, unused -> new LinkedHashMap<>()).put(identity(row), row);
    }
    List<ManifestEntry> entries = new ArrayList<>();
    buckets.forEach(
        (bucket, latest) -> {
          List<List<Object>> sorted = latest.values().stream().sorted(rowOrder()).toList();
          DataFile file =
              SampleMetadata.file(schema, sorted, contents.size(), 1000L * sorted.size());
          contents.put(file.name(), sorted);
          entries.add(ManifestEntry.add(bucket, file));
        });
    commit(entries);
    return entries;
  }

  void commit(List<ManifestEntry> entries) {
    manifests.addAll(store().write(entries));
    for (ManifestEntry entry : entries) {
      rowCount += entry.file().rowCount() * (entry.kind() == ManifestEntry.Kind.ADD ? 1 : -1);
    }
  }

  TableStore table() {
    return TableStore.of(storage, root, "t", schema, new Hooks(List.of()));
  }

  ManifestStore store() {
    return table().manifests();
  }

  List<ManifestFile> manifests() {
    return manifests;
  }

  Snapshot snapshot() {
    int half = manifests.size() / 2;
    return SampleMetadata.snapshot(
        store().writeList(manifests.subList(0, half)),
        store().writeList(manifests.subList(half, manifests.size())),
        rowCount);
  }

  ScanPlanner planner() {
    return new ScanPlanner(table());
  }

  /** Plans in shares of as few as one entry. */
  ScanPlan planDistributed(
      Snapshot snapshot, Predicate filter, int parallelism, TaskRunner runner) {

    return new DistributedPlanner(planner(), 1).plan(snapshot, filter, parallelism, runner);
  }

  ScanPlan plan(Predicate filter, int parallelism) {
    return planner().plan(snapshot(), filter, parallelism);
  }

  /** What tasks would return for a plan, before any filter. */
  List<List<Object>> read(ScanPlan plan) {
    return plan.splits().stream()
        .flatMap(split -> split.sections().stream())
        .flatMap(this::read)
        .toList();
  }

  /** Equal for the versions of one row; in an append table, for none. */
  Object identity(List<Object> row) {
    return schema.hasPrimaryKey()
        ? project(schema.fields(schema.primaryKeys()), row)
        : new Object();
  }

  private Stream<List<Object>> read(Section section) {
    if (section.files().size() == 1) {
      PlannedFile file = section.files().get(0);
      assertThat(file.mayMatch()).isTrue();
      assertThat(Stream.of(section.from(), section.to()))
          .allMatch(cut -> cut == null || cut.file().equals(file));
      return rows(file)
          .subList(
              section.from() == null ? 0 : section.from().row(),
              section.to() == null ? rows(file).size() : section.to().row())
          .stream();
    }
    Map<List<Object>, List<Object>> newest = new TreeMap<>(rowOrder());
    section.files().stream()
        .sorted(Comparator.comparingLong(file -> file.meta().keys().minSequence()))
        .forEach(file -> rows(file).forEach(row -> newest.put(row, file.mayMatch() ? row : null)));
    return newest.values().stream()
        .filter(Objects::nonNull)
        .filter(
            row -> section.from() == null || rowOrder().compare(row, rowAt(section.from())) >= 0)
        .filter(row -> section.to() == null || rowOrder().compare(row, rowAt(section.to())) < 0);
  }

  private List<Object> rowAt(Section.Cut cut) {
    return rows(cut.file()).get(cut.row());
  }

  private List<List<Object>> rows(PlannedFile file) {
    return contents.get(file.meta().name());
  }

  private Comparator<List<Object>> rowOrder() {
    List<Field> key = schema.keyFields();
    return Comparator.comparing(row -> project(key, row), BinaryRow.comparator(key));
  }

  private BinaryRow project(List<Field> columns, List<Object> row) {
    return SampleMetadata.project(columns, schema.fields(), row);
  }

  private int bucket(List<Object> row, int total) {
    int[] bucket = {0};
    if (total > 0) {
      List<Field> key = schema.bucketKeyFields();
      Batch batch = Rows.toBatch(key, List.of(new ArrayList<>(project(key, row).values(key))));
      BucketFunction.of(schema)
          .assign(batch.columns().toArray(FlatVector[]::new), 1, total, bucket);
    }
    return bucket[0];
  }

  private void storeSchema() {
    assertThat(table().commitLog().publish(schema)).isTrue();
  }
}
