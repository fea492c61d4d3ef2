package io.millrace.spark.system;

import io.millrace.core.UnsupportedFeatureException;
import io.millrace.core.api.Table;
import io.millrace.core.api.TableView;
import io.millrace.core.options.Options;
import io.millrace.spark.table.ScannedTable;
import io.millrace.spark.table.Travel;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import org.apache.spark.sql.connector.catalog.SupportsRead;

/** What each {@code $kind} after a table's name stands for. */
public final class SystemTables {
  private static final Map<String, Listing<?>> LISTINGS =
      Map.ofEntries(
          Map.entry("files", FilesListing.INSTANCE),
          Map.entry("snapshots", SnapshotsListing.INSTANCE),
          Map.entry("schemas", MetadataListings.SCHEMAS),
          Map.entry("options", MetadataListings.OPTIONS),
          Map.entry("manifests", MetadataListings.MANIFESTS),
          Map.entry("tags", MetadataListings.TAGS),
          Map.entry("branches", MetadataListings.BRANCHES),
          Map.entry("consumers", MetadataListings.CONSUMERS),
          Map.entry("partitions", TotalsListings.PARTITIONS),
          Map.entry("buckets", TotalsListings.BUCKETS),
          Map.entry("tiers", TiersListing.INSTANCE));
  private static final Map<String, TableView> VIEWS =
      Map.of("audit_log", TableView.AUDIT_LOG, "ro", TableView.READ_OPTIMIZED);

  private SystemTables() {}

  /** The system table whose name, after the {@code $}, is {@code kind}. */
  public static SupportsRead of(String name, String kind, Table table, Options travel) {
    Listing<?> listing = LISTINGS.get(kind.toLowerCase(Locale.ROOT));
    TableView view = VIEWS.get(kind.toLowerCase(Locale.ROOT));
    if (view != null) {
      return new ScannedTable(name, view, table, travel);
    } else if (listing == null) {
      Set<String> known = new TreeSet<>(LISTINGS.keySet());
      known.addAll(VIEWS.keySet());
      throw new UnsupportedFeatureException(
          "read " + name,
          "the system table $" + kind,
          "Use one of: $%s.".formatted(String.join(", $", known)));
    }
    return new ListedTable(name, listing, table, travel, Travel.ofSession(name, table));
  }
}
