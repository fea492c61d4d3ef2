package io.millrace.core.format.index;

import io.millrace.core.value.vector.BytesVector;
import io.millrace.core.value.vector.FlatVector;
import io.millrace.core.value.vector.LongVector;
import java.util.Arrays;
import java.util.stream.IntStream;
import org.apache.hadoop.util.IndexedSortable;
import org.apache.hadoop.util.QuickSort;

/** Gathers the distinct keys of a column, and for each row which of them it has. */
final class KeyCoder {
  static final int NULL = -1;

  private static final long SPREAD = 0x9E3779B97F4A7C15L;

  private final KeyType keyType;
  // In order of arrival: the position is the key's id.
  private final FlatVector keys;
  // Open addressing. A fingerprint is the number itself, or the hash of a string.
  private long[] fingerprints = new long[64];
  private int[] idsPlusOne = new int[64];
  private int[] rowIds = new int[0];
  private int rowCount;

  KeyCoder(KeyType keyType) {
    this.keyType = keyType;
    this.keys = keyType.isBytes() ? new BytesVector() : new LongVector();
  }

  void add(FlatVector values, int count) {
    if (rowCount + count > rowIds.length) {
      rowIds = Arrays.copyOf(rowIds, Math.max(rowCount + count, rowCount + rowCount / 2));
    }
    for (int row = 0; row < count; row++) {
      rowIds[rowCount++] = values.isNull(row) ? NULL : idOf(values, row);
    }
  }

  long retainedBytes() {
    return keys.retainedBytes()
        + (long) (Long.BYTES + Integer.BYTES) * fingerprints.length
        + (long) Integer.BYTES * rowIds.length;
  }

  /** Sorts the keys. The coder is of no use afterwards. */
  Coded finish() {
    int[] idsByCode = IntStream.range(0, keys.size()).toArray();
    if (idsByCode.length > 0) {
      new QuickSort().sort(new ByKey(idsByCode), 0, idsByCode.length);
    }
    int[] codesById = new int[idsByCode.length];
    for (int code = 0; code < idsByCode.length; code++) {
      codesById[idsByCode[code]] = code;
    }
    for (int row = 0; row < rowCount; row++) {
      rowIds[row] = rowIds[row] == NULL ? NULL : codesById[rowIds[row]];
    }
    FlatVector sorted = keyType.isBytes() ? new BytesVector() : new LongVector();
    sorted.appendRows(keys, idsByCode, 0, idsByCode.length);
    return new Coded(sorted, rowIds, rowCount);
  }

  private int idOf(FlatVector values, int row) {
    boolean isBytes = keys instanceof BytesVector;
    long fingerprint = isBytes ? keyType.hash(values, row) : keyType.number(values, row);
    int mask = fingerprints.length - 1;
    int slot = home(fingerprint, mask);
    for (; idsPlusOne[slot] != 0; slot = (slot + 1) & mask) {
      int id = idsPlusOne[slot] - 1;
      if (fingerprints[slot] == fingerprint && (!isBytes || values.compare(row, keys, id) == 0)) {
        return id;
      }
    }
    if (keys instanceof BytesVector strings && values instanceof BytesVector source) {
      strings.append(source.data(), source.start(row), source.length(row));
    } else {
      ((LongVector) keys).append(fingerprint);
    }
    fingerprints[slot] = fingerprint;
    idsPlusOne[slot] = keys.size();
    if (keys.size() > fingerprints.length / 3 * 2) {
      grow();
    }
    return keys.size() - 1;
  }

  private void grow() {
    long[] oldFingerprints = fingerprints;
    int[] oldIds = idsPlusOne;
    fingerprints = new long[2 * oldIds.length];
    idsPlusOne = new int[2 * oldIds.length];
    int mask = fingerprints.length - 1;
    for (int old = 0; old < oldIds.length; old++) {
      if (oldIds[old] != 0) {
        int slot = home(oldFingerprints[old], mask);
        while (idsPlusOne[slot] != 0) {
          slot = (slot + 1) & mask;
        }
        fingerprints[slot] = oldFingerprints[old];
        idsPlusOne[slot] = oldIds[old];
      }
    }
  }

  private static int home(long fingerprint, int mask) {
    return (int) ((fingerprint * SPREAD) >>> Long.numberOfLeadingZeros(mask));
  }

  /** A column as its keys in ascending order, and a code for each row: its key's position. */
  static final class Coded {
    private final FlatVector keys;
    private final int[] codes;
    private final int rowCount;

    private Coded(FlatVector keys, int[] codes, int rowCount) {
      this.keys = keys;
      this.codes = codes;
      this.rowCount = rowCount;
    }

    FlatVector keys() {
      return keys;
    }

    int rowCount() {
      return rowCount;
    }

    /** The position of the row's key, or {@link KeyCoder#NULL}. */
    int code(int row) {
      return codes[row];
    }
  }

  private final class ByKey implements IndexedSortable {
    private final int[] ids;

    ByKey(int[] ids) {
      this.ids = ids;
    }

    @Override
    public int compare(int left, int right) {
      return keys.compare(ids[left], keys, ids[right]);
    }

    @Override
    public void swap(int left, int right) {
      int id = ids[left];
      ids[left] = ids[right];
      ids[right] = id;
    }
  }
}
