package io.millrace.spark.streaming;

import io.millrace.core.MillraceException;
import io.millrace.core.api.Table;
import io.millrace.core.options.WriteOptions;
import io.millrace.core.value.Field;
import io.millrace.core.value.table.MetadataFields;
import io.millrace.spark.internal.StreamingInternals;
import io.millrace.spark.source.SparkTypes;
import java.io.Serializable;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.apache.spark.sql.types.StructType;
import org.jspecify.annotations.Nullable;

/**
 * Fits a query's rows to a table as INSERT BY NAME does, which Spark leaves undone for streams.
 *
 * @param fields the table's columns, and then the operation column if there is one
 * @param conversion computes those from a row of the query
 */
record RowShape(
    List<Field> fields, StreamingInternals.Conversion conversion, @Nullable String operationColumn)
    implements Serializable {
  static RowShape of(Table table, StructType query, Optional<String> operationColumn) {
    List<Field> fields = new ArrayList<>(table.schema().fields());
    operationColumn.ifPresent(
        name -> {
          requireOperationColumn(table, query, name);
          // A delete may lack values. The engine refuses nulls in the other rows.
          fields.replaceAll(field -> field.withType(field.type().withNullable(true)));
          fields.add(MetadataFields.ROW_KIND.withName(name));
        });
    for (String name : query.fieldNames()) {
      if (Field.named(fields, name).isEmpty()) {
        throw new MillraceException(
            "Cannot write the stream to table %s, which has no column '%s'. Drop that column, add it to the table, or name it in '%s' if it gives the rows' kinds."
                .formatted(table.name(), name, WriteOptions.OPERATION_COLUMN.key()));
      }
    }
    return new RowShape(
        fields,
        StreamingInternals.Conversion.between(query, SparkTypes.toSpark(fields)),
        operationColumn.orElse(null));
  }

  private static void requireOperationColumn(Table table, StructType query, String name) {
    String problem = null;
    if (!table.schema().hasPrimaryKey()) {
      problem = "the table has no primary key to delete by";
    } else if (Field.named(table.schema().fields(), name).isPresent()) {
      problem = "the table stores that column; 'rowkind.field' is for such a one";
    } else if (Stream.of(query.fieldNames()).noneMatch(name::equalsIgnoreCase)) {
      problem = "the stream has no such column";
    }
    if (problem != null) {
      throw new MillraceException(
          "Cannot write to table %s with '%s' = '%s': %s. Change or remove the option."
              .formatted(table.name(), WriteOptions.OPERATION_COLUMN.key(), name, problem));
    }
  }
}
