package io.millrace.spark.source;

import io.millrace.core.MillraceException;
import io.millrace.core.api.Bucketing;
import io.millrace.core.value.AtomicType;
import io.millrace.core.value.Field;
import io.millrace.core.value.vector.FlatVector;
import io.millrace.core.value.vector.Vector;
import io.millrace.core.value.vector.Vectors;
import java.util.List;
import java.util.function.ToIntFunction;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.connector.catalog.Identifier;
import org.apache.spark.sql.connector.catalog.functions.BoundFunction;
import org.apache.spark.sql.connector.catalog.functions.ScalarFunction;
import org.apache.spark.sql.connector.catalog.functions.UnboundFunction;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.sql.types.StructType;
import org.jspecify.annotations.Nullable;

/**
 * The function {@code bucket(count, value)}: the bucket that the default hash gives a key of one
 * column. By it Spark knows two tables to be bucketed alike.
 */
public final class BucketTransform implements UnboundFunction {
  public static final String NAME = "bucket";

  /** Whether Spark asks a catalog for this function. */
  public static boolean isNamedBy(Identifier ident) {
    return ident.namespace().length == 0 && ident.name().equalsIgnoreCase(NAME);
  }

  @Override
  public String name() {
    return NAME;
  }

  @Override
  public String description() {
    return "bucket(count, value): the bucket of a key in a table with that many buckets";
  }

  @Override
  public BoundFunction bind(StructType input) {
    if (input.size() == 2) {
      DataType type = input.fields()[1].dataType();
      Field key = SparkTypes.fromSpark(new StructType().add("key", type)).get(0);
      if (key.type() instanceof AtomicType) {
        return new Bound(key, type);
      }
    }
    throw new UnsupportedOperationException(
        "Give a number of buckets and one value of a simple type.");
  }

  private static final class Bound implements ScalarFunction<Integer> {
    private static final long serialVersionUID = 1L;

    private final Field key;
    private final DataType type;
    // Each task has its own copy of the function, but the driver's threads share one.
    private transient @Nullable ToIntFunction<InternalRow> evaluator;

    Bound(Field key, DataType type) {
      this.key = key;
      this.type = type;
    }

    @Override
    public String name() {
      return NAME;
    }

    @Override
    public String canonicalName() {
      return "millrace.bucket(" + type.catalogString() + ")";
    }

    @Override
    public DataType[] inputTypes() {
      return new DataType[] {DataTypes.IntegerType, type};
    }

    @Override
    public DataType resultType() {
      return DataTypes.IntegerType;
    }

    @Override
    public synchronized Integer produceResult(InternalRow input) {
      if (input.isNullAt(0) || input.getInt(0) < 1) {
        throw new MillraceException("bucket() needs a number of buckets of at least 1.");
      }
      if (evaluator == null) {
        evaluator = evaluator(key);
      }
      return evaluator.applyAsInt(input);
    }
  }

  private static ToIntFunction<InternalRow> evaluator(Field key) {
    List<Field> fields = List.of(new Field(-1, "count", AtomicType.INT), key);
    RowAppender appender = new RowAppender(fields);
    Vector[] arguments = Vectors.of(fields);
    FlatVector[] keyColumn = {(FlatVector) arguments[1]};
    Bucketing.Hash hash = Bucketing.hashOf(key);
    return input -> {
      arguments[0].clear();
      arguments[1].clear();
      appender.append(input, arguments);
      return hash.bucket(keyColumn, input.getInt(0));
    };
  }
}
