package io.millrace.spark.table;

import io.millrace.core.value.table.MetadataFields;
import io.millrace.core.value.table.TableSchema;
import io.millrace.core.write.change.RowId;
import io.millrace.spark.internal.SparkInternals;
import io.millrace.spark.source.SparkTypes;
import java.util.stream.Stream;
import org.apache.spark.sql.connector.catalog.MetadataColumn;
import org.apache.spark.sql.types.DataType;

/** A column that a query may name, but that {@code SELECT *} leaves out. */
public record SparkMetadataColumn(String name, DataType dataType, boolean isNullable)
    implements MetadataColumn {
  public static MetadataColumn[] of(TableSchema schema) {
    return Stream.concat(MetadataFields.of(schema).stream(), Stream.of(RowId.of(schema)))
        .map(
            field ->
                new SparkMetadataColumn(
                    field.name(),
                    SparkInternals.withPlainStrings(SparkTypes.toSpark(field.type())),
                    field.type().nullable()))
        .toArray(MetadataColumn[]::new);
  }
}
