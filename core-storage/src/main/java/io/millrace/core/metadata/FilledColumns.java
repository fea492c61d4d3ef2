package io.millrace.core.metadata;

import io.millrace.core.value.Field;
import io.millrace.core.value.table.TableSchema;
import java.io.Serializable;
import java.util.BitSet;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The columns in which a file's statistics count a value. Most files of a table agree in this, so
 * it is far less to send to a task than the statistics.
 *
 * @param positions among the columns that the statistics cover
 * @param covered their names; null for all
 */
public record FilledColumns(BitSet positions, @Nullable List<String> covered)
    implements Serializable {
  public static FilledColumns of(DataFile file) {
    List<@Nullable Long> nullCounts = file.valueStats().stats().nullCounts();
    BitSet positions = new BitSet();
    for (int i = 0; i < nullCounts.size(); i++) {
      Long nulls = nullCounts.get(i);
      positions.set(i, nulls != null && nulls < file.rowCount());
    }
    return new FilledColumns(positions, FileStats.coveredColumns(file));
  }

  /** For a column of the schema that the file was written with. */
  public boolean contains(TableSchema fileSchema, Field column) {
    int position =
        covered == null
            ? Field.indexOf(fileSchema.fields(), column.id())
            : covered.indexOf(column.name());
    return position >= 0 && positions.get(position);
  }
}
