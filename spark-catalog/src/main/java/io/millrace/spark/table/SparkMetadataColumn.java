package io.millrace.spark.table;

import io.millrace.core.metadata.MetadataFields;
import io.millrace.core.metadata.TableSchema;
import io.millrace.spark.source.SparkTypes;
import org.apache.spark.sql.connector.catalog.MetadataColumn;
import org.apache.spark.sql.types.DataType;

/** A column that a query may name, but that {@code SELECT *} leaves out. */
public record SparkMetadataColumn(String name, DataType dataType) implements MetadataColumn {
  public static MetadataColumn[] of(TableSchema schema) {
    return MetadataFields.of(schema).stream()
        .map(field -> new SparkMetadataColumn(field.name(), SparkTypes.toSpark(field.type())))
        .toArray(MetadataColumn[]::new);
  }
}
