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
  private static final String PREFIX = "schema-";
  private static final String HIDDEN = "restoring";

  private final NumberedFiles files;
  private final StagedSchemas staged;

  public SchemaStore(Storage storage, Location root) {
    files = new NumberedFiles(storage, root.child("schema"), PREFIX);
    staged = new StagedSchemas(files, new SnapshotStore(storage, root));
  }

  /** Whether there is a table here, be it one that Millrace can read or not. */
  public boolean exists() {
    List<String> names = names();
    return highestId(names).isPresent()
        || (names.stream().anyMatch(StagedSchemas::isStaged) && latest().isPresent());
  }

  public Optional<TableSchema> latest() {
    LongFunction<Optional<TableSchema>> newest = LastSeen.early(files, this::stored);
    List<String> names = names();
    if (names.stream().noneMatch(StagedSchemas::isStaged)) {
      return highestId(names).flatMap(id -> newest.apply(id).or(this::lastStored));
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

  /** Makes the table cease to exist, whatever schemas it is given, until {@link #reveal}. */
  public void hideAndClear() {
    Storage storage = files.storage();
    storage.putIfAbsent(files.directory().child(HIDDEN), new byte[0]);
    storage.list(files.directory()).stream()
        .filter(entry -> !entry.name().equals(HIDDEN))
        .forEach(entry -> storage.delete(files.directory().child(entry.name())));
  }

  public boolean isHidden() {
    return files.storage().exists(files.directory().child(HIDDEN));
  }

  public void reveal() {
    files.storage().delete(files.directory().child(HIDDEN));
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
    List<String> names =
        files.storage().list(files.directory()).stream().map(Storage.Entry::name).toList();
    return names.contains(HIDDEN) || names.contains(DropMark.NAME) ? List.of() : names;
  }

  private static Optional<Long> highestId(List<String> names) {
    return names.stream()
        .filter(name -> name.startsWith(PREFIX))
        .flatMap(name -> NumberedFiles.parseId(name.substring(PREFIX.length())).stream())
        .max(Comparator.naturalOrder());
  }

  private Optional<TableSchema> stored(long id) {
    return files.find(id).map(SchemaJson::read);
  }

  private Optional<TableSchema> lastStored() {
    return files.last(Comparator.naturalOrder()).map(SchemaJson::read);
  }
}
