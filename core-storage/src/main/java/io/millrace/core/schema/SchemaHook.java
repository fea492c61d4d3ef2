package io.millrace.core.schema;

import io.millrace.core.options.Options;
import io.millrace.core.store.Hook;
import io.millrace.core.store.TableStore;
import io.millrace.core.value.table.TableSchema;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Adds a feature's own rules to those of all schemas. */
public interface SchemaHook extends Hook {
  /**
   * Completes the options of a schema that is being made.
   *
   * @param base null for a new table
   */
  default void settle(@Nullable TableSchema base, Map<String, String> options, SchemaRules rules) {}

  /** Refuses a schema that does not fit the feature. */
  default void check(TableSchema schema, SchemaRules rules) {}

  /** Refuses an option that an ALTER or a write sets. */
  default void requireSettable(TableSchema schema, String key, String value, SchemaRules rules) {}

  /** Refuses an ALTER, or a write's options. */
  default void requireKept(TableSchema before, TableSchema after, SchemaRules rules) {}

  /** Refuses a new definition of a table that has a history. */
  default void requireReplaceable(String table, TableSchema before, TableSchema after) {}

  /** Refuses a schema that cannot be stored where it is to go. */
  default void requireStorable(TableStore next, Options before, SchemaRules rules) {}
}
