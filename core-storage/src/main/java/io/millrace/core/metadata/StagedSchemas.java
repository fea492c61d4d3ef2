package io.millrace.core.metadata;

import io.millrace.core.MillraceException;
import io.millrace.core.fs.Location;
import io.millrace.core.fs.StorageException;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Schemas that take effect with a snapshot. Such a schema is first stored under a name that no
 * engine reads; the snapshot commits it; and then it gets its usual name. Whoever finds the last
 * step undone does it, so a writer may die at any point.
 */
record StagedSchemas(NumberedFiles schemas, SnapshotStore snapshots) {
  private static final Logger LOG = LoggerFactory.getLogger(StagedSchemas.class);
  private static final Pattern NAME = Pattern.compile("staged-([0-9]{1,18})-(.+)");

  static boolean isStaged(String name) {
    return NAME.matcher(name).matches();
  }

  void stage(TableSchema schema, Snapshot snapshot) {
    schemas.storage().putIfAbsent(file(snapshot), SchemaJson.write(schema));
  }

  /** For a snapshot that will never be committed. */
  void withdraw(Snapshot snapshot) {
    tidy(() -> schemas.storage().delete(file(snapshot)));
  }

  /** For a snapshot that has been committed, which no failure here may call into doubt. */
  void finish(TableSchema schema, Snapshot snapshot) {
    try {
      complete(schema, snapshot);
    } catch (RuntimeException e) {
      LOG.warn("Committed snapshot {}, but its schema is still staged", snapshot.id(), e);
    }
  }

  /** Completes the committed ones among these files, and gives the newest of them. */
  Optional<TableSchema> settle(List<String> names) {
    return names.stream()
        .map(NAME::matcher)
        .filter(Matcher::matches)
        .flatMap(name -> settle(name).stream())
        .max(Comparator.comparingLong(TableSchema::id));
  }

  private Optional<TableSchema> settle(Matcher name) {
    Location file = schemas.directory().child(name.group());
    Snapshot snapshot = snapshots.find(Long.parseLong(name.group(1))).orElse(null);
    if (snapshot == null) {
      return Optional.empty(); // Its writer may yet commit it.
    } else if (!name.group(2).equals(snapshot.uuid())) {
      tidy(() -> schemas.storage().delete(file));
      return Optional.empty();
    }
    Optional<TableSchema> committed =
        schemas
            .storage()
            .readIfExists(file)
            .map(content -> SchemaJson.read(Json.parse(file, content, snapshot.schemaId())));
    committed.ifPresent(schema -> tidy(() -> complete(schema, snapshot)));
    return committed;
  }

  private void complete(TableSchema schema, Snapshot snapshot) {
    if (schema.id() > 0) {
      // This id was left to an ALTER that raced with the snapshot. Engines expect no gaps.
      put(
          new TableSchema(
              schema.id() - 1,
              schema.fields(),
              schema.highestFieldId(),
              schema.partitionKeys(),
              schema.primaryKeys(),
              schema.options(),
              schema.comment(),
              schema.timeMillis()));
    }
    if (!put(schema)
        && !schemas.find(schema.id()).map(SchemaJson::read).equals(Optional.of(schema))) {
      throw new MillraceException(
          ("Cannot use the table: another writer made %s while snapshot %d was committed with other"
                  + " columns. Delete the file of that snapshot to undo it.")
              .formatted(schemas.file(schema.id()), snapshot.id()));
    }
    schemas.storage().delete(file(snapshot));
  }

  private boolean put(TableSchema schema) {
    return schemas.storage().putIfAbsent(schemas.file(schema.id()), SchemaJson.write(schema));
  }

  private Location file(Snapshot snapshot) {
    return schemas.directory().child("staged-" + snapshot.id() + "-" + snapshot.uuid());
  }

  // A reader need not be allowed to write.
  private void tidy(Runnable step) {
    try {
      step.run();
    } catch (StorageException e) {
      LOG.warn("Could not settle a staged schema in {}", schemas.directory(), e);
    }
  }
}
