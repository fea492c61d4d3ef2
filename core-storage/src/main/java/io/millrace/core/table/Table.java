package io.millrace.core.table;

import io.millrace.core.MillraceException;
import io.millrace.core.commit.Committer;
import io.millrace.core.compact.FullCompaction;
import io.millrace.core.fs.Location;
import io.millrace.core.fs.Storage;
import io.millrace.core.metadata.BucketFunction;
import io.millrace.core.metadata.ManifestStore;
import io.millrace.core.metadata.SchemaStore;
import io.millrace.core.metadata.Snapshot;
import io.millrace.core.metadata.SnapshotStore;
import io.millrace.core.metadata.TablePaths;
import io.millrace.core.metadata.TableSchema;
import io.millrace.core.options.LayoutOptions;
import io.millrace.core.options.Options;
import io.millrace.core.write.FileTarget;
import io.millrace.core.write.TaskRunner;
import java.io.Serializable;
import java.util.List;
import java.util.Optional;

/**
 * An unchanging handle on a table. It holds no snapshot: each query asks for a {@link #version}.
 *
 * <pre>{@code
 * Table table = Table.open(storage, location, "shop.orders").orElseThrow();
 * ScanPlan plan = table.version(Options.EMPTY).plan(filter, parallelism);
 * }</pre>
 */
public final class Table implements Serializable {
  private static final long serialVersionUID = 1L;

  private final Storage storage;
  private final Location location;
  private final String name;
  private final TableSchema schema;

  private Table(Storage storage, Location location, String name, TableSchema schema) {
    this.storage = storage;
    this.location = location;
    this.name = name;
    this.schema = schema;
  }

  /** Empty if there is no table at {@code location}. */
  public static Optional<Table> open(Storage storage, Location location, String displayName) {
    return new SchemaStore(storage, location)
        .latest()
        .map(schema -> new Table(storage, location, displayName, schema));
  }

  /** Empty if there is a table already. Stores nothing if Millrace could not use the table. */
  public static Optional<Table> create(
      Storage storage, Location location, String displayName, TableDefinition definition) {
    SchemaStore schemas = new SchemaStore(storage, location);
    // Listed first: the files of a table that is being created meanwhile come after its schema.
    boolean holdsOtherFiles =
        storage.list(location).stream().anyMatch(entry -> !entry.name().equals("schema"));
    if (schemas.exists()) {
      return Optional.empty();
    } else if (holdsOtherFiles) {
      // Dropping the table, or a failure of its first write, would delete them.
      throw new MillraceException(
          ("Cannot create table %s: %s holds other files but no schema. Use a new or an empty"
                  + " directory, or restore the schema.")
              .formatted(displayName, location));
    }
    TableSchema schema = FirstSchema.of(displayName, definition);
    requireLayout(location, schema);
    return schemas.publish(schema)
        ? Optional.of(new Table(storage, location, displayName, schema))
        : Optional.empty();
  }

  /** The name for messages and plans. */
  public String name() {
    return name;
  }

  public Location location() {
    return location;
  }

  public Storage storage() {
    return storage;
  }

  /** The schema that was the latest when the table was opened. */
  public TableSchema schema() {
    return schema;
  }

  public SnapshotStore snapshots() {
    return new SnapshotStore(storage, location);
  }

  public SchemaStore schemas() {
    return new SchemaStore(storage, location);
  }

  /**
   * What a query reads: the snapshot that its options name, or else the one that the table's own
   * options name, or else the newest commit with the newest schema.
   */
  public TableVersion version(Options readOptions) {
    TimeTravel travel = new TimeTravel(this);
    // The snapshot comes first, so that the schema is never the older of the two.
    Optional<Snapshot> asked = travel.resolve(readOptions);
    Snapshot snapshot = asked.or(snapshots()::latest).orElse(null);
    TableSchema current = currentSchema();
    Options options = OptionOverrides.forRead(name, current, readOptions);
    return asked
        .or(() -> travel.resolve(current.options()))
        .map(
            past ->
                new TableVersion(
                    this, ColumnOptions.asOf(schemas().read(past.schemaId()), options), past))
        .orElseGet(() -> new TableVersion(this, current.withOptions(options), snapshot));
  }

  /** The newest commit, whatever time travel the table's options ask for: what to compact. */
  public TableVersion newestVersion() {
    Snapshot newest = snapshots().latest().orElse(null);
    TableSchema current = currentSchema();
    Refusals.requireReadable(name, current);
    return new TableVersion(this, current, newest);
  }

  /** Refuses, by the feature's name, a table that Millrace cannot write. */
  public void requireWritable() {
    requireWritable(schema);
  }

  /** Commits files that were written with {@link #schema}. */
  public Committer committer() {
    return new Committer(storage, location, name, schema, this::requireCommittable);
  }

  /**
   * Applies all the changes to the newest schema, or none, and gives the table as it then is. No
   * data is rewritten.
   */
  public Table alter(List<SchemaChange> changes) {
    Alteration alteration = new Alteration(this, changes);
    while (true) {
      Optional<TableSchema> published = alteration.publishOver(currentSchema());
      if (published.isPresent()) {
        return new Table(storage, location, name, published.get());
      }
    }
  }

  /** Begins an insert or upsert. */
  public TableWrite newWrite(Options writeOptions) {
    requireWritable();
    return new TableWrite(
        this, schema.withOptions(OptionOverrides.forWrite(name, schema, writeOptions)));
  }

  /** Compacts every bucket fully; empty if there was nothing to do. */
  public Optional<Snapshot> compact(TaskRunner runner) {
    TableVersion version = newestVersion();
    Table current = new Table(storage, location, name, version.schema());
    current.requireWritable();
    FileTarget target = new FileTarget(storage, version.paths(), version.schema());
    return new FullCompaction(
            target, version.files(), version.deletionVectors(), version::fileSchema)
        .run(name, runner, current.committer());
  }

  private void requireCommittable(TableSchema current) {
    requireWritable(current);
    StoredMeaning.requireKept(name, schema, current);
  }

  private void requireWritable(TableSchema candidate) {
    Refusals.requireWritable(name, candidate);
    requireLayout(location, candidate);
  }

  /** Has those who place rows, files and manifests refuse a schema before any is written. */
  static void requireLayout(Location location, TableSchema schema) {
    TablePaths.requireSupported(location, schema);
    ManifestStore.requireWritable(schema);
    FileTarget.requireWritable(location, schema);
    if (schema.options().get(LayoutOptions.BUCKET) > 0) {
      BucketFunction.of(schema);
    }
  }

  private TableSchema currentSchema() {
    return schemas()
        .latest()
        .orElseThrow(
            () ->
                new MillraceException(
                    "Cannot read table %s: it was dropped or renamed. Check that %s exists."
                        .formatted(name, location)));
  }
}
