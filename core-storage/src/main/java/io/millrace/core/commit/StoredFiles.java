package io.millrace.core.commit;

import io.millrace.core.format.deletion.DeletionVectors;
import io.millrace.core.metadata.DataFile;
import io.millrace.core.metadata.ManifestEntry;
import io.millrace.core.options.MergeOptions;
import io.millrace.core.options.Options;
import io.millrace.core.scan.plan.Sections;
import io.millrace.core.scan.read.KeyJoin;
import io.millrace.core.scan.read.RewriteInput;
import io.millrace.core.scan.read.SelectedRows;
import io.millrace.core.store.TableStore;
import io.millrace.core.value.Field;
import io.millrace.core.value.predicate.BatchFilter;
import io.millrace.core.value.predicate.Predicate;
import io.millrace.core.value.table.TableSchema;
import io.millrace.core.value.vector.Batch;
import io.millrace.core.value.vector.BatchReader;
import io.millrace.core.value.vector.Vector;
import java.io.Serializable;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;

/** Some files of one partition, with all that a task needs to read them in key order. */
record StoredFiles(TableStore target, List<ManifestEntry> entries, DeletionVectors vectors)
    implements Serializable {
  static StoredFiles of(TableStore target, List<ManifestEntry> entries, DeletionVectors vectors) {

    List<DataFile> files = entries.stream().map(ManifestEntry::file).toList();
    // The table takes the schemas that it has read along to the task.
    files.forEach(file -> target.fileSchema(file.schemaId()));
    return new StoredFiles(target, entries, vectors.restrictTo(files));
  }

  /** Files that a statement has just written. */
  static StoredFiles staged(TableStore target, List<ManifestEntry> entries) {
    return of(target, entries, DeletionVectors.NONE);
  }

  long bytes() {
    return entries.stream().mapToLong(entry -> entry.file().length()).sum();
  }

  /** The merged rows. */
  KeyJoin.Side rows(List<Field> columns) {
    return new KeyJoin.Side(
        open(target, columns, Predicate.always(), false), columns, target.schema().keyFields());
  }

  /** Each key that any record has, once, followed by {@code others} of one of its records. */
  KeyJoin.Side keys(Field... others) {
    TableSchema schema = target.schema();
    List<Field> columns = Stream.concat(schema.keyFields().stream(), Stream.of(others)).toList();
    // The one engine that merges any records without an error, and reads no value to do so.
    Options choosing = schema.options().with(Map.of(MergeOptions.ENGINE.key(), "deduplicate"));
    return new KeyJoin.Side(
        open(target.withOptions(choosing), columns, Predicate.always(), true),
        columns,
        schema.keyFields());
  }

  /** Each key's record, retractions included. */
  BatchReader records(List<Field> columns) {
    return open(target, columns, Predicate.always(), true);
  }

  /** How many records of the one file match. It may stop once it has counted {@code enough}. */
  long countRecords(Predicate filter, long enough) {
    long count = 0;
    try (BatchReader records = matching(filter, true)) {
      for (Optional<Batch> batch = records.next(); batch.isPresent(); batch = records.next()) {
        count += batch.get().rowCount();
        if (count >= enough) {
          break;
        }
      }
    }
    return count;
  }

  /** The keys of the merged rows that match. */
  KeyJoin.Side keysWhere(Predicate filter) {
    return new KeyJoin.Side(
        matching(filter, false), columnsFor(filter), target.schema().keyFields());
  }

  private BatchReader matching(Predicate filter, boolean withRetractions) {
    List<Field> columns = columnsFor(filter);
    Predicate rest = inPartition(filter);
    BatchFilter test = new BatchFilter(rest, columns);
    return new SelectedRows(
        open(target, columns, rest, withRetractions),
        columns.size(),
        (batch, kept) ->
            test.select(batch.columns().toArray(Vector[]::new), batch.rowCount(), kept));
  }

  private List<Field> columnsFor(Predicate filter) {
    return Stream.concat(
            target.schema().keyFields().stream(), inPartition(filter).columns().stream())
        .distinct()
        .toList();
  }

  private Predicate inPartition(Predicate filter) {
    return new PartitionChoice.Matching(filter)
        .within(target.schema().partitionFields(), entries.get(0).bucket().partition());
  }

  private BatchReader open(
      TableStore table, List<Field> columns, Predicate filter, boolean withRetractions) {
    RewriteInput input = new RewriteInput(table, Sections.merging(target, entries, vectors));
    return input.spec(columns, filter, withRetractions).openOrdered(input.sections());
  }
}
