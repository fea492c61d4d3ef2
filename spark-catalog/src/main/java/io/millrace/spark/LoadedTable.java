package io.millrace.spark;

import io.millrace.core.api.Table;
import io.millrace.core.options.Options;
import io.millrace.spark.internal.StoredTable;
import java.util.Set;
import java.util.stream.Collectors;
import org.apache.spark.sql.connector.catalog.Column;
import org.apache.spark.sql.connector.catalog.MetadataColumn;
import org.apache.spark.sql.connector.catalog.SupportsMetadataColumns;
import org.apache.spark.sql.connector.catalog.SupportsRead;
import org.apache.spark.sql.connector.catalog.SupportsWrite;
import org.apache.spark.sql.connector.catalog.TableCapability;
import org.apache.spark.sql.connector.expressions.Transform;
import org.apache.spark.sql.connector.read.ScanBuilder;
import org.apache.spark.sql.connector.write.LogicalWriteInfo;
import org.apache.spark.sql.connector.write.WriteBuilder;
import org.apache.spark.sql.types.StructType;
import org.apache.spark.sql.util.CaseInsensitiveStringMap;

/**
 * A table as {@link MillraceSource} gives it to Spark. It equals only itself: no catalog tells
 * Spark of its changes, so one load must never be answered from the cached rows of another.
 */
final class LoadedTable
    implements SupportsRead, SupportsWrite, SupportsMetadataColumns, StoredTable {
  /** Without batch writes, Spark hands {@code save} to the source itself. */
  private static final Set<TableCapability> OFFERED =
      Set.of(
          TableCapability.BATCH_READ,
          TableCapability.MICRO_BATCH_READ,
          TableCapability.STREAMING_WRITE,
          TableCapability.TRUNCATE);

  private final SupportsRead table;

  LoadedTable(SupportsRead table) {
    this.table = table;
  }

  @Override
  public String name() {
    return table.name();
  }

  @Override
  public Column[] columns() {
    return table.columns();
  }

  @Override
  public StructType schema() {
    return table.schema();
  }

  @Override
  public Transform[] partitioning() {
    return table.partitioning();
  }

  @Override
  public MetadataColumn[] metadataColumns() {
    return table instanceof SupportsMetadataColumns with
        ? with.metadataColumns()
        : new MetadataColumn[0];
  }

  @Override
  public Set<TableCapability> capabilities() {
    return table.capabilities().stream().filter(OFFERED::contains).collect(Collectors.toSet());
  }

  @Override
  public ScanBuilder newScanBuilder(CaseInsensitiveStringMap options) {
    return table.newScanBuilder(options);
  }

  @Override
  public Table stored() {
    return ((StoredTable) table).stored();
  }

  @Override
  public Options readOptions(CaseInsensitiveStringMap scan) {
    return ((StoredTable) table).readOptions(scan);
  }

  @Override
  public WriteBuilder newWriteBuilder(LogicalWriteInfo info) {
    return ((SupportsWrite) table).newWriteBuilder(info);
  }
}
