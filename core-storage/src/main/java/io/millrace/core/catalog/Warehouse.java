package io.millrace.core.catalog;

import io.millrace.core.MillraceException;
import io.millrace.core.io.Storage;
import io.millrace.core.store.AtomicDirectory;
import io.millrace.core.store.AtomicDirectory.Mark;
import io.millrace.core.store.SchemaStore;
import io.millrace.core.store.TableStore;
import io.millrace.core.tier.Linking;
import io.millrace.core.tier.RemoteDrop;
import io.millrace.core.value.Location;
import io.millrace.core.value.table.TableDefinition;
import io.millrace.core.value.table.TableName;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/**
 * A directory of databases, each a directory of tables: {@code <database>.db/<table>}. A name that
 * could not be created is simply not found.
 *
 * <pre>{@code
 * Warehouse warehouse = new Warehouse(ResolvingStorage.DEFAULT, root);
 * Table orders = warehouse.findTable(new TableName("shop", "orders")).orElseThrow();
 * }</pre>
 */
public final class Warehouse {
  /** Exists in every warehouse. Its directory appears with its first table. */
  public static final String DEFAULT_DATABASE = "default";

  private static final String SYSTEM_DATABASE = "sys";
  private static final String DATABASE_SUFFIX = ".db";

  private final Storage storage;
  private final Location root;

  public Warehouse(Storage storage, Location root) {
    this.storage = storage;
    this.root = root;
  }

  /** The names of the databases, sorted. */
  public List<String> databases() {
    Stream<String> stored =
        directoriesIn(root)
            .filter(name -> name.endsWith(DATABASE_SUFFIX))
            .map(name -> name.substring(0, name.length() - DATABASE_SUFFIX.length()))
            .filter(name -> databaseNameFault(name).isEmpty());
    return Stream.concat(Stream.of(DEFAULT_DATABASE), stored).distinct().sorted().toList();
  }

  public boolean databaseExists(String database) {
    return database.equals(DEFAULT_DATABASE)
        || (databaseNameFault(database).isEmpty() && isStored(location(database)));
  }

  /** False if it exists already. */
  public boolean createDatabase(String database) {
    requireValid("database", database, databaseNameFault(database));
    if (databaseExists(database)) {
      return false;
    }
    storage.createDirectory(location(database));
    return true;
  }

  /** Drops a database with all its tables, if it exists and holds nothing else. */
  public void dropDatabase(String database) {
    if (database.equals(DEFAULT_DATABASE)) {
      throw new MillraceException(
          "Cannot drop database 'default': every warehouse has it. Drop its tables instead.");
    }
    if (databaseExists(database)) {
      new ForeignFiles(storage).requireNoneIn(database, location(database));
      RemoteDrop remote =
          new RemoteDrop(
              storage, directoriesIn(location(database)).map(location(database)::child).toList());
      discardDatabase(location(database));
      remote.finish();
    }
  }

  /** The names of a database's tables, sorted; none if it does not exist. */
  public List<String> tables(String database) {
    if (!databaseExists(database)) {
      return List.of();
    }
    return directoriesIn(location(database))
        .filter(table -> tableExists(new TableName(database, table)))
        .sorted()
        .toList();
  }

  public boolean tableExists(TableName name) {
    return isValid(name) && new SchemaStore(storage, location(name)).exists();
  }

  public Optional<TableStore> findTable(TableName name) {
    return isValid(name)
        ? TableStore.open(storage, location(name), name.toString(), Features.HOOKS)
        : Optional.empty();
  }

  public Storage storage() {
    return storage;
  }

  /** Where a table of this name belongs, whether or not it or its database exists. */
  public Location placeOf(TableName name) {
    requireValid(name);
    return location(name);
  }

  /** Empty if the table exists already. */
  public Optional<TableStore> createTable(TableName name, TableDefinition definition) {
    requirePlaceFor(name);
    return Creation.ofEmptyTable(storage, location(name), name.toString(), definition);
  }

  /** Deletes a table with all its files; false if there is none. */
  public boolean dropTable(TableName name) {
    if (!tableExists(name)) {
      if (isValid(name)) {
        directory(location(name)).finishDrop();
      }
      return false;
    }
    RemoteDrop remote = new RemoteDrop(storage, List.of(location(name)));
    // The database may be no more than the beginning of this table's names.
    storage.createDirectory(location(name.database()));
    directory(location(name)).delete(Mark.DROPPING);
    remote.finish();
    return true;
  }

  /** False if {@code to} exists already. */
  public boolean renameTable(TableName from, TableName to) {
    if (!tableExists(from)) {
      throw new MillraceException(
          "Cannot rename table %s: it does not exist. Check its name.".formatted(from));
    }
    requirePlaceFor(to);
    if (tableExists(to)) {
      return false;
    }
    if (root.hasRealDirectories()) {
      storage.createDirectory(location(to.database()));
    }
    if (!storage.renameDirectory(location(from), location(to))) {
      throw new MillraceException(
          "Cannot rename table %s to %s: %s is in the way. Remove it, or choose another name."
              .formatted(from, to, location(to)));
    }
    Linking.follow(storage, location(to));
    return true;
  }

  private void discardDatabase(Location database) {
    if (root.hasRealDirectories()) {
      directory(database).delete(Mark.DROPPING);
      return;
    }
    // A database has no mark of its own, so all its tables end before any loses a file.
    List<AtomicDirectory> tables =
        directoriesIn(database).map(database::child).map(this::directory).toList();
    tables.forEach(table -> table.mark(Mark.DROPPING));
    tables.forEach(AtomicDirectory::finishDrop);
    storage.deleteTree(database);
  }

  private AtomicDirectory directory(Location path) {
    return new AtomicDirectory(storage, path);
  }

  private boolean isStored(Location database) {
    return root.hasRealDirectories()
        ? storage.exists(database)
        : directoriesIn(root).anyMatch(database.name()::equals);
  }

  private void requirePlaceFor(TableName name) {
    requireValid(name);
    if (!databaseExists(name.database())) {
      throw new MillraceException(
          "Cannot make table %s: database '%s' does not exist. Create it first."
              .formatted(name, name.database()));
    }
  }

  private Stream<String> directoriesIn(Location parent) {
    return storage.list(parent).stream()
        .filter(Storage.Entry::isDirectory)
        .map(Storage.Entry::name);
  }

  private Location location(String database) {
    return root.child(database + DATABASE_SUFFIX);
  }

  private Location location(TableName name) {
    return location(name.database()).child(name.table());
  }

  private static boolean isValid(TableName name) {
    return databaseNameFault(name.database()).isEmpty() && tableNameFault(name.table()).isEmpty();
  }

  private static void requireValid(TableName name) {
    requireValid("database", name.database(), databaseNameFault(name.database()));
    requireValid("table", name.table(), tableNameFault(name.table()));
  }

  private static void requireValid(String what, String name, Optional<String> fault) {
    if (fault.isPresent()) {
      throw new MillraceException(
          "Cannot name a %s '%s': %s. Choose another name."
              .formatted(what, name.replaceAll("\\p{Cc}", "?"), fault.get()));
    }
  }

  private static Optional<String> databaseNameFault(String name) {
    return name.equalsIgnoreCase(SYSTEM_DATABASE)
        ? Optional.of("the name is reserved for procedures")
        : directoryNameFault(name);
  }

  private static Optional<String> tableNameFault(String name) {
    return name.contains("$") ? Optional.of("'$' marks a system table") : directoryNameFault(name);
  }

  private static Optional<String> directoryNameFault(String name) {
    if (name.isBlank()) {
      return Optional.of("the name is empty");
    } else if (name.equals(".") || name.equals("..") || name.contains("/")) {
      return Optional.of("it would be read as a path");
    } else if (name.chars().anyMatch(Character::isISOControl)) {
      return Optional.of("it holds a control character");
    }
    return Optional.empty();
  }
}
