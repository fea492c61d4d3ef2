package io.millrace.spark;

import io.millrace.core.MillraceException;
import io.millrace.core.UnsupportedFeatureException;
import io.millrace.core.fs.Location;
import io.millrace.core.fs.Storage;
import io.millrace.core.metadata.TableSchema;
import io.millrace.core.options.Options;
import io.millrace.core.table.Table;
import io.millrace.spark.table.NewTable;
import io.millrace.spark.table.SparkTable;
import io.millrace.spark.table.Travel;
import java.util.List;
import java.util.Optional;
import org.apache.spark.sql.SaveMode;
import org.apache.spark.sql.connector.catalog.SupportsRead;

/** A table that is named by its directory. */
record PathTarget(Location location, Options options) implements Target {
  Optional<Table> open() {
    return Table.open(Storage.at(location), location, location.text());
  }

  @Override
  public Optional<SupportsRead> find() {
    return open().map(table -> new SparkTable(table.name(), table, Travel.of(options)));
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
    Optional<Table> created = open().isPresent() ? Optional.empty() : create(save);
    if (created.isPresent()) {
      fill(created.get(), save);
    } else if (save.mode() == SaveMode.Append) {
      requirePartitioning(open().orElseThrow(this::missing), save.partitionColumns());
      append(save);
    } else if (save.mode() == SaveMode.Overwrite) {
      throw new UnsupportedFeatureException(
          "overwrite the table at " + location,
          "the save mode 'overwrite' yet",
          "Use the mode 'append', or save to a new path.");
    } else if (save.mode() == SaveMode.ErrorIfExists) {
      throw new MillraceException(
          "A table already exists at %s. Use the mode 'append' to add rows to it."
              .formatted(location));
    }
  }

  /** Empty if another writer has just created the table. */
  private Optional<Table> create(Save save) {
    return Table.create(Storage.at(location), location, location.text(), save.definition());
  }

  private void fill(Table table, Save save) {
    boolean filled = false;
    try {
      append(save);
      filled = true;
    } finally {
      if (!filled) {
        NewTable.discardIfEmpty(table);
      }
    }
  }

  private void append(Save save) {
    save.data()
        .write()
        .format(PathWriter.class.getName())
        .options(save.options())
        .mode(SaveMode.Append)
        .save(location.text());
  }

  private void requirePartitioning(Table table, List<String> columns) {
    TableSchema schema = table.schema();
    if (!columns.isEmpty() && !schema.fields(columns).equals(schema.partitionFields())) {
      throw new MillraceException(
          "Cannot partition by %s: the table at %s is partitioned by %s. Leave out partitionBy."
              .formatted(columns, location, schema.partitionKeys()));
    }
  }
}
