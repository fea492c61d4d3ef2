package io.millrace.core.store;

import io.millrace.core.options.WriteOptions;
import io.millrace.core.value.table.TableSchema;

/**
 * Tells a table from another that has taken its place. The format gives it no id, but each of its
 * schemas holds the time at which it was made.
 */
public final class TableIdentity {
  private TableIdentity() {}

  /** Whether two are the same stored schema, whatever options a statement has laid over it. */
  public static boolean isSame(TableSchema one, TableSchema other) {
    return one.withOptions(other.options()).equals(other);
  }

  /** Whether a schema is in the history of the table that is there now. */
  public static boolean hasHad(SchemaStore schemas, TableSchema seen) {
    return schemas.find(seen.id()).filter(stored -> isSame(stored, seen)).isPresent();
  }

  /** Whether the table has been neither dropped nor replaced between two of its schemas. */
  public static boolean continues(SchemaStore schemas, TableSchema seen, TableSchema latest) {
    return (isSame(latest, seen) || hasHad(schemas, seen))
        && WriteOptions.firstSchemaId(latest.options())
            == WriteOptions.firstSchemaId(seen.options());
  }
}
