package io.millrace.core.schema;

import io.millrace.core.UnsupportedFeatureException;
import io.millrace.core.options.RefusedOption;
import io.millrace.core.options.RefusedOptions;
import io.millrace.core.value.table.TableSchema;
import java.util.List;
import java.util.function.Predicate;
import io.millrace.core.metadata.TableSchema;

/** One thing for which a table is refused. */
interface Refusal {
  void check(TableSchema schema, SchemaRules rules);
}
