package io.millrace.spark.source;

import io.millrace.core.predicate.Predicate;
import io.millrace.core.types.AtomicType;
import io.millrace.core.types.Field;
import java.util.List;
import java.util.Optional;
import org.apache.spark.sql.connector.expressions.Expression;
import org.apache.spark.sql.connector.expressions.Literal;
import org.apache.spark.sql.connector.expressions.NamedReference;

/**
 * One of Spark's conditions in the engine's terms.
 *
 * <p>A SQL condition is true, false or null for a row. Negation is therefore pushed down to the
 * comparisons, each of which knows the values that make it true and those that make it false. A
 * part that cannot be translated matches every row in both cases, so it can only widen the filter.
 *
 * @param predicate matches every row for which the condition is true
 * @param exact whether it matches no other row
 */
record TranslatedFilter(Predicate predicate, boolean exact) {
  private static final TranslatedFilter UNKNOWN = new TranslatedFilter(Predicate.always(), false);

  static TranslatedFilter of(Expression condition, List<Field> columns) {
    return where(condition, true, columns);
  }

  /** The rows for which the condition has the given outcome. */
  private static TranslatedFilter where(
      Expression expression, boolean outcome, List<Field> columns) {
    if (!(expression
        instanceof org.apache.spark.sql.connector.expressions.filter.Predicate condition)) {
      return UNKNOWN;
    }
    String operator = condition.name();
    List<Expression> operands = List.of(condition.children());
    return switch (operator) {
      case "ALWAYS_TRUE", "ALWAYS_FALSE" ->
          new TranslatedFilter(
              operator.equals("ALWAYS_TRUE") == outcome ? Predicate.always() : Predicate.never(),
              true);
      case "NOT" -> where(operands.get(0), !outcome, columns);
      case "AND", "OR" -> {
        List<TranslatedFilter> parts =
            operands.stream().map(operand -> where(operand, outcome, columns)).toList();
        List<Predicate> predicates = parts.stream().map(TranslatedFilter::predicate).toList();
        yield new TranslatedFilter(
            operator.equals("AND") == outcome
                ? Predicate.and(predicates)
                : Predicate.or(predicates),
            parts.stream().allMatch(TranslatedFilter::exact));
      }
      default ->
          test(operator, operands, outcome, columns)
              .map(predicate -> new TranslatedFilter(predicate, true))
              .orElse(UNKNOWN);
    };
  }

  private static Optional<Predicate> test(
      String operator, List<Expression> operands, boolean outcome, List<Field> columns) {
    if (operands.size() == 2
        && operands.get(0) instanceof Literal<?>
        && operands.get(1) instanceof NamedReference) {
      return mirror(operator)
          .flatMap(mirrored -> test(mirrored, swapped(operands), outcome, columns));
    }
    // The engine filters neither by a member of a struct nor by a whole nested value.
    if (operands.isEmpty()
        || !(operands.get(0) instanceof NamedReference reference)
        || reference.fieldNames().length != 1) {
      return Optional.empty();
    }
    return Field.named(columns, reference.fieldNames()[0])
        .filter(column -> column.type() instanceof AtomicType)
        .flatMap(
            column ->
                Outcomes.of(operator, column.atomicType(), operands.subList(1, operands.size()))
                    .map(outcomes -> Predicate.test(column, outcomes.where(outcome))));
  }

  private static List<Expression> swapped(List<Expression> pair) {
    return List.of(pair.get(1), pair.get(0));
  }

  private static Optional<String> mirror(String operator) {
    return switch (operator) {
      case "=", "<>", "<=>" -> Optional.of(operator);
      case "<" -> Optional.of(">");
      case "<=" -> Optional.of(">=");
      case ">" -> Optional.of("<");
      case ">=" -> Optional.of("<=");
      default -> Optional.empty();
    };
  }
}
