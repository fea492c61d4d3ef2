package io.millrace.core.write.change;

import io.millrace.core.value.Field;
import io.millrace.core.value.RowType;
import io.millrace.core.value.table.MetadataFields;
import io.millrace.core.value.table.TableSchema;
import java.util.List;

/**
 * The hidden column by which a statement names the rows that it changes. In an append table it is
 * the row's file and position. In a key table it holds the old values that the change needs.
 */
public final class RowId {
  private RowId() {}

  public static Field of(TableSchema schema) {
    return new Field(
        MetadataFields.ROW_ID, "__millrace_row_id", new RowType(members(schema), false));
  }

  static List<Field> members(TableSchema schema) {
    if (!schema.hasPrimaryKey()) {
      return List.of(MetadataFields.FILE_PATH, MetadataFields.ROW_INDEX);
    }
    MergeEngineTraits traits = new MergeEngineTraits(schema);
    return traits.keepsValuesUnderNulls() ? schema.fields() : traits.retractionFields();
  }
}
