package io.millrace.core.differential;

import io.millrace.core.testing.RandomData;
import io.millrace.core.value.ArrayType;
import io.millrace.core.value.AtomicType;
import io.millrace.core.value.DataType;
import io.millrace.core.value.MapType;
import io.millrace.core.value.RowType;
import io.millrace.core.value.TypeKind;
import io.millrace.core.value.Value;
import java.util.Arrays;
import java.util.List;
import java.util.function.Supplier;
import java.util.stream.Stream;

/** Draws columns with aggregate functions, and inputs for them that collide and do not overflow. */
final class AggregateDrawing {
  private static final List<AtomicType> ROOMY_NUMBERS =
      List.of(AtomicType.BIGINT, AtomicType.DOUBLE, AtomicType.FLOAT, AtomicType.decimal(38, 2));
  private static final List<AtomicType> SMALL_NUMBERS =
      List.of(AtomicType.TINYINT, AtomicType.SMALLINT, AtomicType.INT, AtomicType.decimal(9, 2));

  private final RandomData data;
  private final TypeDrawing types;
  private final Writer writer;
  private final Rules rules;

  AggregateDrawing(RandomData data, TypeDrawing types, Writer writer, Rules rules) {
    this.data = data;
    this.types = types;
    this.writer = writer;
    this.rules = rules;
  }

  Column column(int group) {
    Aggregate.Kind kind =
        data.oneOf(Stream.of(Aggregate.Kind.values()).filter(k -> allows(k, group)).toList());
    boolean distinct =
        switch (kind) {
          case COLLECT, NESTED_UPDATE -> data.oneIn(2);
          case LISTAGG -> writer.since(Writer.PAIMON) && data.oneIn(2);
          default -> false;
        };
    Aggregate aggregate = new Aggregate(kind, distinct, ignoresRetractions(kind, group));
    return new Column(data.field(type(kind)), Column.Role.VALUE, group, aggregate);
  }

  Object input(Aggregate aggregate, DataType type) {
    if (data.oneIn(6)) {
      return null;
    }
    return switch (aggregate.kind()) {
      case SUM -> Numbers.of(type, data.oneOf(List.of(-3.0, -1.25, 1.0, 2.5)));
      case PRODUCT ->
          Numbers.of(type, data.oneOf(List.of(-1.0, 1.0, 2.0, hasFractions(type) ? 0.5 : -2.0)));
      case RBM32, RBM64 -> aggregate.bitmap(few(() -> data.random().nextLong(6) << 15));
      case LISTAGG ->
          Value.ofString(
              data.oneOf(
                  rules.scheduled() && data.oneIn(3)
                      ? List.of("", " ", "a/b", "c/c")
                      : List.of("a", "b", "é", "dd")));
      case COLLECT -> {
        List<Value> elements = few(() -> small(((ArrayType) type).element()));
        yield aggregate.distinct() && !rules.scheduled()
            ? elements.stream().distinct().toList()
            : elements;
      }
      case MERGE_MAP -> entries(((MapType) type).key(), () -> types.cell(((MapType) type).value()));
      case NESTED_UPDATE ->
          entries(AtomicType.INT, () -> data.oneIn(4) ? null : small(AtomicType.STRING));
      default -> types.cell(type);
    };
  }

  private boolean allows(Aggregate.Kind kind, int group) {
    // Release 0.8 has no bitmaps, and no choice of delimiter.
    if ((kind.isBitmap() || kind == Aggregate.Kind.LISTAGG) && !writer.since(Writer.PAIMON_1_0)) {
      return false;
    } else if (kind == Aggregate.Kind.NESTED_UPDATE && !types.nestsDeeply()) {
      return false;
    } else if (rules.scheduled()) {
      return true;
    }
    return group == Column.NO_GROUP
        ? kind != Aggregate.Kind.LAST_VALUE || rules.retractions() != Rules.Retractions.APPLIED
        : kind.isCommutative();
  }

  private boolean ignoresRetractions(Aggregate.Kind kind, int group) {
    boolean inGroup = group != Column.NO_GROUP;
    boolean seesRetractions =
        rules.retractions() == Rules.Retractions.APPLIED
            || (inGroup && rules.retractions() == Rules.Retractions.REMOVING);
    // In a group, retractions may merge into one whose product is zero, and then divide by it.
    boolean retracts =
        rules.scheduled()
            ? kind.canRetract() && !(inGroup && kind == Aggregate.Kind.PRODUCT)
            : kind == Aggregate.Kind.SUM;
    return seesRetractions && (!retracts || data.oneIn(5));
  }

  private DataType type(Aggregate.Kind kind) {
    return switch (kind) {
      case SUM -> data.oneOf(data.oneIn(2) ? ROOMY_NUMBERS : SMALL_NUMBERS);
      case PRODUCT -> data.oneOf(ROOMY_NUMBERS);
      case MIN, MAX -> types.atomic(type -> type.kind() != TypeKind.BOOLEAN);
      case BOOL_AND, BOOL_OR -> AtomicType.BOOLEAN;
      case RBM32, RBM64 -> AtomicType.BYTES;
      case LISTAGG -> AtomicType.STRING;
      case COLLECT -> new ArrayType(types.mapKey().withNullable(true), true);
      case MERGE_MAP -> MapType.of(types.mapKey(), types.nestedAtomic());
      case NESTED_UPDATE ->
          new ArrayType(
              new RowType(List.of(data.field(AtomicType.INT), data.field(AtomicType.STRING)), true),
              true);
      default -> types.any(1);
    };
  }

  /** A decimal product is rounded, so its factors' order counts unless they are whole. */
  private boolean hasFractions(DataType type) {
    return type.kind().isFloatingPoint() || (type.kind() == TypeKind.DECIMAL && rules.scheduled());
  }

  private List<List<Object>> entries(DataType key, Supplier<Object> value) {
    return few(() -> small(key)).stream()
        .distinct()
        .map(each -> Arrays.asList(each, value.get()))
        .toList();
  }

  private <T> List<T> few(Supplier<T> each) {
    return Stream.generate(each).limit(types.size()).toList();
  }

  private Value small(DataType type) {
    int number = data.random().nextInt(4);
    return type.kind().isString() ? Value.ofString("s" + number) : Value.ofLong(number);
  }
}
