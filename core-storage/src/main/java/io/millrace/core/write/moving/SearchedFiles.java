package io.millrace.core.write.moving;

import io.millrace.core.format.deletion.DeletionVectors;
import io.millrace.core.metadata.BinaryRow;
import io.millrace.core.metadata.Bucket;
import io.millrace.core.metadata.ManifestEntry;
import io.millrace.core.options.CompactionOptions;
import io.millrace.core.options.MergeOptions;
import io.millrace.core.options.Options;
import io.millrace.core.scan.plan.BucketPlan;
import io.millrace.core.scan.plan.PlannedFile;
import io.millrace.core.scan.plan.Sections;
import io.millrace.core.scan.read.PreviousRecords;
import io.millrace.core.scan.read.ReadSpec;
import io.millrace.core.store.TableStore;
import io.millrace.core.value.Field;
import io.millrace.core.value.RowKind;
import io.millrace.core.value.predicate.Predicate;
import io.millrace.core.value.table.SystemFields;
import io.millrace.core.value.table.TableSchema;
import io.millrace.core.value.vector.LongVector;
import java.io.Serializable;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.stream.Stream;
import org.roaringbitmap.RoaringBitmap;

/**
 * Files that may hold some of a write's keys, by bucket.
 *
 * @param schemas theirs, and the write's
 */
record SearchedFiles(
    TableStore target, Map<Long, TableSchema> schemas, Map<Bucket, List<PlannedFile>> byBucket)
    implements Serializable {
  /** A search has a page of each key column open for each run. */
  private static final int RUNS_PER_SEARCH = 64;

  static SearchedFiles of(TableStore target, List<ManifestEntry> entries, DeletionVectors vectors) {
    Map<Long, TableSchema> schemas = new HashMap<>(Map.of(target.schema().id(), target.schema()));
    Map<Bucket, List<PlannedFile>> byBucket = new LinkedHashMap<>();
    for (ManifestEntry entry : entries) {
      schemas.computeIfAbsent(entry.file().schemaId(), target::fileSchema);
      List<PlannedFile> files =
          byBucket.computeIfAbsent(
              new Bucket(entry.bucket().partition(), entry.bucket().number(), -1),
              bucket -> new ArrayList<>());
      BucketPlan.alone(entry, target.paths(), vectors.find(entry.file()).orElse(null))
          .forEach(alone -> files.addAll(alone.files()));
    }
    return new SearchedFiles(target, schemas, byBucket);
  }

  List<PlannedFile> files() {
    return byBucket.values().stream().flatMap(List::stream).toList();
  }

  long bytes() {
    return files().stream().mapToLong(file -> file.meta().length()).sum();
  }

  /** Reads each key of any of these files or the write's once, whatever its records mean. */
  ReadSpec keys() {
    TableSchema schema = target.schema();
    Options anyRecord = schema.options().without(MergeOptions.ENGINE, MergeOptions.IGNORE_DELETE);
    return new ReadSpec(
        target.storage(),
        schema.withOptions(anyRecord),
        schemas,
        schema.keyFields(),
        Predicate.always(),
        true);
  }

  /**
   * Finds where these files have some keys. Only key columns and kinds are read.
   *
   * @param search gives the records of those keys in some of the files
   */
  Homes locate(KeyList keys, Places places, Function<List<PlannedFile>, PreviousRecords> search) {
    TableSchema schema = target.schema();
    List<List<PlannedFile>> runs =
        Sections.runs(
            BinaryRow.comparator(schema.keyFields()), files(), file -> file.meta().keys());
    Map<String, RoaringBitmap> rows = new HashMap<>();
    for (int from = 0; from < runs.size(); from += RUNS_PER_SEARCH) {
      rows.putAll(
          search
              .apply(runs.stream().skip(from).limit(RUNS_PER_SEARCH).flatMap(List::stream).toList())
              .rows());
    }
    List<Field> columns =
        Stream.concat(Stream.of(SystemFields.VALUE_KIND), schema.keyFields().stream()).toList();
    ReadSpec merged =
        new ReadSpec(target.storage(), schema, schemas, columns, Predicate.always(), true);
    Options options = schema.options();
    boolean retractionsWait =
        options.get(MergeOptions.ENGINE).folds()
            && CompactionOptions.retractionsActOnLaterWrites(options);
    boolean deletesRemoveRows = MergeOptions.deletesRemoveRows(options);
    Homes homes = new Homes(places, keys.size());
    byBucket.forEach(
        (bucket, files) -> {
          PreviousRecords found =
              new PreviousRecords(
                  files.stream().filter(file -> rows.containsKey(file.meta().name())).toList(),
                  rows);
          if (!found.isEmpty()) {
            int place = places.of(bucket);
            keys.match(
                found.open(merged, bucket),
                columns,
                (batch, indexes) -> {
                  LongVector kinds = (LongVector) batch.column(0);
                  for (int row = 0; row < indexes.length; row++) {
                    boolean retracts = RowKind.isRetraction(kinds.get(row));
                    boolean removes = deletesRemoveRows && kinds.get(row) == RowKind.DELETE.code();
                    homes.add(
                        indexes[row], place, !retracts, retractionsWait && retracts && !removes);
                  }
                });
          }
        });
    return homes;
  }
}
