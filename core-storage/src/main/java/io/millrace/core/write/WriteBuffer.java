package io.millrace.core.write;

import io.millrace.core.scan.merge.KeySorter;
import io.millrace.core.scan.merge.Refs;
import io.millrace.core.value.Field;
import io.millrace.core.value.table.SystemFields;
import io.millrace.core.value.table.TableSchema;
import io.millrace.core.value.vector.Batch;
import io.millrace.core.value.vector.Vector;
import io.millrace.core.value.vector.Vectors;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Holds batches as they came, and gives their rows back by bucket, sorted and merged by key. */
final class WriteBuffer {
  static final int BATCH_ROWS = 4096;
  // A row's bucket, and the references and prefixes that sorting it takes.
  private static final int SORT_BYTES_PER_ROW = 3 * Integer.BYTES + 2 * Long.BYTES;

  private final List<Field> fields;
  private final List<Field> drainedFields;
  private final @Nullable KeyReducer reducer;
  private final List<Batch> batches = new ArrayList<>();
  private final List<int[]> routes = new ArrayList<>();
  // For each batch, the mean size of its rows.
  private long[] rowBytes = new long[16];
  private boolean hasLargeRows;
  private int rowCount;
  private long retainedBytes;

  /** For batches of the table's columns and, in a key table, the row kind. */
  WriteBuffer(TableSchema schema) {
    fields = new ArrayList<>(schema.fields());
    if (schema.hasPrimaryKey()) {
      fields.add(SystemFields.VALUE_KIND);
    }
    drainedFields = SequenceStamp.withLayer(schema, fields);
    reducer = schema.hasPrimaryKey() ? new KeyReducer(schema, fields) : null;
  }

  /** Keeps the batch itself, with the index of each row's bucket. */
  void add(Batch rows, int[] bucketIndexes) {
    batches.add(rows);
    routes.add(bucketIndexes);
    rowCount += rows.rowCount();
    retainedBytes += (long) SORT_BYTES_PER_ROW * rows.rowCount();
    long bytes = rows.retainedBytes();
    if (batches.size() > rowBytes.length) {
      rowBytes = Arrays.copyOf(rowBytes, 2 * rowBytes.length);
    }
    rowBytes[batches.size() - 1] = bytes / rows.rowCount();
    // A task's last batch has few rows in vectors that were sized for many.
    hasLargeRows |=
        bytes > Math.max(Batch.MAX_BYTES / 8, Batch.MAX_BYTES / BATCH_ROWS * rows.rowCount());
    retainedBytes += bytes;
    retainedBytes += reducer == null ? 0 : reducer.add(rows);
  }

  boolean isEmpty() {
    return batches.isEmpty();
  }

  long bytes() {
    return retainedBytes;
  }

  boolean isFull(long maxBytes) {
    return retainedBytes >= maxBytes || batches.size() == Refs.MAX_CHUNKS;
  }

  /**
   * Hands all rows to {@code sink}, bucket by bucket, and empties the buffer. An append table's
   * rows keep their order; a key table's are merged to one for each key and {@link
   * SystemFields#LAYER}, in key order.
   *
   * @param unmerged also takes every row of a key table, by key and then in the order of merging
   */
  void drain(int bucketCount, Sink sink, @Nullable Sink unmerged) {
    int[] ends = new int[bucketCount];
    int[] refs = groupByBucket(routes, rowCount, ends);
    KeySorter sorter = reducer == null ? null : reducer.sorter(refs);
    Vector[][] sources = new Vector[fields.size()][batches.size()];
    for (int column = 0; column < sources.length; column++) {
      for (int batch = 0; batch < batches.size(); batch++) {
        sources[column][batch] = batches.get(batch).column(column);
      }
    }
    Vector[] out = Vectors.of(drainedFields);
    Vector[] copied = Vectors.of(fields);
    for (int bucket = 0, start = 0; bucket < bucketCount; start = ends[bucket++]) {
      int end = ends[bucket];
      if (sorter != null) {
        sorter.sort(start, end);
      }
      for (int from = start; from < end; ) {
        Stream.of(out).forEach(Vector::clear);
        int to = endByBytes(refs, from, end);
        from =
            reducer == null || sorter == null
                ? copy(refs, from, Math.min(to, from + BATCH_ROWS), sources, out)
                : reducer.reduce(sorter, from, sorter.endOfKey(to - 1, end), sources, out);
        sink.accept(bucket, Batch.of(out, out[0].size()));
      }
      for (int from = start; unmerged != null && from < end; ) {
        Stream.of(copied).forEach(Vector::clear);
        int to = Math.min(endByBytes(refs, from, end), from + BATCH_ROWS);
        from = copy(refs, from, to, sources, copied);
        unmerged.accept(bucket, Batch.of(copied, copied[0].size()));
      }
    }
    batches.clear();
    routes.clear();
    if (reducer != null) {
      reducer.clear();
    }
    rowCount = 0;
    retainedBytes = 0;
    hasLargeRows = false;
  }

  /** A stable counting sort, which leaves in {@code ends} where each bucket's refs end. */
  static int[] groupByBucket(List<int[]> routes, int rowCount, int[] ends) {
    for (int[] route : routes) {
      for (int bucket : route) {
        ends[bucket]++;
      }
    }
    for (int bucket = 0, start = 0; bucket < ends.length; bucket++) {
      int count = ends[bucket];
      ends[bucket] = start;
      start += count;
    }
    int[] refs = new int[rowCount];
    for (int batch = 0; batch < routes.size(); batch++) {
      int[] route = routes.get(batch);
      for (int row = 0; row < route.length; row++) {
        refs[ends[route[row]]++] = Refs.of(batch, row);
      }
    }
    return refs;
  }

  /** Where a batch that begins at {@code from} must end for the size of its rows. */
  private int endByBytes(int[] refs, int from, int end) {
    if (!hasLargeRows) {
      return end;
    }
    int to = from;
    for (long bytes = 0; to < end && to - from < BATCH_ROWS && bytes < Batch.MAX_BYTES; to++) {
      bytes += rowBytes[Refs.chunk(refs[to])];
    }
    return to;
  }

  private static int copy(int[] refs, int from, int to, Vector[][] sources, Vector[] out) {
    for (int column = 0; column < out.length; column++) {
      Refs.gather(sources[column], refs, from, to, out[column]);
    }
    return to;
  }

  /** Takes the rows of one bucket, a batch at a time. */
  interface Sink {
    void accept(int bucketIndex, Batch rows);
  }
}
