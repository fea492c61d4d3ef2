package io.millrace.core.write;

import io.millrace.core.metadata.Bucket;
import io.millrace.core.metadata.ManifestEntry;
import io.millrace.core.options.ChangelogOptions;
import io.millrace.core.scan.merge.Refs;
import io.millrace.core.scan.read.KeyJoin;
import io.millrace.core.store.TableStore;
import io.millrace.core.value.Field;
import io.millrace.core.value.RowKind;
import io.millrace.core.value.table.SystemFields;
import io.millrace.core.value.table.TableSchema;
import io.millrace.core.value.vector.Batch;
import io.millrace.core.value.vector.LongVector;
import io.millrace.core.value.vector.Vector;
import io.millrace.core.value.vector.Vectors;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * Turns the records that keys had before and after a change into changelog files. Unless {@link
 * #finish} has handed them over, closing deletes them.
 */
public final class ChangelogWriter implements AutoCloseable {
  private static final int BEFORE = 0;
  private static final int AFTER = 1;

  private final RollingWriter files;
  private final int kindColumn;
  private final int @Nullable [] comparedColumns;
  private final boolean logsDeletes;
  private final boolean logsOldValues;
  private final Vector[] output;
  private final LongVector kinds;
  private final Vector[] sides = new Vector[2];
  // One more, since an update is never parted.
  private final int[] refs = new int[WriteBuffer.BATCH_ROWS + 1];

  /** Leaves out the records that the table's options ask it to. */
  public ChangelogWriter(TableStore target) {
    List<Field> fields = target.schema().recordFields();
    files = RollingWriter.ofChangelog(target);
    kindColumn = fields.indexOf(SystemFields.VALUE_KIND);
    output = Vectors.of(fields);
    kinds = (LongVector) output[kindColumn];
    TableSchema schema = target.schema();
    boolean keepsAll = !ChangelogOptions.isByCompaction(schema.options());
    logsDeletes = keepsAll || !schema.options().get(ChangelogOptions.IGNORE_DELETE);
    logsOldValues = keepsAll || !schema.options().get(ChangelogOptions.IGNORE_UPDATE_BEFORE);
    List<String> uncompared = new ArrayList<>(schema.primaryKeys());
    boolean byOption = schema.options().get(ChangelogOptions.SKIPS_UNCHANGED);
    if (byOption) {
      schema.options().find(ChangelogOptions.UNCOMPARED_FIELDS).ifPresent(uncompared::addAll);
    }
    comparedColumns =
        byOption
            ? IntStream.range(0, schema.fields().size())
                .filter(column -> !uncompared.contains(fields.get(column).name()))
                .toArray()
            : null;
  }

  /**
   * Logs a stretch of {@code count} keys, in key order. Both sides have the columns {@link
   * TableSchema#recordFields}, and for each key its row or {@link KeyJoin#ABSENT}. A retraction
   * counts as absent.
   */
  public void write(
      Bucket bucket,
      Vector[] before,
      int[] beforeRows,
      Vector[] after,
      int[] afterRows,
      int count) {
    for (int i = 0; i < count; i++) {
      boolean existed = exists(before, beforeRows[i]);
      if (!exists(after, afterRows[i])) {
        if (existed && logsDeletes) {
          add(RowKind.DELETE, BEFORE, beforeRows[i]);
        }
      } else if (!existed) {
        add(RowKind.INSERT, AFTER, afterRows[i]);
      } else if (!isSkipped(before, beforeRows[i], after, afterRows[i])) {
        if (logsOldValues) {
          add(RowKind.UPDATE_BEFORE, BEFORE, beforeRows[i]);
        }
        add(RowKind.UPDATE_AFTER, AFTER, afterRows[i]);
      }
      if (kinds.size() >= WriteBuffer.BATCH_ROWS) {
        flush(bucket, before, after);
      }
    }
    flush(bucket, before, after);
  }

  /** Completes the files and lists them in the order written. */
  public List<ManifestEntry> finish() {
    return files.finish();
  }

  @Override
  public void close() {
    files.close();
  }

  private boolean exists(Vector[] side, int row) {
    return row != KeyJoin.ABSENT && !RowKind.isRetraction(((LongVector) side[kindColumn]).get(row));
  }

  private boolean isSkipped(Vector[] before, int beforeRow, Vector[] after, int afterRow) {
    if (comparedColumns == null) {
      return false;
    }
    for (int column : comparedColumns) {
      if (!Vectors.isSame(before[column], beforeRow, after[column], afterRow)) {
        return false;
      }
    }
    return true;
  }

  private void add(RowKind kind, int side, int row) {
    refs[kinds.size()] = Refs.of(side, row);
    kinds.append(kind.code());
  }

  private void flush(Bucket bucket, Vector[] before, Vector[] after) {
    int count = kinds.size();
    if (count == 0) {
      return;
    }
    for (int column = 0; column < output.length; column++) {
      if (column != kindColumn) {
        sides[BEFORE] = before[column];
        sides[AFTER] = after[column];
        output[column].clear();
        Refs.gather(sides, refs, 0, count, output[column]);
      }
    }
    files.write(bucket, Batch.of(output, count));
    kinds.clear();
  }
}
