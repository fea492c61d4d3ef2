package io.millrace.spark;

import io.millrace.core.UnsupportedFeatureException;
import io.millrace.core.catalog.Warehouse;
import io.millrace.spark.catalog.NamedWarehouse;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import org.apache.spark.sql.catalyst.analysis.NamespaceAlreadyExistsException;
import org.apache.spark.sql.catalyst.analysis.NoSuchNamespaceException;
import org.apache.spark.sql.catalyst.analysis.NonEmptyNamespaceException;
import org.apache.spark.sql.connector.catalog.NamespaceChange;
import org.apache.spark.sql.connector.catalog.SupportsNamespaces;

/** The half of {@link MillraceCatalog} that offers a warehouse's databases as namespaces. */
abstract class WarehouseNamespaces implements SupportsNamespaces {
  /** With the settings of stores as they are now. */
  abstract NamedWarehouse connected();

  @Override
  public String[] defaultNamespace() {
    return new String[] {Warehouse.DEFAULT_DATABASE};
  }

  @Override
  public String[][] listNamespaces() {
    return warehouse().databases().stream()
        .map(database -> new String[] {database})
        .toArray(String[][]::new);
  }

  @Override
  public String[][] listNamespaces(String[] namespace) throws NoSuchNamespaceException {
    if (namespace.length == 0) {
      return listNamespaces();
    }
    requireDatabase(namespace);
    return new String[0][];
  }

  @Override
  public boolean namespaceExists(String[] namespace) {
    return namespace.length == 1 && warehouse().databaseExists(namespace[0]);
  }

  @Override
  public Map<String, String> loadNamespaceMetadata(String[] namespace)
      throws NoSuchNamespaceException {
    requireDatabase(namespace);
    return Map.of();
  }

  @Override
  public void createNamespace(String[] namespace, Map<String, String> metadata)
      throws NamespaceAlreadyExistsException {
    String action = "create namespace " + String.join(".", namespace);
    connected().requireWritable(action);
    if (namespace.length != 1) {
      throw new UnsupportedFeatureException(action, "nested namespaces", "Use a name of one part.");
    }
    Set<String> given = new TreeSet<>(metadata.keySet());
    given.remove(SupportsNamespaces.PROP_OWNER); // Spark adds it unasked.
    if (!given.isEmpty()) {
      throw new UnsupportedFeatureException(
          action,
          "properties of a namespace " + given,
          "A namespace is only a directory in the warehouse: leave them out.");
    }
    if (!warehouse().createDatabase(namespace[0])) {
      throw new NamespaceAlreadyExistsException(namespace);
    }
  }

  @Override
  public void alterNamespace(String[] namespace, NamespaceChange... changes)
      throws NoSuchNamespaceException {
    throw new UnsupportedFeatureException(
        "alter namespace " + requireDatabase(namespace),
        "ALTER NAMESPACE",
        "A namespace is only a directory in the warehouse: set properties on its tables.");
  }

  @Override
  public boolean dropNamespace(String[] namespace, boolean cascade)
      throws NoSuchNamespaceException, NonEmptyNamespaceException {
    String database = requireDatabase(namespace);
    connected().requireWritable("drop namespace " + database);
    if (!cascade && !warehouse().tables(database).isEmpty()) {
      throw new NonEmptyNamespaceException(namespace);
    }
    warehouse().dropDatabase(database);
    return true;
  }

  final String requireDatabase(String[] namespace) throws NoSuchNamespaceException {
    if (!namespaceExists(namespace)) {
      throw new NoSuchNamespaceException(namespace);
    }
    return namespace[0];
  }

  final Warehouse warehouse() {
    return connected().warehouse();
  }
}
