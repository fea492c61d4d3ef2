package io.millrace.core.scan.read;

import io.millrace.core.io.Storage;
import io.millrace.core.options.ReadOptions;
import io.millrace.core.scan.plan.Section;
import io.millrace.core.scan.plan.Split;
import io.millrace.core.store.TableStore;
import io.millrace.core.value.Field;
import io.millrace.core.value.predicate.Predicate;
import io.millrace.core.value.table.MetadataFields;
import io.millrace.core.value.table.TableSchema;
import io.millrace.core.value.vector.BatchReader;
import java.io.Serializable;
import java.util.List;
import java.util.Map;

/**
 * All that a task needs, beside its split, to read a table.
 *
 * <pre>{@code
 * try (BatchReader reader = spec.open(split, new ReadMetrics())) {
 *   Optional<Batch> batch = reader.next();
 * }
 * }</pre>
 *
 * @param schema the version of the table whose columns are read, with the options in force
 * @param fileSchemas the schemas that the split's files were written with
 * @param columns fields of {@code schema}, whose structs may be pruned, {@link SystemFields} or
 *     {@link MetadataFields}
 * @param filter saves work only: rows that do not match may still be returned
 * @param withRetractions whether a key whose records merge to a retraction yields that record
 */
public record ReadSpec(
    Storage storage,
    TableSchema schema,
    Map<Long, TableSchema> fileSchemas,
    List<Field> columns,
    Predicate filter,
    boolean withRetractions)
    implements Serializable {

  public ReadSpec {
    fileSchemas = Map.copyOf(fileSchemas);
    columns = List.copyOf(columns);
  }

  /** Reads the table's rows, in no particular order. */
  public BatchReader open(Split split, ReadMetrics metrics) {
    FileOpener files =
        new FileOpener(
            storage,
            split.sections().stream().filter(each -> !each.isComparison()).toList(),
            metrics);
    return new SplitReader(
        split,
        section -> DerivedColumns.over(this, section.bucket(), spec -> spec.rows(section, files)),
        metrics,
        files::close);
  }

  /** Reads for a rewrite: the sections one after the other, each in key order. */
  public BatchReader openOrdered(Split split) {
    ReadMetrics metrics = new ReadMetrics();
    FileOpener files = new FileOpener(storage, split.sections(), metrics);
    return new SplitReader(
        split,
        section -> new SectionReading(this, section, files).records(),
        metrics,
        files::close);
  }

  int batchSize() {
    return schema.options().get(ReadOptions.BATCH_SIZE);
  }

  /** Reads some columns of all records of files that have these schemas, to write them anew. */
  public static ReadSpec ofAll(
      TableStore table,
      Map<Long, TableSchema> fileSchemas,
      List<Field> columns,
      boolean withRetractions) {
    return new ReadSpec(
        table.storage(), table.schema(), fileSchemas, columns, Predicate.always(), withRetractions);
  }

  ReadSpec reading(List<Field> newColumns, Predicate newFilter, boolean retractions) {
    return new ReadSpec(storage, schema, fileSchemas, newColumns, newFilter, retractions);
  }

  private BatchReader rows(Section section, FileOpener files) {
    return section.isComparison()
        ? new DiffReader(this, section, files.metrics())
        : new SectionReading(this, section, files).rows();
  }
}
