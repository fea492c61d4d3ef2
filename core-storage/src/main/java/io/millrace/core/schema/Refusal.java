package io.millrace.core.schema;

import io.millrace.core.UnsupportedFeatureException;
import io.millrace.core.options.RefusedOption;
import io.millrace.core.options.RefusedOptions;
import io.millrace.core.value.table.TableSchema;
import java.util.List;
import java.util.function.Predicate;

/** How to tell that a table uses one feature that Millrace lacks. */
interface Refusal {
  /** Throws {@link UnsupportedFeatureException} if the schema uses the feature. */
  void check(String action, TableSchema schema);

  /** A feature that shows in the columns or keys, or in several options together. */
  static Refusal ofShape(String feature, Predicate<TableSchema> isUsed, String wayOut) {
    return (action, schema) -> {
      if (isUsed.test(schema)) {
        throw new UnsupportedFeatureException(action, feature, wayOut);
      }
    };
  }

  /** The features that one option turns on, and that stop this much. */
  static List<Refusal> ofOptions(RefusedOption.Stops stops) {
    return RefusedOptions.ALL.stream()
        .filter(option -> option.stops() == stops)
        .<Refusal>map(option -> (action, schema) -> option.requireOff(action, schema.options()))
        .toList();
  }
}
