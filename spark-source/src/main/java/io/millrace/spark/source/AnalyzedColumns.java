package io.millrace.spark.source;

import io.millrace.core.MillraceException;
import io.millrace.core.format.deletion.DeletionVectors;
import io.millrace.core.options.WriteOptions;
import io.millrace.core.store.TableIdentity;
import io.millrace.core.value.Field;
import io.millrace.core.value.table.TableSchema;
import io.millrace.core.version.TableVersion;

/**
 * The columns that Spark resolved a query against, which need not be those of the version it reads.
 */
final class AnalyzedColumns {
  private AnalyzedColumns() {}

  /**
   * Reconciles the version with the columns that Spark expects. They differ if the table was
   * altered after the query was resolved, or if a read option, which Spark hands over only after
   * that, travels to an older schema.
   */
  static TableVersion reconcile(TableSchema analyzed, TableVersion version) {
    TableSchema schema = version.schema();
    // In a table that was dropped and created again, the field ids mean something else.
    if (schema.id() < analyzed.id() && TableIdentity.hasHad(version.table().schemas(), analyzed)) {
      if (schema.id() < WriteOptions.firstSchemaId(analyzed.options())) {
        throw new MillraceException(
            "Cannot read that version of table %s with today's columns: the table was replaced since. Use VERSION AS OF, or the option 'versionAsOf'."
                .formatted(version.table().name()));
      }
      // The schema that is read decides whether deletion vectors apply.
      if (DeletionVectors.areEnabled(analyzed)
          != DeletionVectors.areEnabled(version.table().schemas().read(schema.id()))) {
        throw new MillraceException(
            ("Cannot read that version of table %s with today's columns: deletion vectors were"
                    + " switched since. Use VERSION AS OF, or the option 'versionAsOf'.")
                .formatted(version.table().name()));
      }
      return version.withSchema(analyzed.withOptions(schema.options()));
    }
    for (Field expected : analyzed.fields()) {
      if (schema.fields().stream().noneMatch(field -> isSameColumn(field, expected))) {
        throw new MillraceException(
            ("Cannot read table %s: its column '%s' has changed since the query was defined."
                    + " Create the DataFrame or view again.")
                .formatted(version.table().name(), expected.name()));
      }
    }
    return version;
  }

  private static boolean isSameColumn(Field left, Field right) {
    return left.id() == right.id()
        && left.name().equals(right.name())
        && left.type().equals(right.type());
  }
}
