package io.millrace.core.value.vector;

import java.util.Arrays;
import java.util.List;

/** Some rows, as one vector for each column. It has a row count even with no columns. */
public record Batch(List<Vector> columns, int rowCount) {
  /** About the most that a batch of several rows should hold, which is 4,096 rows of 2 KB. */
  public static final long MAX_BYTES = 8L << 20;

  public Batch {
    columns = List.copyOf(columns);
  }

  public static Batch of(Vector[] columns, int rowCount) {
    return new Batch(Arrays.asList(columns), rowCount);
  }

  public Vector column(int index) {
    return columns.get(index);
  }

  /** The heap that its vectors hold, spare capacity included. */
  public long retainedBytes() {
    return columns.stream().mapToLong(Vector::retainedBytes).sum();
  }
}
