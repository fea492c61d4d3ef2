package io.millrace.spark.system;

import io.millrace.core.metadata.TableSchema;
import io.millrace.core.options.Options;
import io.millrace.core.table.Table;
import io.millrace.core.table.TableView;
import io.millrace.spark.internal.SparkInternals;
import io.millrace.spark.source.MillraceScanBuilder;
import io.millrace.spark.source.SparkTypes;
import io.millrace.spark.streaming.MillraceStream;
import io.millrace.spark.table.SparkMetadataColumn;
import io.millrace.spark.table.Travel;
import java.util.Set;
import org.apache.spark.sql.connector.catalog.Column;
import org.apache.spark.sql.connector.catalog.MetadataColumn;
import org.apache.spark.sql.connector.catalog.SupportsMetadataColumns;
import org.apache.spark.sql.connector.catalog.SupportsRead;
import org.apache.spark.sql.connector.catalog.TableCapability;
import org.apache.spark.sql.connector.read.ScanBuilder;
import org.apache.spark.sql.types.StructType;
import org.apache.spark.sql.util.CaseInsensitiveStringMap;

/**
 * {@code $audit_log} and {@code $ro}: a table's records, which tasks read as they read its rows.
 */
final class RecordsTable implements SupportsRead, SupportsMetadataColumns {
  private final String name;
  private final TableView view;
  private final Table table;
  private final Options travel;
  private final TableSchema schema;

  RecordsTable(String name, TableView view, Table table, Options travel) {
    this.name = name;
    this.view = view;
    this.table = table;
    this.travel = travel;
    this.schema = Travel.schemaOf(table, travel);
  }

  @Override
  public String name() {
    return name;
  }

  @Override
  public Column[] columns() {
    return SparkInternals.columns(schema());
  }

  @Override
  public StructType schema() {
    return SparkTypes.toSpark(view.columns(schema));
  }

  @Override
  public MetadataColumn[] metadataColumns() {
    return SparkMetadataColumn.of(schema);
  }

  @Override
  public Set<TableCapability> capabilities() {
    return Set.of(TableCapability.BATCH_READ, TableCapability.MICRO_BATCH_READ);
  }

  @Override
  public ScanBuilder newScanBuilder(CaseInsensitiveStringMap options) {
    return new MillraceScanBuilder(
        table, view, schema, Travel.readOptions(options, travel), MillraceStream::open);
  }
}
