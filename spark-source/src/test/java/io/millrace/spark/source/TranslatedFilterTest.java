package io.millrace.spark.source;

import static org.apache.spark.sql.connector.expressions.Expressions.column;
import static org.assertj.core.api.Assertions.assertThat;

import io.millrace.core.value.AtomicType;
import io.millrace.core.value.Field;
import io.millrace.core.value.TypeKind;
import io.millrace.core.value.Value;
import java.util.List;
import java.util.Optional;
import org.apache.spark.sql.connector.expressions.Expression;
import org.apache.spark.sql.connector.expressions.LiteralValue;
import org.apache.spark.sql.connector.expressions.filter.Predicate;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.sql.types.Decimal;
import org.apache.spark.sql.types.StringType;
import org.apache.spark.unsafe.types.UTF8String;
import org.junit.jupiter.api.Test;

/** The cases that Spark's optimizer rewrites before SQL could bring them here. */
class TranslatedFilterTest {
  private static final AtomicType NANOS = AtomicType.of(TypeKind.TIMESTAMP, 9);
  private static final List<Field> COLUMNS =
      List.of(
          new Field(0, "i", AtomicType.INT),
          new Field(1, "price", AtomicType.decimal(4, 2)),
          new Field(2, "s", AtomicType.STRING),
          new Field(3, "nanos", NANOS));
  private static final Predicate UNKNOWN = test("CONTAINS", column("s"), column("s"));

  @Test
  void anUnknownPartOnlyWidensUnderNot() {
    Predicate small = test("<", column("i"), integer(5));
    TranslatedFilter notBoth = translate(test("NOT", test("AND", small, UNKNOWN)));
    assertThat(notBoth.predicate().isAlways()).isTrue();
    assertThat(notBoth.exact()).isFalse();

    TranslatedFilter neither = translate(test("NOT", test("OR", small, UNKNOWN)));
    assertThat(neither.predicate())
        .isEqualTo(translate(test("<=", integer(5), column("i"))).predicate());
    assertThat(neither.exact()).isFalse();
  }

  @Test
  void aLiteralOfAnotherTypeIsConvertedExactlyOrNotAtAll() {
    assertThat(matches(test("=", column("price"), integer(7)), Value.ofLong(700))).isTrue();
    assertThat(matches(test("=", column("i"), decimal("7.00")), Value.ofLong(7))).isTrue();
    assertThat(
            List.of(
                test(">", column("price"), decimal("7.2499")),
                test("<", column("price"), integer(100)),
                test("=", column("i"), decimal("7.5")),
                test("=", column("i"), new LiteralValue<>(7, DataTypes.DateType)),
                test("=", column("i.member"), integer(7)),
                test(
                    "=",
                    column("s"),
                    new LiteralValue<>(
                        UTF8String.fromString("a"), StringType.apply("UTF8_LCASE")))))
        .allMatch(condition -> translate(condition).predicate().isAlways())
        .noneMatch(condition -> translate(condition).exact());
  }

  @Test
  void nanosecondsCompareAsTheMicrosecondThatSparkSees() {
    Expression lastMicroOf1969 = new LiteralValue<>(-1L, DataTypes.TimestampNTZType);
    Value lastNanoOf1969 = Value.ofTimestamp(NANOS, -1, 999_999);
    assertThat(matches(test("=", column("nanos"), lastMicroOf1969), lastNanoOf1969)).isTrue();
    assertThat(matches(test(">", column("nanos"), lastMicroOf1969), lastNanoOf1969)).isFalse();
    assertThat(matches(test(">", column("nanos"), lastMicroOf1969), Value.ofTimestamp(NANOS, 0, 0)))
        .isTrue();
  }

  @Test
  void anEmptyListMatchesNoRow() {
    Predicate inNothing = test("IN", column("i"));

    assertThat(translate(inNothing).predicate().isNever()).isTrue();
    assertThat(translate(test("NOT", inNothing)).predicate().isAlways()).isTrue();
  }

  private static boolean matches(Predicate condition, Value value) {
    TranslatedFilter filter = translate(condition);
    assertThat(filter.exact()).isTrue();
    return filter.predicate().holds(test -> test.domain().contains(value));
  }

  private static TranslatedFilter translate(Predicate condition) {
    return TranslatedFilter.of(
        condition, new TranslatedFilter.Columns(COLUMNS, column -> Optional.empty()));
  }

  private static Predicate test(String operator, Expression... operands) {
    return new Predicate(operator, operands);
  }

  private static Expression integer(int value) {
    return new LiteralValue<>(value, DataTypes.IntegerType);
  }

  private static Expression decimal(String text) {
    return new LiteralValue<>(Decimal.apply(text), DataTypes.createDecimalType(10, 4));
  }
}
