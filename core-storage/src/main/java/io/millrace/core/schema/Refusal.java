package io.millrace.core.schema;

import io.millrace.core.value.table.TableSchema;

/** One thing for which a table is refused. */
interface Refusal {
  void check(TableSchema schema, SchemaRules rules);
}
