package io.millrace.core.value.table;

import io.millrace.core.value.Field;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * A table as a user describes it.
 *
 * @param fields their ids are ignored, and assigned at creation
 * @param options may hold {@code primary-key} and {@code partition}
 */
public record TableDefinition(
    List<Field> fields,
    List<String> partitionKeys,
    Map<String, String> options,
    @Nullable String comment) {

  public TableDefinition {
    fields = List.copyOf(fields);
    partitionKeys = List.copyOf(partitionKeys);
    options = Collections.unmodifiableMap(new LinkedHashMap<>(options));
  }

  /** Only the keys of the options, since a value may be a secret. */
  @Override
  public String toString() {
    return "TableDefinition[%s, %s, %s]".formatted(fields, partitionKeys, options.keySet());
  }
}
