package io.millrace.spark.system;

import io.millrace.core.UnsupportedFeatureException;
import io.millrace.core.api.Table;
import io.millrace.core.options.IdleOptions;
import io.millrace.core.options.Options;
import io.millrace.core.options.Scope;
import io.millrace.core.options.SessionOptions;
import io.millrace.core.options.TimeTravelOptions;
import io.millrace.spark.internal.StoredTable;
import io.millrace.spark.table.LocalRows;
import io.millrace.spark.table.Travel;
import java.util.Set;
import org.apache.spark.sql.connector.catalog.SupportsRead;
import org.apache.spark.sql.connector.catalog.TableCapability;
import org.apache.spark.sql.connector.read.ScanBuilder;
import org.apache.spark.sql.types.StructType;
import org.apache.spark.sql.util.CaseInsensitiveStringMap;

/**
 * A read-only table of another table's metadata. Its rows are made on the driver for each query.
 */
record ListedTable(
    String name, Listing<?> listing, Table stored, Options travel, SessionOptions session)
    implements SupportsRead, StoredTable {
  @Override
  public StructType schema() {
    return listing.schema();
  }

  @Override
  public Set<TableCapability> capabilities() {
    return Set.of(TableCapability.BATCH_READ);
  }

  @Override
  public ScanBuilder newScanBuilder(CaseInsensitiveStringMap options) {
    Options own = Travel.readOptions(stored, options, travel, SessionOptions.NONE);
    IdleOptions.refuseMistyped("read " + name, own.asMap().keySet(), Scope.READ);
    if (!listing.hasVersions()
        && TimeTravelOptions.OF_VERSIONS.stream().anyMatch(each -> own.find(each).isPresent())) {
      throw new UnsupportedFeatureException(
          "read " + name,
          "versions of this system table",
          "Leave out AS OF or the option, and filter the rows.");
    }
    return () -> new LocalRows(schema(), listing.rows(stored, readOptions(options)));
  }

  @Override
  public Options readOptions(CaseInsensitiveStringMap scan) {
    return Travel.readOptions(stored, scan, travel, session);
  }
}
