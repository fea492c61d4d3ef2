package io.millrace.core.scan.read;

import io.millrace.core.metadata.Bucket;
import io.millrace.core.metadata.DataFile;
import io.millrace.core.scan.plan.PlannedFile;
import io.millrace.core.scan.plan.Section;
import io.millrace.core.store.TableStore;
import io.millrace.core.value.Field;
import io.millrace.core.value.predicate.Predicate;
import io.millrace.core.value.table.TableSchema;
import io.millrace.core.value.vector.Batch;
import io.millrace.core.value.vector.BatchReader;
import java.io.Serializable;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.stream.Stream;

/** Stored files as a task reads them to write them anew: section by section, each in key order. */
public record RewriteInput(TableStore table, List<Section> sections) implements Serializable {
  /** Files that a write has just made with the table's schema, which need not be stored yet. */
  public static RewriteInput ofNew(TableStore table, List<Section> sections) {
    return new RewriteInput(table.withStoredSchema(table.schema()), sections);
  }

  public Bucket bucket() {
    return sections.get(0).bucket();
  }

  public ReadSpec spec(List<Field> columns, Predicate filter, boolean withRetractions) {
    Stream<DataFile> files =
        sections.stream().flatMap(section -> section.files().stream()).map(PlannedFile::meta);
    Map<Long, TableSchema> schemas = DataFile.schemasOf(files, table::fileSchema);
    return new ReadSpec(table.storage(), table.schema(), schemas, columns, filter, withRetractions);
  }

  public BatchReader open(List<Field> columns, boolean withRetractions) {
    return spec(columns, Predicate.always(), withRetractions).openOrdered(sections);
  }

  /** Hands over each batch, which is valid only during the call. */
  public void forEach(List<Field> columns, boolean withRetractions, Consumer<Batch> action) {
    try (BatchReader reader = open(columns, withRetractions)) {
      for (Optional<Batch> batch = reader.next(); batch.isPresent(); batch = reader.next()) {
        action.accept(batch.get());
      }
    }
  }
}
