package io.millrace.core.scan.read;

import static java.util.Objects.requireNonNull;

import io.millrace.core.metadata.BinaryRow;
import io.millrace.core.metadata.DataFile;
import io.millrace.core.value.Field;
import io.millrace.core.value.Value;
import io.millrace.core.value.predicate.Domain;
import io.millrace.core.value.predicate.Predicate;
import io.millrace.core.value.predicate.Range;
import io.millrace.core.value.vector.FlatVector;
import io.millrace.core.value.vector.Vector;
import io.millrace.core.value.vector.Vectors;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.roaringbitmap.RoaringBitmap;

/** Translates between rows of sorted files and ranges of keys. */
final class KeyRanges {
  // About a page: reading fewer rows than this around a candidate saves nothing.
  private static final int MIN_GAP_ROWS = 16_384;
  private static final int MAX_CLUSTERS = 256;
  private static final int MAX_COVERING_RANGES = 1024;

  private final List<Field> keyFields;

  KeyRanges(List<Field> keyFields) {
    this.keyFields = keyFields;
  }

  /** The key at one row of a file. */
  List<Value> keyAt(TableFile file, int row) {
    return keysAt(file, RoaringBitmap.bitmapOf(row)).get(0);
  }

  /** The first row whose key is not below {@code key}; the row count if there is none. */
  int firstRowFrom(TableFile file, List<Value> key) {
    Predicate below = compare(key, 0, true);
    RoaringBitmap mayBeBelow = file.candidates(below, file.allRows());
    RoaringBitmap mayBeEither = file.candidates(compare(key, 0, false), mayBeBelow);
    return mayBeBelow.getCardinality()
        - mayBeEither.getCardinality()
        + RowFilter.matching(file, below, mayBeEither).getCardinality();
  }

  /** Asks early for what {@link #firstRowFrom} reads. */
  void expectSearch(TableFile file, List<Value> key) {
    RoaringBitmap mayBeBelow = file.candidates(compare(key, 0, true), file.allRows());
    file.expect(keyFields, file.candidates(compare(key, 0, false), mayBeBelow));
  }

  /** A filter on the key columns that holds at these rows of a file, and at few other keys. */
  Predicate around(TableFile file, RoaringBitmap rows) {
    if (rows.isEmpty()) {
      return Predicate.never();
    }
    return between(clusterEnds(file, rows));
  }

  /**
   * As {@link #around}, for a search in other files, where keys that are neighbours here may lie
   * far apart. Of few rows it names every key.
   */
  Predicate covering(TableFile file, RoaringBitmap rows) {
    int count = rows.getCardinality();
    if (count == 0) {
      return Predicate.never();
    }
    int step = (count - 1) / MAX_COVERING_RANGES + 1;
    List<Integer> ends = new ArrayList<>();
    for (long first = 0; first < count; first += step) {
      ends.add(rows.select((int) first));
      ends.add(rows.select((int) Math.min(count, first + step) - 1));
    }
    return between(keysAt(file, ends));
  }

  /** Takes the first and the last key of each cluster, in turn. */
  private Predicate between(List<List<Value>> ends) {
    // A column narrows the search only while each cluster is constant in the columns before it.
    List<Predicate> tests = new ArrayList<>();
    boolean constantSoFar = true;
    for (int column = 0; column < keyFields.size() && constantSoFar; column++) {
      List<Range> ranges = new ArrayList<>();
      for (int i = 0; i < ends.size(); i += 2) {
        Value first = ends.get(i).get(column);
        Value last = ends.get(i + 1).get(column);
        ranges.add(Range.closed(first, last));
        constantSoFar &= first.equals(last);
      }
      tests.add(Predicate.test(keyFields.get(column), new Domain(ranges, false)));
    }
    return Predicate.and(tests);
  }

  /** The first and the last key of each cluster of nearby rows, in turn. */
  private List<List<Value>> clusterEnds(TableFile file, RoaringBitmap rows) {
    long rowCount = file.meta().rowCount();
    long gap = Math.max(MIN_GAP_ROWS, rowCount / MAX_CLUSTERS);
    List<Integer> ends = new ArrayList<>();
    long covered = 0;
    for (long first = rows.first(); first >= 0; ) {
      long last = first;
      for (long next = first; next >= 0 && next - last <= gap; next = following(rows, last)) {
        last = rows.previousValue((int) Math.min(Integer.MAX_VALUE, next + gap));
      }
      ends.add((int) first);
      ends.add((int) last);
      covered += last - first + 1;
      first = following(rows, last);
    }
    if (covered > rowCount / 2) {
      DataFile.Keys keys = file.meta().keys();
      return List.of(values(keys.min()), values(keys.max()));
    }
    return keysAt(file, ends);
  }

  private List<List<Value>> keysAt(TableFile file, List<Integer> ends) {
    RoaringBitmap wanted = new RoaringBitmap();
    ends.forEach(wanted::add);
    List<List<Value>> keys = keysAt(file, wanted);
    return ends.stream().map(row -> keys.get(wanted.rank(row) - 1)).toList();
  }

  private static long following(RoaringBitmap rows, long row) {
    return rows.nextValue((int) row + 1);
  }

  private List<List<Value>> keysAt(TableFile file, RoaringBitmap rows) {
    int[] positions = rows.toArray();
    Vector[] columns = Vectors.of(keyFields);
    file.columns(keyFields, rows).read(positions, positions.length, columns);
    return IntStream.range(0, positions.length)
        .mapToObj(
            row ->
                Stream.of(columns)
                    .map(column -> requireNonNull(((FlatVector) column).valueAt(row)))
                    .toList())
        .toList();
  }

  private List<Value> values(BinaryRow key) {
    return key.values(keyFields).stream().<Value>map(Objects::requireNonNull).toList();
  }

  /** Keys below {@code key}, or else those not below it, comparing from one column on. */
  private Predicate compare(List<Value> key, int column, boolean below) {
    Field field = keyFields.get(column);
    Value value = key.get(column);
    // Built from ranges, since SQL's comparisons would take -0.0 and 0.0 for one key.
    Domain less = Domain.of(new Range(null, value));
    if (column == keyFields.size() - 1) {
      return Predicate.test(field, below ? less : less.otherValues());
    }
    Domain equal = Domain.of(Range.closed(value, value));
    return Predicate.or(
        List.of(
            Predicate.test(field, below ? less : less.union(equal).otherValues()),
            Predicate.and(List.of(Predicate.test(field, equal), compare(key, column + 1, below)))));
  }
}
