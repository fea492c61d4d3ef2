package io.millrace.core.format.index;

import io.millrace.core.format.file.DictionaryBuilder;
import io.millrace.core.io.codec.ByteSink;
import io.millrace.core.value.Field;
import io.millrace.core.value.vector.BytesVector;
import io.millrace.core.value.vector.FlatVector;
import io.millrace.core.value.vector.LongVector;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.stream.IntStream;
import org.apache.commons.lang3.ArrayUtils;
import org.apache.hadoop.util.IndexedSortable;
import org.apache.hadoop.util.QuickSort;
import org.roaringbitmap.RoaringBitmap;

/** Gathers the distinct keys of a column, and for each row which of them it has. */
abstract class CodedIndexBuilder implements IndexBuilder {
  static final int NULL = -1;

  final KeyType keyType;
  private final DictionaryBuilder dictionary;
  private int[] rowIds = new int[0];
  private int rowCount;

  CodedIndexBuilder(Field column) {
    keyType = new KeyType(column.atomicType());
    dictionary = new DictionaryBuilder(newKeys(), 0);
  }

  /**
   * The index's payload.
   *
   * @param keys in ascending order
   * @param codes for each row the position of its key, or {@link #NULL}
   */
  abstract ByteSink write(FlatVector keys, int[] codes);

  @Override
  public void add(FlatVector values, int count) {
    FlatVector keys = keyType.keysOf(values, count);
    int[] ids = new int[count];
    Arrays.fill(ids, NULL);
    for (int from = 0, to = 0; from < count; from = ++to) {
      while (to < count && !values.isNull(to)) {
        to++;
      }
      dictionary.lookUp(keys, from, to, ids, Long.MAX_VALUE);
    }
    if (rowCount + count > rowIds.length) {
      rowIds = Arrays.copyOf(rowIds, Math.max(rowCount + count, rowCount + rowCount / 2));
    }
    System.arraycopy(ids, 0, rowIds, rowCount, count);
    rowCount += count;
  }

  @Override
  public long retainedBytes() {
    return dictionary.retainedBytes() + (long) Integer.BYTES * rowIds.length;
  }

  @Override
  public ByteSink finish() {
    FlatVector keys = dictionary.entries();
    int[] idsByCode = IntStream.range(0, keys.size()).toArray();
    if (idsByCode.length > 0) {
      new QuickSort().sort(byKey(keys, idsByCode), 0, idsByCode.length);
    }
    int[] codesById = new int[idsByCode.length];
    for (int code = 0; code < idsByCode.length; code++) {
      codesById[idsByCode[code]] = code;
    }
    rowIds = Arrays.copyOf(rowIds, rowCount);
    Arrays.setAll(rowIds, row -> rowIds[row] == NULL ? NULL : codesById[rowIds[row]]);
    FlatVector sorted = newKeys();
    sorted.appendRows(keys, idsByCode, 0, idsByCode.length);
    return write(sorted, rowIds);
  }

  /** Appends a bitmap in its smallest form, and gives its length. */
  static int put(RoaringBitmap bitmap, ByteSink out) {
    bitmap.runOptimize();
    int length = bitmap.serializedSizeInBytes();
    int at = out.appendUnfilled(length);
    bitmap.serialize(ByteBuffer.wrap(out.array(), at, length));
    return length;
  }

  private FlatVector newKeys() {
    return keyType.isBytes() ? new BytesVector() : new LongVector();
  }

  private static IndexedSortable byKey(FlatVector keys, int[] ids) {
    return new IndexedSortable() {
      @Override
      public int compare(int left, int right) {
        return keys.compare(ids[left], keys, ids[right]);
      }

      @Override
      public void swap(int left, int right) {
        ArrayUtils.swap(ids, left, right);
      }
    };
  }
}
