package io.millrace.core.value.table;

import io.millrace.core.value.AtomicType;
import io.millrace.core.value.Field;
import io.millrace.core.value.RowType;
import java.util.List;

/**
 * Columns that no file stores. A read supplies them, to tell what a row is and where it is from.
 */
public final class MetadataFields {
  /** The {@link RowKind#symbol} of a record; {@code +I} in an append table. */
  public static final Field ROW_KIND =
      new Field(Integer.MAX_VALUE - 10, "rowkind", AtomicType.STRING);

  /** The file of the row or, where several records were folded, of the newest. */
  public static final Field FILE_PATH =
      new Field(Integer.MAX_VALUE - 11, "__paimon_file_path", AtomicType.STRING);

  /** The position in that file, from 0. Deleted rows count. */
  public static final Field ROW_INDEX =
      new Field(Integer.MAX_VALUE - 12, "__paimon_row_index", AtomicType.BIGINT);

  public static final Field BUCKET =
      new Field(Integer.MAX_VALUE - 13, "__paimon_bucket", AtomicType.INT);

  public static final int PARTITION_ID = Integer.MAX_VALUE - 14;

  /** A struct of other columns, which statements that change rows ask for. */
  public static final int ROW_ID = Integer.MAX_VALUE - 15;

  private MetadataFields() {}

  /** Those that a query may select beside a table's own columns. */
  public static List<Field> of(TableSchema schema) {
    List<Field> members =
        schema.partitionFields().stream()
            .map(
                field ->
                    field.type().kind().isString()
                        ? field.withType(AtomicType.STRING.withNullable(field.type().nullable()))
                        : field)
            .toList();
    Field partition = new Field(PARTITION_ID, "__paimon_partition", new RowType(members, true));
    return List.of(FILE_PATH, ROW_INDEX, partition, BUCKET);
  }
}
