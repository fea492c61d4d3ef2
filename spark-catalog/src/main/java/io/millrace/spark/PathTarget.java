package io.millrace.spark;

import io.millrace.core.MillraceException;
import io.millrace.core.api.Table;
import io.millrace.core.catalog.Creation;
import io.millrace.core.options.Options;
import io.millrace.core.value.Location;
import io.millrace.core.value.table.TableDefinition;
import io.millrace.spark.catalog.SessionStores;
import io.millrace.spark.table.SparkTable;
import io.millrace.spark.table.TableSite;
import java.util.Optional;
import org.apache.spark.sql.SaveMode;
import org.apache.spark.sql.connector.catalog.SupportsRead;

/** A table that is named by its directory. */
record PathTarget(Location location, Options options) implements Target {
  private TableSite site() {
    return new TableSite(SessionStores.storage(options), location, location.text());
  }

  @Override
  public String name() {
    return location.text();
  }

  private Optional<Table> open() {
    return site().open();
  }

  @Override
  public Table create(TableDefinition definition) {
    return site().create(definition).or(this::open).orElseThrow(this::missing);
  }

  @Override
  public Optional<SupportsRead> find(Options travel) {
    return open().map(table -> new SparkTable(table.name(), table, travel));
  }

  @Override
  public MillraceException missing() {
    return new MillraceException(
        ("There is no table at %s. Give the table's own directory, which holds 'schema', or the"
                + " name of a table in a Millrace catalog.")
            .formatted(location));
  }

  @Override
  public void save(Save save) {
    Optional<Creation> creation =
        open().isPresent() ? Optional.empty() : site().begin(save.definition());
    if (creation.isPresent()) {
      try {
        save.fill(name(), Table.of(creation.get()));
      } finally {
        creation.get().end();
      }
    } else if (save.changesExistingTable()) {
      save.into(name(), open().orElseThrow(this::missing));
    } else if (save.mode() == SaveMode.ErrorIfExists) {
      throw new MillraceException(
          "A table already exists at %s. Use the mode 'append' or 'overwrite'."
              .formatted(location));
    }
  }
}
