package io.millrace.core.metadata;

import io.millrace.core.UnsupportedFeatureException;
import io.millrace.core.options.LayoutOptions;
import io.millrace.core.value.AtomicType;
import io.millrace.core.value.DataType;
import io.millrace.core.value.Encodings;
import io.millrace.core.value.Field;
import io.millrace.core.value.TypeKind;
import io.millrace.core.value.table.TableSchema;
import io.millrace.core.value.vector.BytesVector;
import io.millrace.core.value.vector.FlatVector;
import java.math.BigDecimal;
import java.util.EnumSet;
import java.util.List;
import java.util.Optional;
import java.util.function.LongFunction;
import java.util.stream.LongStream;

/** Maps bucket keys to fixed buckets, as {@code bucket-function.type} says. Not thread-safe. */
public final class BucketFunction {
  private final Rule rule;

  private BucketFunction(Rule rule) {
    this.rule = rule;
  }

  /** The table's function. Refuses one that is unknown or does not fit the bucket key. */
  public static BucketFunction of(TableSchema schema) {
    return find(schema)
        .orElseThrow(
            () ->
                new UnsupportedFeatureException(
                    "assign rows to buckets",
                    "'%s' = '%s' for a bucket key of the types %s"
                        .formatted(
                            LayoutOptions.BUCKET_FUNCTION.key(),
                            schema.options().get(LayoutOptions.BUCKET_FUNCTION),
                            schema.bucketKeyFields().stream().map(Field::type).toList()),
                    "Use 'default', 'mod' for one INT or BIGINT column, or 'hive' for columns other than timestamps."));
  }

  /** The table's function, if Millrace can compute it. Reading does not depend on that. */
  public static Optional<BucketFunction> find(TableSchema schema) {
    List<Field> key = schema.bucketKeyFields();
    if (!key.stream().allMatch(field -> field.type() instanceof AtomicType)) {
      return Optional.empty();
    }
    Optional<Rule> rule =
        switch (schema.options().get(LayoutOptions.BUCKET_FUNCTION)) {
          case "default" -> Optional.of(murmur(key));
          case "mod" -> mod(key);
          case "hive" -> hive(key);
          default -> Optional.empty();
        };
    return rule.map(BucketFunction::new);
  }

  /** The default function, for a key of these columns. */
  public static BucketFunction hashing(List<Field> key) {
    return new BucketFunction(murmur(key));
  }

  /** An append table's bucket key can change type, which changes hashes but moves no row. */
  public static boolean hasAlwaysHashedAlike(
      TableSchema schema, LongFunction<TableSchema> schemasById) {
    return schema.hasPrimaryKey()
        || LongStream.range(0, schema.id())
            .allMatch(id -> keyTypes(schemasById.apply(id)).equals(keyTypes(schema)));
  }

  /** Fills {@code buckets} with the bucket of each row. */
  public void assign(FlatVector[] bucketKeyColumns, int rowCount, int totalBuckets, int[] buckets) {
    for (int row = 0; row < rowCount; row++) {
      buckets[row] = rule.bucket(bucketKeyColumns, row, totalBuckets);
    }
  }

  private static List<DataType> keyTypes(TableSchema schema) {
    return schema.bucketKeyFields().stream().map(field -> field.type().notNull()).toList();
  }

  private static Rule murmur(List<Field> key) {
    BinaryRowEncoder encoder = new BinaryRowEncoder(key);
    return (columns, row, total) -> {
      encoder.encode(columns, row);
      return Math.abs(encoder.hash() % total);
    };
  }

  private static Optional<Rule> mod(List<Field> key) {
    if (key.size() != 1
        || !EnumSet.of(TypeKind.INT, TypeKind.BIGINT).contains(key.get(0).type().kind())) {
      return Optional.empty();
    }
    // A null's slot is zero, which is how the format counts it.
    return Optional.of((columns, row, total) -> Math.floorMod(columns[0].slots()[row], total));
  }

  private static Optional<Rule> hive(List<Field> key) {
    if (key.stream().anyMatch(field -> field.type().kind().isTimestamp())) {
      return Optional.empty();
    }
    HiveHash hash = new HiveHash(key);
    return Optional.of(
        (columns, row, total) -> (hash.of(columns, row) & Integer.MAX_VALUE) % total);
  }

  private interface Rule {
    int bucket(FlatVector[] columns, int row, int total);
  }

  /** The hash by which Hive buckets a row. Only decimals wider than 18 digits allocate. */
  private static final class HiveHash {
    private final AtomicType[] types;

    HiveHash(List<Field> fields) {
      types = fields.stream().map(Field::atomicType).toArray(AtomicType[]::new);
    }

    int of(FlatVector[] columns, int row) {
      int hash = 0;
      for (int i = 0; i < types.length; i++) {
        hash *= 31;
        if (!columns[i].isNull(row)) {
          hash +=
              columns[i] instanceof BytesVector bytes
                  ? ofBytes(types[i], bytes.data(), bytes.start(row), bytes.length(row))
                  : ofNumber(types[i], columns[i].slots()[row]);
        }
      }
      return hash;
    }

    // Adding 0.0 turns -0.0 into 0.0.
    private static int ofNumber(AtomicType type, long value) {
      return switch (type.kind()) {
        case BIGINT -> Long.hashCode(value);
        case FLOAT -> Float.hashCode(Encodings.decodeFloat(value) + 0.0f);
        case DOUBLE -> Double.hashCode(Encodings.decodeDouble(value) + 0.0);
        case DECIMAL -> ofDecimal(value, type.scale());
        default -> (int) value;
      };
    }

    private static int ofBytes(AtomicType type, byte[] data, int start, int length) {
      if (type.kind() == TypeKind.DECIMAL) {
        BigDecimal shortest =
            new BigDecimal(Encodings.decodeWideDecimal(data, start), type.scale())
                .stripTrailingZeros();
        return shortest.setScale(Math.max(0, shortest.scale())).hashCode();
      }
      int hash = 0;
      for (int i = start; i < start + length; i++) {
        hash = 31 * hash + data[i];
      }
      return hash;
    }

    /** {@link BigDecimal#hashCode} of the number without the zeros that end its fraction. */
    private static int ofDecimal(long unscaled, int scale) {
      long magnitude = Math.abs(unscaled);
      int fractionDigits = scale;
      while (fractionDigits > 0 && magnitude % 10 == 0) {
        magnitude /= 10;
        fractionDigits--;
      }
      int digitsHash = 31 * (int) (magnitude >>> 32) + (int) magnitude;
      return 31 * Long.signum(unscaled) * digitsHash + fractionDigits;
    }
  }
}
