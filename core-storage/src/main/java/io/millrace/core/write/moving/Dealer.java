package io.millrace.core.write.moving;

import io.millrace.core.metadata.DataFile;
import io.millrace.core.metadata.ManifestEntry;
import io.millrace.core.store.TableStore;
import io.millrace.core.value.Field;
import io.millrace.core.value.RowKind;
import io.millrace.core.value.table.SystemFields;
import io.millrace.core.value.vector.Batch;
import io.millrace.core.value.vector.LongVector;
import io.millrace.core.value.vector.Vector;
import io.millrace.core.value.vector.Vectors;
import io.millrace.core.write.RollingWriter;
import io.millrace.core.write.ScatteringWriter;
import io.millrace.core.write.SequenceStamp;
import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Writes records to the places that are chosen for them, with the partition values of those. Unless
 * {@link #finish} has handed the files over, closing deletes them.
 */
final class Dealer implements Router.Choices, AutoCloseable {
  private final Places places;
  private final int[] partitionColumns;
  private final int kindColumn;
  private final SequenceStamp stamp;
  private final ScatteringWriter writer;
  private final Vector[] copies;
  // For each record that is to be written of the present batch.
  private int[] rows = new int[0];
  private int[] targets = new int[0];
  private boolean[] isDelete = new boolean[0];
  private int count;

  /**
   * For batches of {@code columns}, which begin with {@link TableSchema#recordFields}.
   *
   * @param sequence the number of the records of data; null for a changelog
   */
  Dealer(TableStore target, List<Field> columns, Places places, @Nullable Long sequence) {
    this.places = places;
    partitionColumns =
        target.schema().partitionFields().stream().mapToInt(columns::indexOf).toArray();
    kindColumn = columns.indexOf(SystemFields.VALUE_KIND);
    stamp = new SequenceStamp(target.schema(), sequence);
    copies = Vectors.of(columns);
    writer =
        new ScatteringWriter(
            columns,
            places::bucket,
            () ->
                sequence == null
                    ? RollingWriter.ofChangelog(target)
                    : new RollingWriter(target, 0, DataFile.Source.APPEND));
  }

  @Override
  public void add(int row, int place, boolean asDelete) {
    if (count == rows.length) {
      rows = Arrays.copyOf(rows, 2 * count + 16);
      targets = Arrays.copyOf(targets, rows.length);
      isDelete = Arrays.copyOf(isDelete, rows.length);
    }
    rows[count] = row;
    targets[count] = place;
    isDelete[count++] = asDelete;
  }

  /** Writes what has been chosen of a batch. */
  void write(Batch records) {
    for (int from = 0; from < count; from += records.rowCount()) {
      write(records, from, Math.min(count, from + records.rowCount()));
    }
    count = 0;
  }

  /** Lets the keys start again. */
  void endRun() {
    writer.endRun();
  }

  List<ManifestEntry> finish() {
    return writer.finish();
  }

  @Override
  public void close() {
    writer.close();
  }

  private void write(Batch records, int from, int to) {
    for (int column = 0; column < copies.length; column++) {
      copies[column].clear();
      copies[column].appendRows(records.column(column), rows, from, to);
    }
    int[] partitions = new int[to - from];
    long[] kinds = ((LongVector) copies[kindColumn]).slots();
    for (int i = from; i < to; i++) {
      partitions[i - from] = places.partitionOf(targets[i]);
      kinds[i - from] = isDelete[i] ? RowKind.DELETE.code() : kinds[i - from];
    }
    for (int i = 0; i < partitionColumns.length; i++) {
      copies[partitionColumns[i]].clear();
      copies[partitionColumns[i]].appendRows(places.values(i), partitions, 0, partitions.length);
    }
    writer.write(stamp.on(Batch.of(copies, to - from)), Arrays.copyOfRange(targets, from, to));
  }
}
