package io.millrace.core.scan.read;

import io.millrace.core.value.Field;
import io.millrace.core.value.vector.Batch;
import io.millrace.core.value.vector.BatchReader;
import io.millrace.core.value.vector.FlatVector;
import io.millrace.core.value.vector.Vector;
import io.millrace.core.value.vector.Vectors;
import java.util.List;
import java.util.Optional;

/**
 * Walks two readers that each give at most one record for a key, in key order, and pairs their keys
 * up a stretch at a time. Every key of either side appears once, in order.
 */
public final class KeyJoin implements AutoCloseable {
  /** The row of a side that lacks the key. */
  public static final int ABSENT = -1;

  private final Side left;
  private final Side right;
  private int size;

  public KeyJoin(Side left, Side right) {
    this.left = left;
    this.right = right;
  }

  /** Moves to the next stretch, which ends where a batch of either side does. */
  public boolean next() {
    boolean hasLeft = left.hasRows();
    boolean hasRight = right.hasRows();
    left.reserve(left.size + right.size);
    right.reserve(left.size + right.size);
    size = 0;
    if (hasLeft && hasRight) {
      while (left.row < left.size && right.row < right.size) {
        pair(compareKeys());
      }
    } else {
      while (left.row < left.size || right.row < right.size) {
        pair(hasLeft ? -1 : 1);
      }
    }
    return size > 0;
  }

  /** The number of keys in the stretch. */
  public int size() {
    return size;
  }

  @Override
  public void close() {
    try {
      left.reader.close();
    } finally {
      right.reader.close();
    }
  }

  private void pair(int order) {
    left.rows[size] = order <= 0 ? left.row++ : ABSENT;
    right.rows[size++] = order >= 0 ? right.row++ : ABSENT;
  }

  private int compareKeys() {
    for (int i = 0; i < left.keyColumns.length; i++) {
      int order =
          ((FlatVector) left.columns[left.keyColumns[i]])
              .compare(left.row, (FlatVector) right.columns[right.keyColumns[i]], right.row);
      if (order != 0) {
        return order;
      }
    }
    return 0;
  }

  /** One of the two readers, and its part in the present stretch. */
  public static final class Side {
    private final BatchReader reader;
    private final int[] keyColumns;
    private final Vector[] columns;
    private int[] rows = new int[0];
    private int row;
    private int size;
    private long passed;
    private boolean ended;

    /** The reader gives {@code fields}, among which are the {@code keyFields}. */
    public Side(BatchReader reader, List<Field> fields, List<Field> keyFields) {
      this.reader = reader;
      keyColumns = keyFields.stream().mapToInt(key -> Field.indexOf(fields, key.id())).toArray();
      columns = Vectors.of(fields);
    }

    public Vector column(int index) {
      return columns[index];
    }

    /** The reader's columns. The array is the same for every stretch. */
    public Vector[] columns() {
      return columns;
    }

    /** For each key of the stretch, its row in this side's columns, or {@link #ABSENT}. */
    public int[] rows() {
      return rows;
    }

    /** The place of one of the stretch's rows among all that the reader gives. */
    long ordinal(int rowOfStretch) {
      return passed + rowOfStretch;
    }

    /** Whether no later stretch has a row of this side. */
    public boolean isExhausted() {
      return ended;
    }

    private boolean hasRows() {
      while (row == size && !ended) {
        Optional<Batch> batch = reader.next();
        ended = batch.isEmpty();
        passed += size;
        row = 0;
        size = batch.map(Batch::rowCount).orElse(0);
        batch.ifPresent(present -> present.columns().toArray(columns));
      }
      return !ended;
    }

    private void reserve(int count) {
      if (rows.length < count) {
        rows = new int[count];
      }
    }
  }
}
