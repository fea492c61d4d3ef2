package io.millrace.core.format.orc;

import io.millrace.core.value.vector.FlatVector;
import io.millrace.core.value.vector.Vector;
import org.apache.hadoop.hive.ql.exec.vector.ColumnVector;

/**
 * A vector that the library decodes into, and the way from there into one of ours.
 *
 * @param picker is not called when every row is null
 */
record VectorImport(ColumnVector source, Picker picker) {
  /** Appends the values at {@code rows[0..count)}, which ascend, with anything for a null. */
  interface Picker {
    void append(int[] rows, int count, Vector out);
  }

  void append(int[] rows, int count, Vector out) {
    if (count == 0 || (source.isRepeating && !source.noNulls && source.isNull[0])) {
      out.appendNulls(count);
      return;
    }
    int start = out.size();
    out.reserve(count);
    picker.append(rows, count, out);
    if (!source.noNulls && !source.isRepeating) {
      for (int i = 0; i < count; i++) {
        if (source.isNull[rows[i]]) {
          out.markNull(start + i);
          if (out instanceof FlatVector flat) {
            flat.slots()[start + i] = 0;
          }
        }
      }
    }
  }
}
