package io.millrace.core.value.predicate;

import static org.assertj.core.api.Assertions.assertThat;

import io.millrace.core.testing.RandomData;
import io.millrace.core.testing.Rows;
import io.millrace.core.value.AtomicType;
import io.millrace.core.value.ColumnStats;
import io.millrace.core.value.Field;
import io.millrace.core.value.Value;
import io.millrace.core.value.vector.Vector;
import java.util.Arrays;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class PredicateTest {
  @Test
  void domainsBehaveAsSets() {
    for (int seed = 0; seed < 500; seed++) {
      RandomData data = new RandomData(seed);
      AtomicType type = data.oneOf(RandomData.ATOMIC_TYPES);
      List<Value> values = Stream.generate(() -> data.value(type)).limit(8).toList();
      Domain a = domain(data, type, values);
      Domain b = domain(data, type, values);
      String as = "seed " + seed;
      for (Value value : Stream.concat(values.stream(), Stream.of((Value) null)).toList()) {
        assertThat(a.union(b).contains(value))
            .as(as)
            .isEqualTo(a.contains(value) || b.contains(value));
        assertThat(a.intersect(b).contains(value))
            .as(as)
            .isEqualTo(a.contains(value) && b.contains(value));
        assertThat(a.complement().contains(value)).as(as).isNotEqualTo(a.contains(value));
        if (value != null) {
          a.values(20)
              .ifPresent(
                  all -> assertThat(all.contains(value)).as(as).isEqualTo(a.contains(value)));
        }
      }
      assertThat(a.intersect(a.complement()).isEmpty()).as(as).isTrue();
    }
  }

  @Test
  void comparisonsFollowSql() {
    List<Double> numbers =
        List.of(
            Double.NEGATIVE_INFINITY,
            -Double.MIN_VALUE,
            -0.0,
            0.0,
            1.0,
            Double.POSITIVE_INFINITY,
            Double.NaN);
    AtomicType type = AtomicType.DOUBLE;
    for (double x : numbers) {
      for (double y : numbers) {
        int order = Double.compare(x + 0.0, y + 0.0);
        Value literal = Value.ofDouble(y);
        assertThat(
                Stream.of(
                        Domain.lessThan(type, literal),
                        Domain.atMost(type, literal),
                        Domain.equalTo(type, literal),
                        Domain.atLeast(type, literal),
                        Domain.greaterThan(type, literal))
                    .map(domain -> domain.contains(Value.ofDouble(x))))
            .as("%s against %s", x, y)
            .containsExactly(order < 0, order <= 0, order == 0, order >= 0, order > 0);
      }
    }
    assertThat(Domain.greaterThan(AtomicType.BIGINT, Value.ofLong(Long.MAX_VALUE)).isEmpty())
        .isTrue();
    assertThat(Domain.lessThan(AtomicType.BIGINT, Value.ofLong(Long.MIN_VALUE)).isEmpty()).isTrue();
  }

  @Test
  void aPrefixMayEndInTheHighestByte() {
    Domain domain = Domain.startingWith(new byte[] {1, -1});
    assertThat(domain.contains(Value.ofBytes(new byte[] {1, -1, -1}))).isTrue();
    assertThat(domain.contains(Value.ofBytes(new byte[] {1, -2}))).isFalse();
    assertThat(domain.contains(Value.ofBytes(new byte[] {2}))).isFalse();
    assertThat(Domain.startingWith(new byte[0]).contains(Value.ofString(""))).isTrue();
  }

  @Test
  void batchesStatisticsAndRestrictionsAgreeWithRows() {
    for (int seed = 0; seed < 1000; seed++) {
      RandomData data = new RandomData(seed);
      List<Field> fields = data.fields(3, 0);
      List<List<Object>> rows = data.rows(fields, 1 + data.random().nextInt(20));
      Predicate predicate = data.predicate(fields, rows);
      int[] expected =
          IntStream.range(0, rows.size())
              .filter(row -> Rows.matches(predicate, fields, rows.get(row)))
              .toArray();

      int[] selected = new int[rows.size()];
      Vector[] columns = Rows.toBatch(fields, rows).columns().toArray(Vector[]::new);
      int count = new BatchFilter(predicate, fields).select(columns, rows.size(), selected);
      assertThat(Arrays.copyOf(selected, count)).as("seed %d", seed).isEqualTo(expected);

      for (int row : expected) {
        List<Object> cells = rows.get(row);
        assertThat(Rows.matches(predicate.restrictTo(fields.subList(0, 1)), fields, cells))
            .as("seed %d", seed)
            .isTrue();
        assertThat(
                predicate.mayMatch(
                    f -> ColumnStats.ofConstant((Value) cells.get(fields.indexOf(f)), 1), 1))
            .as("seed %d", seed)
            .isTrue();
        assertThat(predicate.mayMatch(f -> ColumnStats.UNKNOWN, 1)).as("seed %d", seed).isTrue();
      }
    }
  }

  @Test
  void boundsRuleOutNeitherNanNorTheOtherZero() {
    AtomicType type = AtomicType.DOUBLE;
    Value nan = Value.ofDouble(Double.NaN);
    assertThat(admits(Domain.equalTo(type, nan), 5, 30)).isTrue();
    assertThat(admits(Domain.greaterThan(type, Value.ofDouble(99)), 5, 30)).isTrue();
    assertThat(admits(Domain.equalTo(type, Value.ofDouble(1)), Double.NaN, Double.NaN)).isTrue();
    assertThat(admits(Domain.equalTo(type, Value.ofDouble(-0.0)), 0.0, 1)).isTrue();
    assertThat(admits(Domain.equalTo(type, Value.ofDouble(0.0)), -1, -0.0)).isTrue();
    assertThat(admits(Domain.equalTo(type, Value.ofDouble(99)), 5, 30)).isFalse();
    assertThat(admits(Domain.lessThan(type, Value.ofDouble(0.0)), -0.0, 1)).isFalse();
    assertThat(admits(Domain.NULL, 5, 30)).isFalse();
  }

  private static boolean admits(Domain domain, double min, double max) {
    return new Predicate.ColumnTest(new Field(0, "x", AtomicType.DOUBLE), domain)
        .admits(new ColumnStats(Value.ofDouble(min), Value.ofDouble(max), 0L), 3);
  }

  private static Domain domain(RandomData data, AtomicType type, List<Value> values) {
    Value value = data.oneOf(values);
    Domain domain =
        data.oneOf(
            List.of(
                Domain.NULL,
                Domain.lessThan(type, value),
                Domain.greaterThan(type, value),
                Domain.in(type, List.of(value, data.oneOf(values))),
                Domain.of(Range.closed(value, data.oneOf(values)))));
    return data.oneIn(2) ? domain : domain.union(domain(data, type, values));
  }
}
