package io.millrace.core.value.cast;

import static org.assertj.core.api.Assertions.assertThat;

import io.millrace.core.testing.RandomData;
import io.millrace.core.testing.Rows;
import io.millrace.core.value.ArrayType;
import io.millrace.core.value.AtomicType;
import io.millrace.core.value.ColumnStats;
import io.millrace.core.value.Field;
import io.millrace.core.value.Layout;
import io.millrace.core.value.TypeKind;
import io.millrace.core.value.Value;
import io.millrace.core.value.predicate.Domain;
import io.millrace.core.value.predicate.Predicate;
import io.millrace.core.value.vector.Batch;
import io.millrace.core.value.vector.Vector;
import io.millrace.core.value.vector.Vectors;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;

class WideningTest {
  private static final List<AtomicType> TYPES =
      Stream.concat(
              RandomData.ATOMIC_TYPES.stream(),
              Stream.of(
                  AtomicType.decimal(12, 2),
                  AtomicType.decimal(18, 0),
                  AtomicType.decimal(30, 0),
                  AtomicType.decimal(38, 28)))
          .toList();

  static Stream<Arguments> widenings() {
    return TYPES.stream()
        .flatMap(
            from ->
                TYPES.stream()
                    .filter(to -> !to.equals(from) && Widening.between(from, to).isPresent())
                    .map(to -> Arguments.of(from, to)));
  }

  @ParameterizedTest
  @MethodSource("widenings")
  void loopsBoundsAndFiltersAgreeWithTheCastOfEachValue(AtomicType from, AtomicType to) {
    RandomData data = new RandomData((from + " " + to).hashCode());
    Widening widening = Widening.between(from, to).orElseThrow();
    List<Field> before = List.of(new Field(0, "c", from));
    List<Field> after = List.of(new Field(0, "c", to));
    List<List<Object>> rows = data.rows(before, 60);
    Vector in = Rows.toBatch(before, rows).column(0);
    Optional<VectorCast> cast = VectorCast.between(from, to);
    Vector out = cast.isPresent() ? Vectors.of(to) : in;
    cast.ifPresent(loop -> loop.apply(in, out));
    List<List<Object>> widened = Rows.from(new Batch(List.of(out), rows.size()));

    for (int i = 0; i < rows.size(); i++) {
      Value old = (Value) rows.get(i).get(0);
      Value expected = old == null ? null : ValueCasts.between(from, to).apply(old);
      assertThat(widened.get(i).get(0)).isEqualTo(expected);
      assertThat(widening.widen(ColumnStats.ofConstant(old, 1)))
          .isEqualTo(ColumnStats.ofConstant(expected, 1));
    }
    for (int query = 0; query < 20; query++) {
      Predicate filter = data.predicate(after, widened);
      Predicate stored =
          filter.rewrite(test -> Predicate.test(before.get(0), widening.sourcesOf(test.domain())));
      for (int i = 0; i < rows.size(); i++) {
        boolean matches = Rows.matches(filter, after, widened.get(i));
        if (matches || from.layout() == Layout.LONG) {
          assertThat(Rows.matches(stored, before, rows.get(i))).as("%s", filter).isEqualTo(matches);
        }
      }
    }
  }

  @Test
  void aLiteralThatTheOldTypeCannotHoldMatchesNothing() {
    AtomicType fine = AtomicType.decimal(12, 4);
    Widening fees = Widening.between(AtomicType.decimal(4, 2), fine).orElseThrow();
    assertThat(fees.sourcesOf(Domain.equalTo(fine, Value.ofLong(72_499)))).isEqualTo(Domain.NONE);
    assertThat(fees.sourcesOf(Domain.equalTo(fine, Value.ofLong(72_500))).values(1))
        .contains(List.of(Value.ofLong(725)));

    Widening counts = Widening.between(AtomicType.INT, AtomicType.BIGINT).orElseThrow();
    assertThat(counts.sourcesOf(Domain.equalTo(AtomicType.BIGINT, Value.ofLong(1L << 32))))
        .isEqualTo(Domain.NONE);
  }

  @Test
  void typesThatAreHeldAlikeNeedNoCast() {
    assertThat(
            VectorCast.between(
                new ArrayType(AtomicType.INT, true), new ArrayType(AtomicType.BIGINT, true)))
        .isEmpty();
    assertThat(VectorCast.between(AtomicType.decimal(5, 2), AtomicType.decimal(18, 2))).isEmpty();
    assertThat(VectorCast.between(AtomicType.of(TypeKind.VARCHAR, 3), AtomicType.STRING)).isEmpty();
  }
}
