package io.millrace.spark.source;

import io.millrace.core.predicate.Domain;
import io.millrace.core.predicate.Range;
import io.millrace.core.types.AtomicType;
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
      return nullTest(operator);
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

  private static Optional<Outcomes> nullTest(String operator) {
    return switch (operator) {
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
    Domain below = Domain.of(new Range(null, value.low()));
    Domain atMost = below.union(equal);
    return switch (operator) {
      case "<=>" -> Optional.of(neverNull(equal));
      case "=" -> Optional.of(nullForNull(equal));
      case "<>" -> Optional.of(nullForNull(equal.otherValues()));
      case "<" -> Optional.of(nullForNull(below));
      case "<=" -> Optional.of(nullForNull(atMost));
      case ">" -> Optional.of(nullForNull(atMost.otherValues()));
      case ">=" -> Optional.of(nullForNull(below.otherValues()));
      case "STARTS_WITH" ->
          Optional.ofNullable(value.low())
              .filter(prefix -> type.kind().isString())
              .map(prefix -> nullForNull(Domain.startingWith(prefix.asBytes())));
      default -> Optional.empty();
    };
  }

  private static Outcomes nullForNull(Domain whenTrue) {
    return new Outcomes(whenTrue, whenTrue.otherValues());
  }

  private static Outcomes neverNull(Domain whenTrue) {
    return new Outcomes(whenTrue, whenTrue.complement());
  }
}
