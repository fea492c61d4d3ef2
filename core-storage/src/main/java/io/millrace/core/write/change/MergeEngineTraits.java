package io.millrace.core.write.change;

import io.millrace.core.options.MergeOptions;
import io.millrace.core.options.Options;
import io.millrace.core.scan.merge.MergeRules;
import io.millrace.core.value.Field;
import io.millrace.core.value.table.TableSchema;
import java.util.List;
import java.util.Locale;

/**
 * Which changes of a key table's row one more record can express. For the others, the row's stored
 * records must be erased.
 */
public final class MergeEngineTraits {
  private final TableSchema schema;
  private final Options options;
  private final MergeOptions.Engine engine;

  public MergeEngineTraits(TableSchema schema) {
    this.schema = schema;
    options = schema.options();
    engine = options.get(MergeOptions.ENGINE);
  }

  /** Whether a key's last record is simply its row, so that every change is one more record. */
  public boolean lastRecordWins() {
    return engine == MergeOptions.Engine.DEDUPLICATE
        && deletes()
        && options.find(MergeOptions.SEQUENCE_FIELD).orElse(List.of()).isEmpty();
  }

  /** Whether a delete record removes the row, and leaves nothing for the key's next row to meet. */
  boolean deletes() {
    if (options.get(MergeOptions.IGNORE_DELETE)) {
      return false;
    }
    // A delete record's values seed the key's next row, and the input changelog needs the old ones.
    return switch (engine) {
      case DEDUPLICATE -> true;
      case FIRST_ROW -> false;
      case PARTIAL_UPDATE -> options.get(MergeOptions.PARTIAL_UPDATE_REMOVES) && !logsInput();
      case AGGREGATION ->
          options.get(MergeOptions.AGGREGATION_REMOVES) && !logsInput() && aggregatesStartAfresh();
    };
  }

  /** Whether a record that is no older replaces every value that it has. */
  boolean overwrites() {
    return engine == MergeOptions.Engine.DEDUPLICATE || keepsValuesUnderNulls();
  }

  boolean keepsValuesUnderNulls() {
    return engine == MergeOptions.Engine.PARTIAL_UPDATE
        && options.columnsWith(MergeOptions.SEQUENCE_GROUP).isEmpty();
  }

  boolean logsInput() {
    return options.get(MergeOptions.CHANGELOG_PRODUCER) == MergeOptions.ChangelogProducer.INPUT;
  }

  /** The columns that a retraction carries. The others are null. */
  List<Field> retractionFields() {
    List<Field> ordering = new MergeRules(schema).sequenceFields();
    return schema.fields().stream()
        .filter(field -> logsInput() || !field.type().nullable() || ordering.contains(field))
        .toList();
  }

  // A NOT NULL column keeps its old value in the delete record, and a first value is never reset.
  private boolean aggregatesStartAfresh() {
    return schema.fields().stream()
            .allMatch(
                field -> field.type().nullable() || schema.primaryKeys().contains(field.name()))
        && options.asMap().entrySet().stream()
            .noneMatch(
                option ->
                    option.getKey().endsWith("aggregate-function")
                        && option.getValue().strip().toLowerCase(Locale.ROOT).startsWith("first_"));
  }
}
