package io.millrace.core.commit;

import io.millrace.core.format.deletion.DeletionVectors;
import io.millrace.core.metadata.DataFile;
import io.millrace.core.metadata.ManifestEntry;
import io.millrace.core.options.MergeOptions;
import io.millrace.core.options.Options;
import io.millrace.core.scan.plan.Section;
import io.millrace.core.scan.plan.Sections;
import io.millrace.core.scan.plan.Split;
import io.millrace.core.scan.read.KeyJoin;
import io.millrace.core.scan.read.ReadSpec;
import io.millrace.core.store.TableStore;
import io.millrace.core.value.Field;
import io.millrace.core.value.table.TableSchema;
import io.millrace.core.value.vector.BatchReader;
import io.millrace.core.write.Rewrite;
import java.io.Serializable;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/**
 * Some files of one partition, with all that a task needs to read them in key order.
 *
 * @param schemas those that the files were written with, by id
 */
record StoredFiles(
    TableStore target,
    Map<Long, TableSchema> schemas,
    List<ManifestEntry> entries,
    DeletionVectors vectors)
    implements Serializable {
  static StoredFiles of(TableStore target, List<ManifestEntry> entries, DeletionVectors vectors) {

    List<DataFile> files = entries.stream().map(ManifestEntry::file).toList();
    return new StoredFiles(
        target,
        DataFile.schemasOf(files.stream(), target::fileSchema),
        entries,
        vectors.restrictTo(files));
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
        open(target.schema(), columns, false), columns, target.schema().keyFields());
  }

  /** Each key that any record has, once, followed by {@code others} of one of its records. */
  KeyJoin.Side keys(Field... others) {
    TableSchema schema = target.schema();
    List<Field> columns = Stream.concat(schema.keyFields().stream(), Stream.of(others)).toList();
    // The one engine that merges any records without an error, and reads no value to do so.
    Options choosing = schema.options().with(Map.of(MergeOptions.ENGINE.key(), "deduplicate"));
    return new KeyJoin.Side(
        open(schema.withOptions(choosing), columns, true), columns, schema.keyFields());
  }

  /** Every record of the one file, retractions included. */
  BatchReader records(List<Field> columns) {
    return open(target.schema(), columns, true);
  }

  private BatchReader open(TableSchema schema, List<Field> columns, boolean withRetractions) {
    Map<String, ManifestEntry> byName = new HashMap<>();
    entries.forEach(entry -> byName.put(entry.file().name(), entry));
    List<Section> sections =
        Sections.of(schema.keyFields(), entries.stream().map(ManifestEntry::file).toList()).stream()
            .map(
                files ->
                    Section.whole(
                        entries.get(0).bucket(),
                        files.stream()
                            .map(DataFile::name)
                            .map(byName::get)
                            .map(
                                each ->
                                    Rewrite.planned(target, each.bucket(), each.file(), vectors))
                            .toList()))
            .toList();
    return ReadSpec.ofAll(target.withSchema(schema), schemas, columns, withRetractions)
        .openOrdered(new Split(sections));
  }
}
