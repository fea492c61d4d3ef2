package io.millrace.spark.source;

import static java.util.Objects.requireNonNull;

import io.millrace.core.value.AtomicType;
import io.millrace.core.value.Value;
import io.millrace.core.value.predicate.Domain;
import io.millrace.core.value.predicate.Range;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import org.apache.spark.sql.connector.expressions.Expression;
import org.apache.spark.sql.connector.expressions.Literal;

/**
 * The values of a column that make a test true, and those that make it false. The rest give null.
 */
record Outcomes(Domain whenTrue, Domain whenFalse) {
  private static final Outcomes ALWAYS_NULL = new Outcomes(Domain.NONE, Domain.NONE);

  /** The outcomes of {@code column operator arguments}, if they can be told exactly. */
  static Optional<Outcomes> of(String operator, AtomicType type, List<Expression> arguments) {
    List<Range> values = new ArrayList<>();
    boolean anyNull = false;
    for (Expression argument : arguments) {
      if (!(argument instanceof Literal<?> literal)) {
        return Optional.empty();
      } else if (literal.value() == null) {
        anyNull = true;
      } else {
        Optional<Range> equalValues = Literals.equalValues(type, literal);
        if (equalValues.isEmpty()) {
          return Optional.empty();
        }
        values.add(equalValues.get());
      }
    }
    if (arguments.isEmpty()) {
      return withoutArguments(operator);
    } else if (operator.equals("IN")) {
      Domain listed = new Domain(values, false);
      return Optional.of(anyNull ? new Outcomes(listed, Domain.NONE) : nullForNull(listed));
    } else if (arguments.size() > 1) {
      return Optional.empty();
    }
    return anyNull ? comparisonWithNull(operator) : comparison(operator, type, values.get(0));
  }

  Domain where(boolean outcome) {
    return outcome ? whenTrue : whenFalse;
  }

  private static Optional<Outcomes> withoutArguments(String operator) {
    return switch (operator) {
      // A runtime filter's list is empty when the join's other side has no rows.
      case "IN" -> Optional.of(neverNull(Domain.NONE));
      case "IS_NULL" -> Optional.of(neverNull(Domain.NULL));
      case "IS_NOT_NULL" -> Optional.of(neverNull(Domain.NOT_NULL));
      default -> Optional.empty();
    };
  }

  private static Optional<Outcomes> comparisonWithNull(String operator) {
    return switch (operator) {
      case "<=>" -> Optional.of(neverNull(Domain.NULL));
      case "=", "<>", "<", "<=", ">", ">=", "STARTS_WITH" -> Optional.of(ALWAYS_NULL);
      default -> Optional.empty();
    };
  }

  private static Optional<Outcomes> comparison(String operator, AtomicType type, Range value) {
    Domain equal = Domain.of(value);
    Value least = requireNonNull(value.low());
    Domain below = Domain.lessThan(type, least);
    return switch (operator) {
      case "<=>" -> Optional.of(neverNull(equal));
      case "=" -> Optional.of(nullForNull(equal));
      case "<" -> Optional.of(nullForNull(below));
      case "<=" -> Optional.of(nullForNull(below.union(equal)));
      case "<>" -> comparison("=", type, value).map(Outcomes::negated);
      case ">=" -> comparison("<", type, value).map(Outcomes::negated);
      case ">" -> comparison("<=", type, value).map(Outcomes::negated);
      case "STARTS_WITH" ->
          type.kind().isString()
              ? Optional.of(nullForNull(Domain.startingWith(least.asBytes())))
              : Optional.empty();
      default -> Optional.empty();
    };
  }

  private Outcomes negated() {
    return new Outcomes(where(false), where(true));
  }

  private static Outcomes nullForNull(Domain whenTrue) {
    return new Outcomes(whenTrue, whenTrue.otherValues());
  }

  private static Outcomes neverNull(Domain whenTrue) {
    return new Outcomes(whenTrue, whenTrue.complement());
  }
}
