package io.millrace.core.value.table;

import io.millrace.core.value.AtomicType;
import io.millrace.core.value.Field;
import io.millrace.core.value.RowType;
import io.millrace.core.value.TypeKind;
import io.millrace.core.value.predicate.Predicate;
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

  /** The {@link RowKind#changeType} of a row of the change feed. */
  public static final Field CHANGE_TYPE =
      new Field(Integer.MAX_VALUE - 16, "_change_type", AtomicType.STRING);

  public static final Field COMMIT_VERSION =
      new Field(Integer.MAX_VALUE - 17, "_commit_version", AtomicType.BIGINT);

  public static final Field COMMIT_TIMESTAMP =
      new Field(
          Integer.MAX_VALUE - 18,
          "_commit_timestamp",
          AtomicType.of(TypeKind.TIMESTAMP_LTZ, AtomicType.MAX_LONG_TIMESTAMP_PRECISION));

  /** Those that the change feed has after the table's own. */
  public static final List<Field> OF_CHANGES =
      List.of(CHANGE_TYPE, COMMIT_VERSION, COMMIT_TIMESTAMP);

  private MetadataFields() {}

  /** What a filter implies about the other columns than {@link #OF_CHANGES}. */
  public static Predicate ofStoredColumns(Predicate filter) {
    return filter.rewrite(test -> OF_CHANGES.contains(test.column()) ? Predicate.always() : test);
  }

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
