package io.millrace.core.testing;

import io.millrace.core.value.ArrayType;
import io.millrace.core.value.AtomicType;
import io.millrace.core.value.DataType;
import io.millrace.core.value.Field;
import io.millrace.core.value.MapType;
import io.millrace.core.value.RowType;
import io.millrace.core.value.TypeKind;
import io.millrace.core.value.Value;
import io.millrace.core.value.VariantType;
import io.millrace.core.value.predicate.Domain;
import io.millrace.core.value.predicate.Predicate;
import java.math.BigInteger;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import java.util.SplittableRandom;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Seeded types, values and filters, rich in the edge cases of each type. */
public final class RandomData {
  /** Every atomic type, at each precision that is stored in a way of its own. */
  public static final List<AtomicType> ATOMIC_TYPES =
      List.of(
          AtomicType.BOOLEAN,
          AtomicType.TINYINT,
          AtomicType.SMALLINT,
          AtomicType.INT,
          AtomicType.BIGINT,
          AtomicType.FLOAT,
          AtomicType.DOUBLE,
          AtomicType.decimal(7, 2),
          AtomicType.decimal(18, 4),
          AtomicType.decimal(24, 0),
          AtomicType.decimal(38, 10),
          AtomicType.STRING,
          AtomicType.of(TypeKind.VARCHAR, 200),
          AtomicType.BYTES,
          AtomicType.DATE,
          AtomicType.of(TypeKind.TIME, 3),
          AtomicType.of(TypeKind.TIMESTAMP, 3),
          AtomicType.of(TypeKind.TIMESTAMP, 6),
          AtomicType.of(TypeKind.TIMESTAMP, 9),
          AtomicType.of(TypeKind.TIMESTAMP_LTZ, 3),
          AtomicType.of(TypeKind.TIMESTAMP_LTZ, 6),
          AtomicType.of(TypeKind.TIMESTAMP_LTZ, 9));

  private static final List<Double> EDGE_DOUBLES =
      List.of(0.0, -0.0, Double.NaN, Double.POSITIVE_INFINITY, Double.NEGATIVE_INFINITY);
  private static final List<String> STRING_PARTS =
      List.of("a", "b", "z", " ", "/", "%", "é", "\uFF5A", "\uD83D\uDE00", "quarterly-report-");

  private final Random random;
  private int nextFieldId;
  private boolean avoidsNanoseconds;
  private boolean avoidsLastSecondOf1969;

  public RandomData(long seed) {
    // Neighbouring seeds would otherwise begin with like draws.
    random = new Random(new SplittableRandom(seed).nextLong());
  }

  /** From now on, draws only the types and values that Paimon can keep in this format too. */
  public RandomData storableIn(String format) {
    avoidsNanoseconds |= format.equals("avro");
    avoidsLastSecondOf1969 |= format.equals("orc");
    return this;
  }

  /** Those of {@link #ATOMIC_TYPES} that may be drawn. */
  public List<AtomicType> atomicTypes() {
    return ATOMIC_TYPES.stream()
        .filter(type -> !(avoidsNanoseconds && type.kind().isTimestamp() && type.precision() > 6))
        .toList();
  }

  public Random random() {
    return random;
  }

  public <T> T oneOf(List<T> choices) {
    return choices.get(random.nextInt(choices.size()));
  }

  public boolean oneIn(int chances) {
    return random.nextInt(chances) == 0;
  }

  /** A field of a given type, with the next free id. */
  public Field field(DataType type) {
    int id = nextFieldId++;
    return new Field(id, "c" + id, type);
  }

  /** Fields of random types, nested at most {@code depth} deep. */
  public List<Field> fields(int count, int depth) {
    List<Field> fields = new ArrayList<>();
    for (int i = 0; i < count; i++) {
      // A column's id precedes those of its members.
      fields.add(field(AtomicType.INT).withType(type(depth)));
    }
    return fields;
  }

  public DataType type(int depth) {
    DataType type =
        switch (depth == 0 ? -1 : random.nextInt(8)) {
          case 0 -> new ArrayType(type(depth - 1), true);
          case 1 ->
              MapType.of(
                  oneOf(List.of(AtomicType.STRING, AtomicType.INT)).notNull(), type(depth - 1));
          case 2 -> new RowType(fields(1 + random.nextInt(3), depth - 1), true);
          default -> oneOf(atomicTypes());
        };
    return oneIn(4) ? type.notNull() : type;
  }

  public List<List<Object>> rows(List<Field> fields, int count) {
    return Stream.generate(() -> row(fields)).limit(count).toList();
  }

  public List<Object> row(List<Field> fields) {
    return fields.stream().map(field -> cell(field.type())).toList();
  }

  /** A value in the form of {@link Rows}. */
  public Object cell(DataType type) {
    if (type.nullable() && oneIn(5)) {
      return null;
    } else if (type instanceof ArrayType array) {
      return Stream.generate(() -> cell(array.element())).limit(random.nextInt(4)).toList();
    } else if (type instanceof MapType map) {
      return Stream.generate(() -> cell(map.key().notNull()))
          .limit(random.nextInt(4))
          .distinct()
          .map(key -> Arrays.asList(key, cell(map.value())))
          .toList();
    } else if (type instanceof RowType struct) {
      return row(struct.fields());
    }
    return type instanceof AtomicType atomic ? value(atomic) : row(VariantType.MEMBERS);
  }

  public Value value(AtomicType type) {
    return switch (type.kind()) {
      case BOOLEAN -> Value.ofLong(random.nextInt(2));
      case TINYINT -> Value.ofLong(integer(8));
      case SMALLINT -> Value.ofLong(integer(16));
      case INT -> Value.ofLong(integer(32));
      case BIGINT -> Value.ofLong(integer(64));
      case FLOAT -> Value.ofFloat((float) real());
      case DOUBLE -> Value.ofDouble(real());
      case DECIMAL -> Value.ofDecimal(type, unscaled(type.precision()));
      case DATE -> Value.ofLong(integer(20));
      case TIME -> Value.ofLong(random.nextInt(86_400_000));
      case TIMESTAMP, TIMESTAMP_LTZ -> timestamp(type);
      case CHAR, VARCHAR -> Value.ofString(text());
      default -> Value.ofBytes(bytes());
    };
  }

  /** A filter on the atomic columns, with literals often taken from {@code rows}. */
  public Predicate predicate(List<Field> fields, List<List<Object>> rows) {
    if (oneIn(3)) {
      List<Predicate> operands = List.of(predicate(fields, rows), predicate(fields, rows));
      return oneIn(2) ? Predicate.and(operands) : Predicate.or(operands);
    }
    int column = random.nextInt(fields.size());
    if (!(fields.get(column).type() instanceof AtomicType type)) {
      return Predicate.always();
    }
    Supplier<Value> literal =
        () ->
            !rows.isEmpty() && !oneIn(5) && oneOf(rows).get(column) instanceof Value stored
                ? stored
                : value(type);
    Domain domain =
        switch (random.nextInt(9)) {
          case 0 -> Domain.NULL;
          case 1 -> Domain.lessThan(type, literal.get());
          case 2 -> Domain.atMost(type, literal.get());
          case 3 -> Domain.greaterThan(type, literal.get());
          case 4 -> Domain.atLeast(type, literal.get());
          case 5 -> Domain.in(type, List.of(literal.get(), literal.get(), literal.get()));
          default -> Domain.equalTo(type, literal.get());
        };
    return Predicate.test(fields.get(column), oneIn(6) ? domain.complement() : domain);
  }

  private long integer(int bits) {
    return switch (random.nextInt(12)) {
      case 0 -> Long.MIN_VALUE >> (64 - bits);
      case 1 -> Long.MAX_VALUE >> (64 - bits);
      case 2, 3, 4, 5, 6 -> random.nextLong() >> (64 - bits);
      default -> random.nextInt(40) - 20;
    };
  }

  private double real() {
    return oneIn(5) ? oneOf(EDGE_DOUBLES) : integer(20) / 8.0;
  }

  private BigInteger unscaled(int precision) {
    BigInteger magnitude =
        new BigInteger(1 + random.nextInt(130), random).mod(BigInteger.TEN.pow(precision));
    return oneIn(2) ? magnitude : magnitude.negate();
  }

  private Value timestamp(AtomicType type) {
    int unit = (int) Math.pow(10, 9 - type.precision());
    long millis = integer(43);
    if (avoidsLastSecondOf1969 && millis < 0 && millis > -1000) {
      millis -= 1000;
    }
    long wholeUnits = Math.max(1, unit / 1_000_000);
    return Value.ofTimestamp(
        type, millis / wholeUnits * wholeUnits, random.nextInt(1_000_000) / unit * unit);
  }

  private String text() {
    return Stream.generate(() -> oneOf(STRING_PARTS))
        .limit(random.nextInt(5))
        .collect(Collectors.joining());
  }

  private byte[] bytes() {
    byte[] bytes = new byte[random.nextInt(oneIn(4) ? 24 : 4)];
    for (int i = 0; i < bytes.length; i++) {
      bytes[i] = (byte) (oneIn(2) ? random.nextInt() : random.nextInt(3) - 1);
    }
    return bytes;
  }
}
