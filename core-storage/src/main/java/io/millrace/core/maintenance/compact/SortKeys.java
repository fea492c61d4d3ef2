package io.millrace.core.maintenance.compact;

import io.millrace.core.scan.merge.KeyEncoder;
import io.millrace.core.value.AtomicType;
import io.millrace.core.value.Field;
import io.millrace.core.value.Value;
import io.millrace.core.value.vector.BytesVector;
import io.millrace.core.value.vector.FlatVector;
import io.millrace.core.value.vector.LongVector;
import io.millrace.core.value.vector.Vector;
import io.millrace.core.value.vector.Vectors;
import java.util.ArrayList;
import java.util.List;

/**
 * Gives rows byte strings in the wanted order: the partition, the place on the curve if there is
 * one, and then each column with nulls first. A curve runs over the values' ranks in a sample, so
 * that every column counts alike whatever its range.
 */
final class SortKeys {
  private static final int RANK_BITS = 16;
  private static final int LEADING_COLUMNS = 2;

  private final SortOrder.Curve curve;
  private final FlatVector[] samples;
  private final KeyEncoder encoder;
  private final Vector[] parts;
  private final int[] point;

  /** Takes, for each column, some of its values in ascending order. */
  SortKeys(SortOrder.Curve curve, List<Field> columns, List<List<Value>> sample) {
    this.curve = curve;
    samples = new FlatVector[columns.size()];
    List<Field> fields = new ArrayList<>();
    fields.add(new Field(0, "partition", AtomicType.INT));
    fields.add(new Field(0, "place", AtomicType.STRING));
    for (int i = 0; i < samples.length; i++) {
      samples[i] = (FlatVector) Vectors.of(columns.get(i).type());
      for (Value value : sample.get(i)) {
        samples[i].appendRepeated(value, 1);
      }
      fields.add(new Field(0, "present", AtomicType.BOOLEAN));
      fields.add(columns.get(i));
    }
    encoder = new KeyEncoder(fields);
    parts = Vectors.of(fields);
    point = new int[samples.length];
  }

  /** The result is valid until the next call. */
  BytesVector encode(int partition, FlatVector[] columns, int rowCount) {
    parts[0].clear();
    ((LongVector) parts[0]).appendRepeated(Value.ofLong(partition), rowCount);
    parts[1].clear();
    for (int row = 0; row < rowCount; row++) {
      appendPlace(columns, row, (BytesVector) parts[1]);
    }
    for (int i = 0; i < columns.length; i++) {
      LongVector present = (LongVector) parts[LEADING_COLUMNS + 2 * i];
      present.clear();
      for (int row = 0; row < rowCount; row++) {
        present.append(columns[i].isNull(row) ? 0 : 1);
      }
      parts[LEADING_COLUMNS + 2 * i + 1] = columns[i];
    }
    return (BytesVector) encoder.encode(parts, rowCount);
  }

  private void appendPlace(FlatVector[] columns, int row, BytesVector places) {
    int bits = curve == SortOrder.Curve.ORDER ? 0 : RANK_BITS * point.length;
    int start = places.appendUnfilled(bits / Byte.SIZE);
    if (bits == 0) {
      return;
    }
    for (int i = 0; i < point.length; i++) {
      point[i] = rank(samples[i], columns[i], row);
    }
    if (curve == SortOrder.Curve.HILBERT) {
      toHilbert(point);
    }
    byte[] out = places.data();
    for (int bit = 0; bit < bits; bit++) {
      int next = point[bit % point.length] >>> (RANK_BITS - 1 - bit / point.length) & 1;
      int at = start + bit / Byte.SIZE;
      out[at] = (byte) (out[at] << 1 | next);
    }
  }

  /** The share of the sample that is below a value, in {@link #RANK_BITS} bits. */
  private static int rank(FlatVector sample, FlatVector column, int row) {
    int low = 0;
    int high = column.isNull(row) ? 0 : sample.size();
    while (low < high) {
      int middle = (low + high) >>> 1;
      if (sample.compare(middle, column, row) < 0) {
        low = middle + 1;
      } else {
        high = middle;
      }
    }
    return (int)
        Math.min((1 << RANK_BITS) - 1, ((long) low << RANK_BITS) / Math.max(1, sample.size()));
  }

  /** Skilling's transform: afterwards, interleaving the bits gives the place on a Hilbert curve. */
  private static void toHilbert(int[] axes) {
    for (int bit = 1 << (RANK_BITS - 1); bit > 1; bit >>>= 1) {
      for (int i = 0; i < axes.length; i++) {
        if ((axes[i] & bit) != 0) {
          axes[0] ^= bit - 1;
        } else {
          int differing = (axes[0] ^ axes[i]) & (bit - 1);
          axes[0] ^= differing;
          axes[i] ^= differing;
        }
      }
    }
    for (int i = 1; i < axes.length; i++) {
      axes[i] ^= axes[i - 1];
    }
    int flips = 0;
    for (int bit = 1 << (RANK_BITS - 1); bit > 1; bit >>>= 1) {
      flips ^= (axes[axes.length - 1] & bit) != 0 ? bit - 1 : 0;
    }
    for (int i = 0; i < axes.length; i++) {
      axes[i] ^= flips;
    }
  }
}
