package io.millrace.core.write;

import io.millrace.core.merge.KeyEncoder;
import io.millrace.core.merge.KeySorter;
import io.millrace.core.merge.Refs;
import io.millrace.core.metadata.TableSchema;
import io.millrace.core.types.Field;
import io.millrace.core.vector.Batch;
import io.millrace.core.vector.FlatVector;
import io.millrace.core.vector.Vector;
import java.util.ArrayList;
import java.util.List;

/** Holds batches as they came, and gives their rows back by bucket, sorted and merged by key. */
final class WriteBuffer {
  private static final int BATCH_ROWS = 4096;
  // A row's bucket, and the references and prefixes that sorting it takes.
  private static final int SORT_BYTES_PER_ROW = 3 * Integer.BYTES + 2 * Long.BYTES;

  private final List<Field> fields;
  private final List<Field> keyFields;
  private final List<Batch> batches = new ArrayList<>();
  private final List<int[]> routes = new ArrayList<>();
  private final List<FlatVector> keys = new ArrayList<>();
  private int rowCount;
  private long retainedBytes;

  WriteBuffer(TableSchema schema) {
    fields = schema.fields();
    keyFields = schema.keyFields();
  }

  /** Keeps the batch itself, with the index of each row's bucket. */
  void add(Batch rows, int[] bucketIndexes) {
    batches.add(rows);
    routes.add(bucketIndexes);
    rowCount += rows.rowCount();
    retainedBytes += (long) SORT_BYTES_PER_ROW * rows.rowCount();
    retainedBytes += rows.columns().stream().mapToLong(Vector::retainedBytes).sum();
    if (!keyFields.isEmpty()) {
      Vector[] keyColumns =
          keyFields.stream()
              .map(key -> rows.column(Field.indexOf(fields, key.id())))
              .toArray(Vector[]::new);
      FlatVector encoded = new KeyEncoder(keyFields).encode(keyColumns, rows.rowCount());
      keys.add(encoded);
      retainedBytes += keyColumns.length > 1 ? encoded.retainedBytes() : 0;
    }
  }

  boolean isEmpty() {
    return batches.isEmpty();
  }

  boolean isFull(long maxBytes) {
    return retainedBytes >= maxBytes || batches.size() == Refs.MAX_CHUNKS;
  }

  /**
   * Hands all rows to {@code sink}, bucket by bucket, and empties the buffer. An append table's
   * rows keep their order; of a key table's, the last for each key comes, in key order.
   */
  void drain(int bucketCount, Sink sink) {
    int[] ends = new int[bucketCount];
    int[] refs = groupByBucket(ends);
    KeySorter sorter =
        keyFields.isEmpty() ? null : new KeySorter(keys.toArray(FlatVector[]::new), refs);
    Vector[][] sources = new Vector[fields.size()][batches.size()];
    for (int column = 0; column < sources.length; column++) {
      for (int batch = 0; batch < batches.size(); batch++) {
        sources[column][batch] = batches.get(batch).column(column);
      }
    }
    Vector[] out = Vector.of(fields);
    for (int bucket = 0, start = 0; bucket < bucketCount; start = ends[bucket++]) {
      int end =
          sorter == null ? ends[bucket] : keepLastOfEachKey(sorter, refs, start, ends[bucket]);
      for (int from = start; from < end; from += BATCH_ROWS) {
        int to = Math.min(end, from + BATCH_ROWS);
        for (int column = 0; column < out.length; column++) {
          out[column].clear();
          Refs.gather(sources[column], refs, from, to, out[column]);
        }
        sink.accept(bucket, Batch.of(out, to - from));
      }
    }
    batches.clear();
    routes.clear();
    keys.clear();
    rowCount = 0;
    retainedBytes = 0;
  }

  /** A stable counting sort, which leaves in {@code ends} where each bucket's refs end. */
  private int[] groupByBucket(int[] ends) {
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

  private static int keepLastOfEachKey(KeySorter sorter, int[] refs, int from, int to) {
    sorter.sort(from, to);
    int end = from;
    for (int i = from; i < to; i++) {
      if (i == to - 1 || sorter.compare(refs[i], refs[i + 1]) != 0) {
        refs[end++] = refs[i];
      }
    }
    return end;
  }

  /** Takes the rows of one bucket, a batch at a time. */
  interface Sink {
    void accept(int bucketIndex, Batch rows);
  }
}
