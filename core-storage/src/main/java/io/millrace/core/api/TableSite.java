package io.millrace.core.api;

import io.millrace.core.catalog.Creation;
import io.millrace.core.catalog.Features;
import io.millrace.core.io.Storage;
import io.millrace.core.options.Options;
import io.millrace.core.tier.Linking;
import io.millrace.core.tier.Restore;
import io.millrace.core.value.Location;
import io.millrace.core.value.table.TableDefinition;
import java.time.LocalDateTime;
import java.util.Optional;
import java.util.OptionalLong;

/** The directory where a table is, or is to be, and its name in messages. */
public final class TableSite {
  private final Storage storage;
  private final Location location;
  private final String name;

  TableSite(Storage storage, Location location, String name) {
    this.storage = storage;
    this.location = location;
    this.name = name;
  }

  public Location location() {
    return location;
  }

  public String name() {
    return name;
  }

  public Optional<Table> open() {
    return Table.open(storage, location, name);
  }

  /** Empty if there is a table already. */
  public Optional<Table> create(TableDefinition definition) {
    return Table.create(storage, location, name, definition);
  }

  /** Empty if there is a table already. */
  public Optional<Draft> begin(TableDefinition definition) {
    return Creation.begin(storage, location, name, definition)
        .map(creation -> new Draft(Table.of(creation), creation::end));
  }

  /** To be called once another catalog has moved the table's directory here. */
  public void afterMove() {
    Linking.follow(storage, location);
  }

  /** Brings a lost table back from its remote tier, by default at the newest snapshot there. */
  public Restored restore(
      String remote, OptionalLong snapshot, Options catalogOptions, Cluster cluster) {
    Restore.Result result =
        new Restore(
                storage,
                location,
                name,
                remote,
                snapshot,
                Features.HOOKS,
                new ClusterRunner(cluster))
            .run(catalogOptions);
    return new Restored(
        result.snapshot(),
        result.timeMillis().stream().mapToObj(Listing::local).findFirst(),
        result.recoveryPoint(),
        result.files(),
        result.bytes());
  }

  /** A table that appears with its first commit. {@code end} tidies up, whatever the outcome. */
  public record Draft(Table table, Runnable end) {}

  public record Restored(
      OptionalLong snapshot,
      Optional<LocalDateTime> commitTime,
      OptionalLong recoveryPoint,
      long files,
      long bytes) {}
}
