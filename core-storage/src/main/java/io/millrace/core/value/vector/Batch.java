package io.millrace.core.value.vector;

import java.util.Arrays;
import java.util.List;

/** Some rows, as one vector for each column. It has a row count even with no columns. */
public record Batch(List<Vector> columns, int rowCount) {
  public Batch {
    columns = List.copyOf(columns);
  }

  public static Batch of(Vector[] columns, int rowCount) {
    return new Batch(Arrays.asList(columns), rowCount);
  }

  public Vector column(int index) {
    return columns.get(index);
  }
}
