package io.millrace.core.differential;

import io.millrace.core.testing.PaimonRows;
import io.millrace.core.testing.RandomData;
import io.millrace.core.value.ArrayType;
import io.millrace.core.value.AtomicType;
import io.millrace.core.value.DataType;
import io.millrace.core.value.MapType;
import io.millrace.core.value.RowType;
import io.millrace.core.value.TypeKind;
import io.millrace.core.value.Value;
import io.millrace.core.value.VariantType;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.stream.Stream;

/** Draws types and values that a table's writer and file formats can all hold. */
final class TypeDrawing {
  private static final int FIXED_LENGTH = 5;
  private static final List<AtomicType> RARER_TYPES =
      List.of(
          AtomicType.of(TypeKind.CHAR, FIXED_LENGTH),
          AtomicType.of(TypeKind.BINARY, FIXED_LENGTH),
          AtomicType.of(TypeKind.TIME, 0),
          AtomicType.of(TypeKind.TIMESTAMP, 0),
          AtomicType.of(TypeKind.TIMESTAMP, 2),
          AtomicType.of(TypeKind.TIMESTAMP, 4),
          AtomicType.of(TypeKind.TIMESTAMP, 7),
          AtomicType.of(TypeKind.TIMESTAMP_LTZ, 0),
          AtomicType.of(TypeKind.TIMESTAMP_LTZ, 5),
          AtomicType.of(TypeKind.TIMESTAMP_LTZ, 8));

  private final RandomData data;
  private final Writer writer;
  private final List<String> formats;
  private final Set<Flaw> flaws;
  private final List<AtomicType> atomicTypes;

  TypeDrawing(RandomData data, Writer writer, List<String> formats, Set<Flaw> flaws) {
    this.flaws = flaws;
    this.data = data;
    this.writer = writer;
    this.formats = formats;
    this.atomicTypes =
        Stream.concat(RandomData.ATOMIC_TYPES.stream(), RARER_TYPES.stream())
            .filter(this::canHold)
            .toList();
  }

  private boolean canHold(AtomicType type) {
    return !formats.contains("avro") || !type.kind().isTimestamp() || type.precision() <= 6;
  }

  /** Whether the values that are drawn for one type are all safe in a wider one. */
  boolean canWiden(AtomicType narrow, AtomicType wide) {
    return canHold(wide) && startsIn1970(narrow) == startsIn1970(wide);
  }

  /** Release 0.8 fails to write one nested type within another to Parquet. */
  boolean nestsDeeply() {
    return writer.since(Writer.PAIMON_1_0) || !formats.contains("parquet");
  }

  AtomicType atomic() {
    return data.oneOf(atomicTypes);
  }

  AtomicType atomic(java.util.function.Predicate<AtomicType> wanted) {
    return data.oneOf(atomicTypes.stream().filter(wanted).toList());
  }

  /** A nullable type, nested at most {@code depth} deep. */
  DataType any(int depth) {
    return switch (depth == 0 ? -1 : data.random().nextInt(10)) {
      case 0 -> new ArrayType(part(depth), true);
      case 1 -> MapType.of(mapKey(), part(depth));
      case 2 ->
          MapType.multiset(
              suffers(Flaw.MULTISET_OF_NUMBERS_IN_AVRO, "avro")
                  ? AtomicType.STRING.notNull()
                  : mapKey());
      case 3, 4 ->
          new RowType(
              Stream.generate(() -> data.field(member(depth)))
                  .limit(1 + data.random().nextInt(3))
                  .toList(),
              true);
      case 5 ->
          writer.since(Writer.PAIMON) && formats.equals(List.of("parquet")) && data.oneIn(2)
              ? new VariantType(true)
              : atomic();
      default -> atomic();
    };
  }

  AtomicType mapKey() {
    boolean textOnly = formats.contains("avro") && !writer.since(Writer.PAIMON_1_3);
    return (textOnly || data.oneIn(2) ? AtomicType.STRING : AtomicType.INT).notNull();
  }

  /** The type of an array's element, a map's value or a struct's member. */
  AtomicType nestedAtomic() {
    return atomic(this::canNest);
  }

  /** The number of elements or entries of a collection. */
  int size() {
    int size = data.random().nextInt(4);
    return suffers(Flaw.EMPTY_COLLECTION_IN_PARQUET, "parquet") ? Math.max(1, size) : size;
  }

  /** A cell that the writer will compare with others. */
  Object orderedCell(DataType type) {
    Object cell = cell(type);
    boolean isMisplaced =
        flaws.contains(Flaw.ORDER_OF_NAN_AND_ZEROS)
            && type.kind().isFloatingPoint()
            && Stream.of(Double.NaN, -0.0)
                .anyMatch(
                    odd ->
                        (type.kind() == TypeKind.FLOAT
                                ? Value.ofFloat(odd.floatValue())
                                : Value.ofDouble(odd))
                            .equals(cell));
    return isMisplaced ? orderedCell(type) : cell;
  }

  Object cell(DataType type) {
    if (type.nullable() && data.oneIn(5)) {
      return null;
    } else if (type instanceof ArrayType array) {
      return Stream.generate(() -> cell(array.element())).limit(size()).toList();
    } else if (type instanceof MapType map) {
      return Stream.generate(() -> cell(map.key()))
          .limit(size())
          .distinct()
          .map(key -> Arrays.asList(key, cell(map.value())))
          .toList();
    } else if (type instanceof RowType struct) {
      List<Object> members = struct.fields().stream().map(member -> cell(member.type())).toList();
      boolean isLost =
          suffers(Flaw.STRUCT_OF_NULLS_IN_PARQUET, "parquet")
              && members.stream().allMatch(Objects::isNull);
      return isLost ? cell(type) : members;
    }
    return type instanceof AtomicType atomic
        ? value(atomic)
        : PaimonRows.variant(data.oneOf(List.of("7", "\"text\"", "{\"a\":[1,null]}")));
  }

  private DataType member(int depth) {
    DataType type = part(depth);
    return type.kind() == TypeKind.DECIMAL && suffers(Flaw.DECIMAL_MEMBER_IN_PARQUET, "parquet")
        ? member(depth)
        : type;
  }

  private DataType part(int depth) {
    DataType type = nestsDeeply() ? any(depth - 1) : nestedAtomic();
    return data.oneIn(4) ? type.notNull() : type;
  }

  private Value value(AtomicType type) {
    if (type.kind() == TypeKind.CHAR || type.kind() == TypeKind.BINARY) {
      return Value.ofString("%05d".formatted(data.random().nextInt(300)));
    }
    Value value = data.value(type);
    // ORC reads a time in the last second of 1969 as one in the first second of 1970.
    boolean isLost =
        formats.contains("orc")
            && type.kind().isTimestamp()
            && value.asInstant().getEpochSecond() == -1;
    boolean isTooEarly = startsIn1970(type) && value.asInstant().getEpochSecond() < 0;
    return isLost || isTooEarly ? value(type) : value;
  }

  private boolean startsIn1970(AtomicType type) {
    return type.kind().isTimestamp()
        && type.precision() > 6
        && suffers(Flaw.NANOSECONDS_BEFORE_1970_IN_PARQUET, "parquet");
  }

  private boolean canNest(AtomicType type) {
    return !type.kind().isTimestamp()
        || type.precision() > 6
        || !suffers(Flaw.NESTED_TIMESTAMP_IN_PARQUET, "parquet");
  }

  private boolean suffers(Flaw flaw, String format) {
    return flaws.contains(flaw) && formats.contains(format);
  }
}
