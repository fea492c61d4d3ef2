package io.millrace.core.format.index;

import static io.millrace.core.io.codec.FormatException.check;

import io.millrace.core.io.codec.UnknownFormatException;
import io.millrace.core.value.Value;
import io.millrace.core.value.predicate.Domain;
import io.millrace.core.value.predicate.Range;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.NavigableSet;
import java.util.Objects;
import java.util.Optional;
import java.util.TreeSet;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.roaringbitmap.RoaringBitmap;

/**
 * The rows of each distinct key.
 *
 * <pre>
 * i8 version, i32 rows, i32 keys, i8 has nulls, [their place]
 * version 1: for each key, in any order: key, place
 * version 2: i32 blocks; each: first key, i32 offset
 *            i32 length of the blocks; each: i32 entries; each, ascending: key, place
 * bitmaps
 * </pre>
 *
 * A place is an i32 offset among the bitmaps and, in version 2, an i32 length. A negative offset is
 * the complement of the key's only row.
 */
final class BitmapIndex implements ColumnIndex {
  // A range over more blocks than this has so many bitmaps that testing the rows is quicker.
  private static final int MAX_BLOCKS_OF_RANGES = 4;

  private final KeyType keyType;
  private final int rowCount;
  private final int version;
  private final @Nullable Place nulls;
  private final List<Value> firstKeys = new ArrayList<>();
  private final List<IndexInput> blocks = new ArrayList<>();
  private final IndexInput bitmaps;

  // Version 1 alone: its entries, and the offsets from which their lengths follow.
  private final List<Entry> unblocked = new ArrayList<>();
  private final NavigableSet<Integer> offsets = new TreeSet<>();

  BitmapIndex(IndexInput in, KeyType keyType, int rowCount) {
    this.keyType = keyType;
    this.rowCount = rowCount;
    version = in.nextByte();
    if (version != 1 && version != 2) {
      throw new UnknownFormatException("version %d of a bitmap index".formatted(version));
    }
    in.expect(Integer.BYTES, rowCount, "the row count of a bitmap index");
    int keyCount = in.nextInt();
    int hasNulls = in.nextByte();
    check(
        (hasNulls == 0 || hasNulls == 1)
            && keyCount >= 0
            && keyCount <= rowCount - hasNulls
            && (keyCount + hasNulls > 0 || rowCount == 0),
        "a bitmap index has an impossible number of values");
    nulls = hasNulls == 1 ? readPlace(in) : null;
    if (version == 1) {
      for (int i = 0; i < keyCount; i++) {
        unblocked.add(new Entry(keyType.read(in), readPlace(in)));
      }
    } else {
      readDirectory(in);
      check(
          blocks.size() <= keyCount && blocks.isEmpty() == (keyCount == 0),
          "a bitmap index has an impossible number of blocks");
    }
    bitmaps = in.take(in.remaining());
    if (version == 1) {
      offsets.add(bitmaps.length());
      check(offsets.first() == 0, "a bitmap index is longer than its content");
    }
  }

  @Override
  public Optional<RoaringBitmap> select(Domain keys, RoaringBitmap rows) {
    // Each row has one key or none, so it is as good to know the rows that do not match.
    Domain others = keys.complement();
    BitSet ownBlocks = blocksOf(keys);
    BitSet otherBlocks = blocksOf(others);
    boolean byOthers =
        !isPoints(keys)
            && (isPoints(others) || otherBlocks.cardinality() < ownBlocks.cardinality());
    Domain sought = byOthers ? others : keys;
    BitSet soughtBlocks = byOthers ? otherBlocks : ownBlocks;
    if (!isPoints(sought) && soughtBlocks.cardinality() > MAX_BLOCKS_OF_RANGES) {
      return Optional.empty();
    }
    RoaringBitmap found = rowsAt(placesOf(sought, soughtBlocks));
    return Optional.of(
        byOthers ? RoaringBitmap.andNot(rows, found) : RoaringBitmap.and(rows, found));
  }

  /** Whether each range is as narrow as equality makes it: one number, or the two zeros. */
  private static boolean isPoints(Domain keys) {
    return keys.ranges().stream().allMatch(range -> Domain.of(range).values(2).isPresent());
  }

  private void readDirectory(IndexInput in) {
    List<Integer> bounds = new ArrayList<>();
    for (int remaining = in.nextInt(); remaining > 0; remaining--) {
      Value key = keyType.read(in);
      check(
          firstKeys.isEmpty() || firstKeys.get(firstKeys.size() - 1).compareTo(key) < 0,
          "the blocks of a bitmap index are out of order");
      firstKeys.add(key);
      bounds.add(in.nextInt());
    }
    IndexInput area = in.take(in.nextInt());
    bounds.add(area.length());
    check(bounds.get(0) == 0, "the first block of a bitmap index is misplaced");
    for (int i = 0; i < firstKeys.size(); i++) {
      blocks.add(area.part(bounds.get(i), bounds.get(i + 1) - bounds.get(i)));
    }
  }

  private BitSet blocksOf(Domain keys) {
    BitSet touched = new BitSet();
    for (Range range : keys.ranges()) {
      int from = 0;
      if (range.low() != null) {
        int found = Collections.binarySearch(firstKeys, range.low());
        from = found >= 0 ? found : Math.max(0, ~found - 1);
      }
      int to = range.high() == null ? blocks.size() : SortedKeys.rank(firstKeys, range.high());
      touched.set(from, Math.max(from, to));
    }
    // Only the block itself can confirm the first key, on whose word all lower keys are absent.
    if (touched.isEmpty() && !blocks.isEmpty() && !keys.ranges().isEmpty()) {
      touched.set(0);
    }
    return touched;
  }

  private List<Place> placesOf(Domain keys, BitSet touched) {
    List<Place> places = new ArrayList<>();
    if (nulls != null && keys.includesNull()) {
      places.add(nulls);
    }
    Stream.concat(Stream.of(unblocked), touched.stream().mapToObj(this::readBlock))
        .flatMap(List::stream)
        .filter(entry -> keys.contains(entry.key()))
        .forEach(entry -> places.add(entry.place()));
    return places;
  }

  private List<Entry> readBlock(int block) {
    IndexInput in = blocks.get(block).whole().prefetch();
    List<Entry> entries = new ArrayList<>();
    for (int remaining = in.nextInt(); remaining > 0; remaining--) {
      entries.add(new Entry(keyType.read(in), readPlace(in)));
    }
    in.expectEnd();
    SortedKeys.checkPart(entries.stream().map(Entry::key).toList(), firstKeys, block);
    return entries;
  }

  private Place readPlace(IndexInput in) {
    int offset = in.nextInt();
    if (version > 1) {
      return new Place(offset, in.nextInt());
    }
    check(offset < 0 || offsets.add(offset), "two values share a bitmap");
    return new Place(offset, 0);
  }

  private RoaringBitmap rowsAt(List<Place> places) {
    places.sort(Comparator.comparingInt(Place::offset));
    IndexInput in = bitmaps.whole();
    return RoaringBitmap.or(places.stream().map(place -> rowsAt(place, in)).iterator());
  }

  private RoaringBitmap rowsAt(Place place, IndexInput in) {
    int offset = place.offset();
    if (offset < 0) {
      check(~offset < rowCount, "a value is in a row that the data file lacks");
      return RoaringBitmap.bitmapOf(~offset);
    }
    int length =
        version > 1
            ? place.length()
            : Objects.requireNonNullElse(offsets.higher(offset), offset) - offset;
    RoaringBitmap rows = in.seek(offset).bitmap(length, rowCount);
    check(!rows.isEmpty(), "a value is in no row");
    return rows;
  }

  private record Place(int offset, int length) {}

  private record Entry(Value key, Place place) {}
}
