package io.millrace.core.metadata;

import io.millrace.core.fs.Location;
import io.millrace.core.fs.Storage;
import io.millrace.core.fs.StorageException;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;

/** A table's schema files. Nothing is cached, since a table that is made again reuses ids. */
public final class SchemaStore {
  private final NumberedFiles files;

  public SchemaStore(Storage storage, Location root) {
    files = new NumberedFiles(storage, root.child("schema"), "schema-");
  }

  /** Whether there is a table here, be it one that Millrace can read or not. */
  public boolean exists() {
    return !files.ids().isEmpty();
  }

  public Optional<TableSchema> latest() {
    return files.last(Comparator.naturalOrder()).map(SchemaJson::read);
  }

  public Optional<TableSchema> find(long id) {
    return files.find(id).map(SchemaJson::read);
  }

  /** Every version, oldest first. */
  public List<TableSchema> all() {
    return files.ids().stream().flatMap(id -> find(id).stream()).toList();
  }

  public TableSchema read(long id) {
    return find(id).orElseThrow(() -> StorageException.missing(files.file(id)));
  }

  /** Stores a schema atomically; false if its id is taken. */
  public boolean publish(TableSchema schema) {
    return files.storage().putIfAbsent(files.file(schema.id()), SchemaJson.write(schema));
  }
}
