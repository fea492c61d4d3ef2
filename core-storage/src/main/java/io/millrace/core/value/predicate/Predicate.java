package io.millrace.core.value.predicate;

import io.millrace.core.value.ColumnStats;
import io.millrace.core.value.Field;
import io.millrace.core.value.TypeKind;
import io.millrace.core.value.Value;
import java.io.Serializable;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.BiFunction;
import java.util.function.Function;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A filter on top-level atomic columns. A row matches or it does not: whoever translates SQL
 * resolves negation and nulls into the {@link Domain} of each test.
 */
public sealed interface Predicate extends Serializable {
  static Predicate always() {
    return new And(List.of());
  }

  static Predicate never() {
    return new Or(List.of());
  }

  static Predicate test(Field column, Domain domain) {
    if (domain.isEmpty()) {
      return never();
    }
    return domain.complement().isEmpty() ? always() : new ColumnTest(column, domain);
  }

  static Predicate and(List<Predicate> operands) {
    List<Predicate> flat =
        operands.stream().flatMap(operand -> operand.conjuncts().stream()).toList();
    List<Predicate> joined = joinTests(flat, Domain::intersect, always());
    if (joined.contains(never())) {
      return never();
    }
    return joined.size() == 1 ? joined.get(0) : new And(joined);
  }

  static Predicate or(List<Predicate> operands) {
    List<Predicate> flat =
        operands.stream()
            .flatMap(each -> each instanceof Or or ? or.operands().stream() : Stream.of(each))
            .toList();
    List<Predicate> joined = joinTests(flat, Domain::union, never());
    if (joined.contains(always())) {
      return always();
    }
    return joined.size() == 1 ? joined.get(0) : new Or(joined);
  }

  default boolean isAlways() {
    return equals(always());
  }

  default boolean isNever() {
    return equals(never());
  }

  /** Reduces the predicate from its tests upwards. */
  default <T> T fold(
      Function<ColumnTest, T> ofTest, Function<List<T>, T> ofAnd, Function<List<T>, T> ofOr) {
    if (this instanceof ColumnTest test) {
      return ofTest.apply(test);
    }
    List<Predicate> operands = this instanceof And and ? and.operands() : ((Or) this).operands();
    List<T> results = operands.stream().map(each -> each.fold(ofTest, ofAnd, ofOr)).toList();
    return (this instanceof And ? ofAnd : ofOr).apply(results);
  }

  /** Replaces each test. Replacing one by {@link #always} never loses a matching row. */
  default Predicate rewrite(Function<ColumnTest, Predicate> replacement) {
    return fold(replacement, Predicate::and, Predicate::or);
  }

  /** What this predicate implies about the given columns alone. */
  default Predicate restrictTo(List<Field> columns) {
    return rewrite(test -> Field.indexOf(columns, test.column().id()) >= 0 ? test : always());
  }

  /** The predicates that must all hold for this one to. */
  default List<Predicate> conjuncts() {
    return this instanceof And and ? and.operands() : List.of(this);
  }

  /** The columns that are tested, each once. */
  default List<Field> columns() {
    Function<List<List<Field>>, List<Field>> distinct =
        lists -> lists.stream().flatMap(List::stream).distinct().toList();
    return fold(test -> List.of(test.column()), distinct, distinct);
  }

  /** Evaluates the predicate from the outcome of each test. */
  boolean holds(java.util.function.Predicate<ColumnTest> outcome);

  /** False only if none of {@code rowCount} rows with these statistics matches. */
  default boolean mayMatch(Function<Field, ColumnStats> stats, long rowCount) {
    return holds(test -> test.admits(stats.apply(test.column()), rowCount));
  }

  private static List<Predicate> joinTests(
      List<Predicate> operands, BiFunction<Domain, Domain, Domain> join, Predicate neutral) {
    Map<Field, Domain> domains = new LinkedHashMap<>();
    List<Predicate> joined = new ArrayList<>();
    for (Predicate operand : operands) {
      if (operand instanceof ColumnTest test) {
        domains.merge(test.column(), test.domain(), join);
      } else {
        joined.add(operand);
      }
    }
    domains.forEach((column, domain) -> joined.add(test(column, domain)));
    joined.removeIf(neutral::equals);
    return List.copyOf(joined);
  }

  /** Matches the rows that match every operand. */
  record And(List<Predicate> operands) implements Predicate {
    @Override
    public boolean holds(java.util.function.Predicate<ColumnTest> outcome) {
      return operands.stream().allMatch(operand -> operand.holds(outcome));
    }
  }

  /** Matches the rows that match any operand. */
  record Or(List<Predicate> operands) implements Predicate {
    @Override
    public boolean holds(java.util.function.Predicate<ColumnTest> outcome) {
      return operands.stream().anyMatch(operand -> operand.holds(outcome));
    }
  }

  /** Matches the rows whose value in one column lies in a domain. */
  record ColumnTest(Field column, Domain domain) implements Predicate {
    @Override
    public boolean holds(java.util.function.Predicate<ColumnTest> outcome) {
      return outcome.test(this);
    }

    /** False only if none of {@code rowCount} rows with these statistics matches. */
    public boolean admits(ColumnStats stats, long rowCount) {
      Long nullCount = stats.nullCount();
      if (domain.includesNull() && (nullCount == null || nullCount > 0)) {
        return true;
      }
      if (nullCount != null && nullCount == rowCount) {
        return false;
      }
      return column.type().kind().isFloatingPoint()
          ? admitsFloats(stats.min(), stats.max())
          : domain.overlaps(stats.min(), stats.max());
    }

    // Writers leave NaN out of bounds or let it spoil them, and confuse the two zeros.
    private boolean admitsFloats(@Nullable Value min, @Nullable Value max) {
      Value nan =
          column.type().kind() == TypeKind.FLOAT
              ? Value.ofFloat(Float.NaN)
              : Value.ofDouble(Double.NaN);
      if (min == null || max == null || min.equals(nan) || max.equals(nan)) {
        return !domain.ranges().isEmpty();
      }
      return domain.contains(nan)
          || domain.overlaps(
              min.asLong() == 0 ? Value.ofLong(-1) : min,
              max.asLong() == -1 ? Value.ofLong(0) : max);
    }
  }
}
