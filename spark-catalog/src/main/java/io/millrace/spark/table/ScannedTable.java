package io.millrace.spark.table;

import io.millrace.core.MillraceException;
import io.millrace.core.api.Table;
import io.millrace.core.api.TableView;
import io.millrace.core.options.Options;
import io.millrace.core.options.SessionOptions;
import io.millrace.core.options.StreamOptions;
import io.millrace.core.value.table.TableSchema;
import io.millrace.spark.internal.SparkInternals;
import io.millrace.spark.internal.StoredTable;
import io.millrace.spark.source.MillraceScanBuilder;
import io.millrace.spark.source.SessionSettings;
import io.millrace.spark.source.SparkTypes;
import io.millrace.spark.streaming.MillraceStream;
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
 * A view of a table that tasks read. Views and DataFrames keep it for later queries, so it holds no
 * snapshot: each scan finds its own.
 */
public class ScannedTable implements SupportsRead, SupportsMetadataColumns, StoredTable {
  final Table table;
  final Options travel;
  final SessionOptions session;
  final TableSchema schema;
  private final String name;
  private final TableView view;

  /** With {@code travel} from {@link Travel}, the table has the columns of that version. */
  public ScannedTable(String name, TableView view, Table table, Options travel) {
    this.name = name;
    this.view = view;
    this.table = table;
    this.travel = travel;
    this.session = Travel.ofSession(name, table);
    this.schema = Travel.schemaOf(table, travel, session);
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
    return view == TableView.READ_OPTIMIZED
        ? Set.of(TableCapability.BATCH_READ)
        : Set.of(TableCapability.BATCH_READ, TableCapability.MICRO_BATCH_READ);
  }

  @Override
  public ScanBuilder newScanBuilder(CaseInsensitiveStringMap options) {
    Options all = readOptions(options);
    if (view != TableView.AUDIT_LOG && all.get(StreamOptions.WITH_KINDS)) {
      throw new MillraceException(
          "Spark fixes a catalog table's columns before it hands over '%s'. Read `%s$audit_log` instead, or use format(\"millrace\").load(...)."
              .formatted(StreamOptions.WITH_KINDS.key(), table.name()));
    }
    return new MillraceScanBuilder(
        table, view, schema, SessionSettings.underRead(name, all), MillraceStream::open);
  }

  @Override
  public Table stored() {
    return table;
  }

  @Override
  public Options readOptions(CaseInsensitiveStringMap scan) {
    return Travel.readOptions(table, scan, travel, session);
  }
}
