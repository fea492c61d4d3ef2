package io.millrace.core.store;

import io.millrace.core.io.Storage;
import io.millrace.core.io.StorageException;
import io.millrace.core.metadata.Json;
import io.millrace.core.metadata.SchemaJson;
import io.millrace.core.options.Secrets;
import io.millrace.core.value.Location;
import io.millrace.core.value.table.TableSchema;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.function.LongFunction;
import java.util.stream.Stream;

/** A table's schema files. Nothing is cached, since a table that is made again reuses ids. */
public final class SchemaStore {

  private final NumberedFiles files;
  private final StagedSchemas staged;

  public SchemaStore(Storage storage, Location root) {
    files = new NumberedFiles(storage, root.child("schema"), "schema-");
    staged = new StagedSchemas(files, new SnapshotStore(storage, root));
  }

  /** Whether there is a table here, be it one that Millrace can read or not. */
  public boolean exists() {
    List<String> names = names();
    return files.among(names).findAny().isPresent()
        || (names.stream().anyMatch(StagedSchemas::isStaged) && latest().isPresent());
  }

  public Optional<TableSchema> latest() {
    LongFunction<Optional<TableSchema>> newest = LastSeen.early(files, this::stored);
    List<String> names = names();
    if (names.stream().noneMatch(StagedSchemas::isStaged)) {
      return files
          .among(names)
          .max(Comparator.naturalOrder())
          .flatMap(id -> newest.apply(id).or(this::lastStored));
    }
    List<TableSchema> committed = staged.settle(names);
    return Stream.concat(lastStored().stream(), committed.stream())
        .max(Comparator.comparingLong(TableSchema::id));
  }

  public Optional<TableSchema> find(long id) {
    return stored(id)
        .or(() -> staged.settle(names()).stream().filter(each -> each.id() == id).findFirst())
        .or(() -> stored(id));
  }

  /** Every version, oldest first. */
  public List<TableSchema> all() {
    return files.ids().stream().flatMap(id -> find(id).stream()).toList();
  }

  /** The ids of the stored versions, in ascending order. */
  public List<Long> ids() {
    return files.ids();
  }

  public Location file(long id) {
    return files.file(id);
  }

  /** The bytes for a copy of a schema file: its own, unless they hold a secret. */
  public byte[] contentToCopy(long id) {
    byte[] content = files.storage().read(file(id));
    TableSchema schema = SchemaJson.read(Json.parse(file(id), content, id));
    return schema.options().asMap().containsValue(Secrets.MASK)
        ? SchemaJson.write(schema)
        : content;
  }

  public TableSchema read(long id) {
    return find(id).orElseThrow(() -> StorageException.missing(files.file(id)));
  }

  /** Stores a schema's file atomically; false if its id is taken. */
  boolean create(long id, byte[] content) {
    return files.storage().putIfAbsent(files.file(id), content);
  }

  StagedSchemas staged() {
    return staged;
  }

  private List<String> names() {
    List<String> names = files.names();
    return AtomicDirectory.Mark.hideTable(names) ? List.of() : names;
  }

  private Optional<TableSchema> stored(long id) {
    return files.find(id).map(SchemaJson::read);
  }

  private Optional<TableSchema> lastStored() {
    return files.last(Comparator.naturalOrder()).map(SchemaJson::read);
  }
}
