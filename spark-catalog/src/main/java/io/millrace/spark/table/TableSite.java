package io.millrace.spark.table;

import io.millrace.core.api.Table;
import io.millrace.core.catalog.Creation;
import io.millrace.core.io.Storage;
import io.millrace.core.value.Location;
import io.millrace.core.value.table.TableDefinition;
import java.util.Optional;

/** The directory where a table is, or is to be, and its name in messages. */
public record TableSite(Storage storage, Location location, String name) {
  public Optional<Table> open() {
    return Table.open(storage, location, name);
  }

  /** Empty if there is a table already. */
  public Optional<Table> create(TableDefinition definition) {
    return Table.create(storage, location, name, definition);
  }

  /** Begins a table that appears with its first commit; empty if there is one already. */
  public Optional<Creation> begin(TableDefinition definition) {
    return Creation.begin(storage, location, name, definition);
  }
}
