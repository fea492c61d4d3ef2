package io.millrace.core.format.index;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.millrace.core.MillraceException;
import io.millrace.core.testing.PaimonRows;
import io.millrace.core.testing.RandomData;
import io.millrace.core.testing.Rows;
import io.millrace.core.value.AtomicType;
import io.millrace.core.value.Field;
import io.millrace.core.value.Location;
import io.millrace.core.value.TypeKind;
import io.millrace.core.value.Value;
import io.millrace.core.value.predicate.Domain;
import io.millrace.core.value.predicate.Predicate;
import io.millrace.core.value.predicate.Range;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.apache.paimon.fileindex.FileIndexPredicate;
import org.apache.paimon.fileindex.FileIndexResult;
import org.apache.paimon.fileindex.bitmap.BitmapIndexResult;
import org.apache.paimon.predicate.PredicateBuilder;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.roaringbitmap.RoaringBitmap;

/** Single indexes of every type, against a model and against Paimon. */
class FileIndexTest {
  private static final int SEEDS = 12;

  @ParameterizedTest
  @EnumSource
  void neverLosesARowAndBitmapsAreExact(IndexKind kind) {
    for (AtomicType type : IndexedColumn.typesFor(kind)) {
      for (int seed = 0; seed < SEEDS; seed++) {
        RandomData data = new RandomData(seed);
        IndexedColumn file = IndexedColumn.random(data, kind, type);
        // Small blocks make wide ranges too dear, and nanoseconds are not indexed.
        boolean isExact =
            kind != IndexKind.BLOOM_FILTER
                && !file.settings().containsValue("128 b")
                && !(type.kind().isTimestamp() && type.precision() > 6);
        for (byte[] container : List.of(file.ours(), file.paimons())) {
          for (int i = 0; i < 12; i++) {
            Predicate filter = data.predicate(List.of(file.column()), file.rows());
            RoaringBitmap candidates = file.candidates(container, filter);
            RoaringBitmap matching = file.matching(filter);
            assertThat(isExact ? candidates : RoaringBitmap.and(candidates, matching))
                .as("seed %d, %s, %s", seed, file, filter)
                .isEqualTo(matching);
          }
        }
      }
    }
  }

  @ParameterizedTest
  @EnumSource(names = {"BLOOM_FILTER", "RANGE_BITMAP"})
  void writesTheBytesThatPaimonWrites(IndexKind kind) {
    for (AtomicType type : IndexedColumn.typesFor(kind)) {
      for (int seed = 0; seed < SEEDS; seed++) {
        IndexedColumn file = IndexedColumn.random(new RandomData(seed), kind, type);
        assertThat(file.ours()).as("seed %d, %s", seed, file).isEqualTo(file.paimons());
      }
    }
  }

  @Test
  void paimonFindsInOurBitmapsWhatItFindsInItsOwn() throws IOException {
    for (AtomicType type : IndexedColumn.typesFor(IndexKind.BITMAP)) {
      for (int seed = 0; seed < SEEDS; seed++) {
        RandomData data = new RandomData(seed);
        IndexedColumn file = IndexedColumn.random(data, IndexKind.BITMAP, type);
        byte[] ours = file.ours();
        byte[] theirs = file.paimons();
        for (int i = 0; i < 10; i++) {
          Object cell = data.oneIn(4) ? data.cell(type) : data.oneOf(file.rows()).get(0);
          assertThat(paimonFinds(file, ours, cell))
              .as("seed %d, %s, %s", seed, file, cell)
              .isEqualTo(paimonFinds(file, theirs, cell));
        }
      }
    }
  }

  @Test
  void aKeyLongerThanABlockIsIndexed() throws IOException {
    String longKey = "m".repeat(20_000);
    IndexedColumn file = file(IndexKind.BITMAP, AtomicType.STRING, Map.of(), "a", longKey, "z");

    assertThat(paimonFinds(file, file.ours(), Value.ofString(longKey))).containsExactly(1);
    assertThat(file.candidates(file.ours(), equalTo(file, Value.ofString(longKey))))
        .containsExactly(1);
  }

  @ParameterizedTest
  @EnumSource
  void bothZerosAreOneValueAndSoIsNaN(IndexKind kind) {
    IndexedColumn file =
        file(kind, AtomicType.DOUBLE, Map.of(), Value.ofDouble(-0.0), Value.ofDouble(Double.NaN));
    byte[] container = file.ours();

    assertThat(file.candidates(container, equalTo(file, Value.ofDouble(0.0)))).contains(0);
    assertThat(file.candidates(container, equalTo(file, Value.ofDouble(Double.NaN)))).contains(1);
    assertThat(file.candidates(container, equalTo(file, Value.ofDouble(1.0)))).isEmpty();
  }

  @ParameterizedTest
  @EnumSource(names = {"BLOOM_FILTER", "BITMAP"})
  void nanosecondsShareTheKeyOfTheirMicrosecond(IndexKind kind) {
    AtomicType type = AtomicType.of(TypeKind.TIMESTAMP, 9);
    Value first = Value.ofTimestamp(type, -5, 1001);
    IndexedColumn file = file(kind, type, Map.of(), first, Value.ofTimestamp(type, -5, 1002));
    byte[] container = file.ours();
    Predicate others = Predicate.test(file.column(), Domain.equalTo(type, first).otherValues());

    assertThat(file.candidates(container, others)).contains(1);
    assertThat(file.candidates(container, equalTo(file, Value.ofTimestamp(type, -5, 2001))))
        .isEmpty();
  }

  @Test
  void charColumnsOfOrcFilesAreNotLookedUp() {
    IndexedColumn file = file(IndexKind.BITMAP, AtomicType.of(TypeKind.CHAR, 3), Map.of(), "a  ");
    Predicate trimmed = equalTo(file, Value.ofString("a"));

    assertThat(file.candidates(file.ours(), trimmed)).isEmpty();
    assertThat(file.candidates(file.ours(), trimmed, new Location("/t/f.orc"))).containsExactly(0);
  }

  @ParameterizedTest
  @EnumSource(names = {"BITMAP", "RANGE_BITMAP"})
  void aLongFileOfManyValuesAnswersPointsTheirComplementAndNarrowRanges(IndexKind kind) {
    Object[] cells =
        IntStream.range(0, 140_000).mapToObj(i -> i % 7 == 0 ? null : i * 31L % 30_011).toArray();
    IndexedColumn file = file(kind, AtomicType.BIGINT, Map.of(), cells);
    byte[] container = file.ours();
    Domain points = Domain.in(AtomicType.BIGINT, List.of(Value.ofLong(3), Value.ofLong(29_000)));
    Domain range = Domain.of(new Range(Value.ofLong(900), Value.ofLong(2100)));

    for (Domain domain : List.of(points, points.otherValues(), range, range.complement())) {
      Predicate filter = Predicate.test(file.column(), domain);
      assertThat(file.candidates(container, filter)).isEqualTo(file.matching(filter));
    }
  }

  @ParameterizedTest
  @EnumSource
  void anIndexOfTheWrongLengthIsRefused(IndexKind kind) {
    IndexedColumn file = file(kind, AtomicType.INT, Map.of("items", "20"), 1, 2, 2, null, 3);
    byte[] container = file.ours();
    Predicate filter = equalTo(file, Value.ofLong(2));

    for (int length = 0; length <= container.length + 1; length++) {
      byte[] resized = Arrays.copyOf(container, length);
      if (length != container.length) {
        assertThatThrownBy(() -> file.candidates(resized, filter))
            .isInstanceOf(MillraceException.class)
            .hasMessageContainingAll("data-0.parquet", "damaged", "file-index.read.enabled");
      }
    }
  }

  /** The format has no checksum, so a changed value or row may pass; nothing else may happen. */
  @ParameterizedTest
  @EnumSource(names = {"BITMAP", "RANGE_BITMAP"})
  void changedBytesAreMostlyNoticedAndNeverEscapeAsAnotherError(IndexKind kind) {
    IndexedColumn file = file(kind, AtomicType.STRING, Map.of(), "a", "b", "b", null, null, "c");
    byte[] container = file.ours();
    Predicate filter =
        Predicate.test(
            file.column(),
            Domain.equalTo(AtomicType.STRING, Value.ofString("b")).union(Domain.NULL));
    int unnoticed = 0;
    for (int at = 0; at < container.length; at++) {
      byte[] changed = container.clone();
      changed[at] ^= (byte) 0xC5;
      try {
        unnoticed += file.candidates(changed, filter).contains(file.matching(filter)) ? 0 : 1;
      } catch (MillraceException e) {
        assertThat(e).hasMessageContainingAll("data-0.parquet", "damaged");
      }
    }
    assertThat(unnoticed).isLessThan(container.length / 10);
  }

  private static IndexedColumn file(
      IndexKind kind, AtomicType type, Map<String, String> settings, Object... cells) {
    List<List<Object>> rows = Arrays.stream(cells).map(cell -> Rows.of(cell)).toList();
    return new IndexedColumn(kind, new Field(0, "c", type), settings, rows);
  }

  private static Predicate equalTo(IndexedColumn file, Value value) {
    return Predicate.test(file.column(), Domain.equalTo(file.column().atomicType(), value));
  }

  private static List<Integer> paimonFinds(IndexedColumn file, byte[] container, Object cell)
      throws IOException {
    org.apache.paimon.types.RowType type = PaimonRows.toRowType(List.of(file.column()));
    PredicateBuilder filters = new PredicateBuilder(type);
    try (FileIndexPredicate index = new FileIndexPredicate(container, type)) {
      FileIndexResult result =
          index.evaluate(
              cell == null
                  ? filters.isNull(0)
                  : filters.equal(0, PaimonRows.toCell(file.column().type(), cell)));
      List<Integer> rows = new ArrayList<>();
      if (result instanceof BitmapIndexResult bitmap) {
        bitmap.get().iterator().forEachRemaining(rows::add);
      } else if (result.remain()) {
        file.all().stream().forEach(rows::add);
      }
      return rows;
    }
  }
}
