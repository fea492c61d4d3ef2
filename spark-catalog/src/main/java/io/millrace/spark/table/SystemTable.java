package io.millrace.spark.table;

import io.millrace.core.UnsupportedFeatureException;
import io.millrace.core.api.MetadataTable;
import io.millrace.core.api.Table;
import io.millrace.core.api.TableView;
import io.millrace.core.options.OptionCheck;
import io.millrace.core.options.Options;
import io.millrace.core.options.SessionOptions;
import io.millrace.core.options.TimeTravelOptions;
import io.millrace.spark.internal.SessionQueries;
import io.millrace.spark.internal.SparkInternals;
import io.millrace.spark.internal.StoredTable;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import org.apache.spark.sql.connector.catalog.SupportsRead;
import org.apache.spark.sql.connector.catalog.TableCapability;
import org.apache.spark.sql.connector.read.ScanBuilder;
import org.apache.spark.sql.types.StructType;
import org.apache.spark.sql.util.CaseInsensitiveStringMap;

/**
 * A read-only table of another table's metadata. Its rows are made on the driver for each query.
 */
public record SystemTable(
    String name, MetadataTable listing, Table stored, Options travel, SessionOptions session)
    implements SupportsRead, StoredTable {
  private static final Map<String, TableView> VIEWS =
      Map.of(
          "audit_log",
          TableView.AUDIT_LOG,
          "changes",
          TableView.CHANGES,
          "ro",
          TableView.READ_OPTIMIZED);

  /** The listing or the view whose name, after the {@code $}, is {@code kind}. */
  public static SupportsRead of(String name, String kind, Table table, Options travel) {
    TableView view = VIEWS.get(kind.toLowerCase(Locale.ROOT));
    if (view != null) {
      return new SparkTable(name, table, travel).showing(view);
    }
    Set<String> known = new TreeSet<>(VIEWS.keySet());
    for (MetadataTable listing : MetadataTable.values()) {
      if (listing.name().equalsIgnoreCase(kind)) {
        return new SystemTable(name, listing, table, travel, Travel.ofSession(name, table));
      }
      known.add(listing.name().toLowerCase(Locale.ROOT));
    }
    throw new UnsupportedFeatureException(
        "read " + name,
        "the system table $" + kind,
        "Use one of: $%s.".formatted(String.join(", $", known)));
  }

  @Override
  public StructType schema() {
    return StructType.fromDDL(listing.columns());
  }

  @Override
  public Set<TableCapability> capabilities() {
    return Set.of(TableCapability.BATCH_READ);
  }

  @Override
  public ScanBuilder newScanBuilder(CaseInsensitiveStringMap options) {
    Options own = Travel.readOptions(stored, options, travel, SessionOptions.NONE);
    OptionCheck.LISTING.require("read " + name, own.asMap());
    if (!listing.hasVersions()
        && TimeTravelOptions.OF_VERSIONS.stream().anyMatch(each -> own.find(each).isPresent())) {
      throw new UnsupportedFeatureException(
          "read " + name,
          "versions of this system table",
          "Leave out AS OF or the option, and filter the rows.");
    }
    Options read = readOptions(options);
    return () ->
        new LocalRows(
            schema(),
            listing.rows(
                stored.onBranch(read),
                () -> SessionQueries.versions().resolve(stored, read),
                SparkInternals::redact));
  }

  @Override
  public Options readOptions(CaseInsensitiveStringMap scan) {
    return Travel.readOptions(stored, scan, travel, session);
  }
}
