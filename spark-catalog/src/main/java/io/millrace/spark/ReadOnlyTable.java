package io.millrace.spark;

import java.util.Set;
import org.apache.spark.sql.connector.catalog.MetadataColumn;
import org.apache.spark.sql.connector.catalog.SupportsMetadataColumns;
import org.apache.spark.sql.connector.catalog.SupportsRead;
import org.apache.spark.sql.connector.catalog.TableCapability;
import org.apache.spark.sql.connector.expressions.Transform;
import org.apache.spark.sql.connector.read.ScanBuilder;
import org.apache.spark.sql.types.StructType;
import org.apache.spark.sql.util.CaseInsensitiveStringMap;

/**
 * A table as {@link MillraceSource} gives it to Spark. It equals only itself: no catalog tells
 * Spark of its changes, so one load must never be answered from the cached rows of another.
 */
final class ReadOnlyTable implements SupportsRead, SupportsMetadataColumns {
  private final SupportsRead table;

  ReadOnlyTable(SupportsRead table) {
    this.table = table;
  }

  @Override
  public String name() {
    return table.name();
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
    return Set.of(TableCapability.BATCH_READ);
  }

  @Override
  public ScanBuilder newScanBuilder(CaseInsensitiveStringMap options) {
    return table.newScanBuilder(options);
  }
}
