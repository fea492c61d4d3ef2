package io.millrace.core.format.index;

import static io.millrace.core.io.codec.FormatException.check;

import io.millrace.core.value.Value;
import io.millrace.core.value.predicate.Domain;
import io.millrace.core.value.predicate.Range;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.roaringbitmap.RoaringBitmap;

/**
 * The code of each row's key, as one bitmap (a slice) for each bit of the codes.
 *
 * <pre>
 * i32 length of the header: i8 version, i32 rows, i32 keys, [least key, greatest key],
 *                           i32 length of the dictionary
 * {@link KeyDictionary}
 * i32 length of the header: i8 version, i8 slices, i32 length of the non-null rows,
 *                           i32 slices * 8; for each slice: i32 offset, i32 length
 * bitmap of the non-null rows; slices, lowest bit first
 * </pre>
 */
final class RangeBitmapIndex implements ColumnIndex {
  static final int VERSION = 1;

  private final int rowCount;
  private final int keyCount;
  private final KeyDictionary dictionary;
  private final IndexInput nonNullRows;
  private final List<IndexInput> slices = new ArrayList<>();

  RangeBitmapIndex(IndexInput in, KeyType keyType, int rowCount) {
    this.rowCount = rowCount;
    IndexInput header = in.take(in.nextInt());
    header.expectVersion(Byte.BYTES, VERSION, "a range bitmap");
    header.expect(Integer.BYTES, rowCount, "the row count of a range bitmap");
    keyCount = header.nextInt();
    check(keyCount <= rowCount, "a range bitmap has more values than rows");
    List<Value> ends =
        keyCount > 0 ? List.of(keyType.read(header), keyType.read(header)) : List.of();
    dictionary = new KeyDictionary(in.take(header.nextInt()), keyType, keyCount);
    header.expectEnd();
    check(ends.isEmpty() || ends.get(0).equals(dictionary.firstKey()), "its least values differ");

    int sliceCount = sliceCount(keyCount);
    in.expect(Integer.BYTES, sliceHeaderBytes(sliceCount), "the length of the slices' header");
    IndexInput table = in.take(sliceHeaderBytes(sliceCount));
    table.expectVersion(Byte.BYTES, VERSION, "the slices");
    table.expect(Byte.BYTES, sliceCount, "the number of slices");
    nonNullRows = in.take(table.nextInt());
    table.expect(Integer.BYTES, sliceCount * 2L * Integer.BYTES, "the length of the slice offsets");
    int slicesLength = in.remaining();
    for (int bit = 0; bit < sliceCount; bit++) {
      table.expect(Integer.BYTES, slicesLength - in.remaining(), "the offset of a slice");
      slices.add(in.take(table.nextInt()));
    }
    in.expectEnd();
  }

  static int sliceCount(int keyCount) {
    return Math.max(1, Long.SIZE - Long.numberOfLeadingZeros(keyCount - 1L));
  }

  static int sliceHeaderBytes(int sliceCount) {
    return 2 * Byte.BYTES + 2 * Integer.BYTES * (1 + sliceCount);
  }

  @Override
  public Optional<RoaringBitmap> select(Domain keys, RoaringBitmap rows) {
    RoaringBitmap codes = new RoaringBitmap();
    for (Range range : keys.ranges()) {
      long from = range.low() == null ? 0 : dictionary.rank(range.low());
      long to = range.high() == null ? keyCount : dictionary.rank(range.high());
      codes.add(from, to);
    }
    if (codes.isEmpty() && !keys.includesNull()) {
      return Optional.of(new RoaringBitmap());
    }
    RoaringBitmap nonNull = load(nonNullRows);
    check(nonNull.getCardinality() >= keyCount, "a range bitmap has more values than rows");
    Search search = new Search(codes);
    if (!codes.isEmpty()) {
      search.descend(RoaringBitmap.and(rows, nonNull), 0, slices.size());
    }
    if (keys.includesNull()) {
      search.found.or(RoaringBitmap.andNot(rows, nonNull));
    }
    return Optional.of(search.found);
  }

  private RoaringBitmap load(IndexInput bitmap) {
    return bitmap.whole().bitmap(bitmap.length(), rowCount);
  }

  /** Halves the codes from their highest bit down, until a half is wanted whole or not at all. */
  private final class Search {
    private final RoaringBitmap codes;
    private final RoaringBitmap found = new RoaringBitmap();
    private final Map<Integer, RoaringBitmap> loaded = new HashMap<>();

    Search(RoaringBitmap codes) {
      this.codes = codes;
    }

    /** Sorts out rows whose codes differ from {@code first} only in their lowest {@code bits}. */
    void descend(RoaringBitmap rows, long first, int bits) {
      if (rows.isEmpty()) {
        return;
      }
      check(first < keyCount, "a row has a value that the dictionary lacks");
      long end = Math.min(keyCount, first + (1L << bits));
      long wanted = codes.rangeCardinality(first, end);
      if (wanted == end - first) {
        found.or(rows);
      } else if (wanted > 0) {
        int bit = bits - 1;
        RoaringBitmap slice = loaded.computeIfAbsent(bit, each -> load(slices.get(each)));
        descend(RoaringBitmap.andNot(rows, slice), first, bit);
        descend(RoaringBitmap.and(rows, slice), first + (1L << bit), bit);
      }
    }
  }
}
