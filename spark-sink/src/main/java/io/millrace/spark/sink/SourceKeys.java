package io.millrace.spark.sink;

import io.millrace.spark.internal.Catalyst;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.spark.sql.Column;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.connector.expressions.Expression;
import org.apache.spark.sql.connector.expressions.LiteralValue;
import org.apache.spark.sql.connector.expressions.filter.AlwaysFalse;
import org.apache.spark.sql.connector.expressions.filter.Predicate;
import org.apache.spark.sql.functions;
import org.apache.spark.sql.types.ArrayType;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.sql.types.MapType;
import org.apache.spark.sql.types.StringType;
import org.apache.spark.sql.types.StructField;
import org.apache.spark.sql.types.StructType;

/**
 * Sums up the keys of one side of a join, such as the source of a MERGE, as conditions on the
 * other.
 */
public final class SourceKeys {

  private SourceKeys() {}

  /** Whether values of the type are equal just when the engine takes them to be. */
  public static boolean canSumUp(DataType type) {
    return type instanceof StringType
        ? type.equals(DataTypes.StringType)
        : !(type instanceof StructType || type instanceof ArrayType || type instanceof MapType);
  }

  /**
   * Conditions that hold for every row whose {@code targets} equal a row of {@code keys}: the
   * values of each column or, beyond {@code maxListed} rows, its bounds.
   */
  public static List<Predicate> conditions(
      Dataset<Row> keys, List<Expression> targets, int maxListed) {
    StructField[] columns = keys.schema().fields();
    InternalRow[] rows = Catalyst.collect(keys.limit(maxListed + 1));
    boolean isListed = rows.length <= maxListed;
    InternalRow[] summary = isListed ? rows : Catalyst.collect(bounds(keys));
    List<Predicate> conditions = new ArrayList<>();
    for (int i = 0; i < columns.length; i++) {
      Expression target = targets.get(i);
      List<Expression> values = values(summary, i, columns[i].dataType());
      if (values.isEmpty()) {
        conditions.add(new AlwaysFalse());
      } else if (isListed) {
        conditions.add(
            new Predicate(
                "IN",
                Stream.concat(Stream.of(target), values.stream()).toArray(Expression[]::new)));
      } else {
        conditions.add(new Predicate(">=", new Expression[] {target, values.get(0)}));
        conditions.add(
            new Predicate(
                "<=",
                new Expression[] {
                  target, values(summary, columns.length + i, columns[i].dataType()).get(0)
                }));
      }
    }
    return conditions;
  }

  /** One row: the least value of each column, and then the greatest of each. */
  private static Dataset<Row> bounds(Dataset<Row> keys) {
    String[] names =
        IntStream.range(0, keys.columns().length).mapToObj(i -> "k" + i).toArray(String[]::new);
    return keys.toDF(names)
        .select(
            Stream.concat(
                    Stream.of(names).map(functions::min), Stream.of(names).map(functions::max))
                .toArray(Column[]::new));
  }

  private static List<Expression> values(InternalRow[] rows, int column, DataType type) {
    return Stream.of(rows)
        .filter(row -> !row.isNullAt(column))
        .map(row -> row.get(column, type))
        .distinct()
        .<Expression>map(value -> new LiteralValue<>(value, type))
        .toList();
  }
}
