package io.millrace.spark.source;

import io.millrace.core.value.ArrayType;
import io.millrace.core.value.DataType;
import io.millrace.core.value.Field;
import io.millrace.core.value.Layout;
import io.millrace.core.value.MapType;
import io.millrace.core.value.RowType;
import io.millrace.core.value.VariantType;
import io.millrace.core.value.vector.ListVector;
import io.millrace.core.value.vector.StructVector;
import io.millrace.core.value.vector.Vector;
import io.millrace.core.value.vector.Vectors;
import java.util.List;
import org.apache.spark.sql.types.Decimal;
import org.apache.spark.sql.vectorized.ColumnVector;
import org.apache.spark.sql.vectorized.ColumnarArray;
import org.apache.spark.sql.vectorized.ColumnarMap;
import org.apache.spark.unsafe.types.UTF8String;
import org.jspecify.annotations.Nullable;

/**
 * Shows Spark the arrays of one of the engine's vectors, with no copy. There is one final class for
 * each layout, so that each call site in Spark's generated code sees one receiver and inlines it.
 */
abstract sealed class ColumnView extends ColumnVector
    permits LongView, BytesView, ColumnView.ListView, ColumnView.StructView {
  private boolean[] nulls = new boolean[0];
  private boolean mayHaveNulls;
  private int size;

  ColumnView(DataType type) {
    super(SparkTypes.toSpark(type));
  }

  static ColumnView of(DataType type) {
    if (type instanceof ArrayType array) {
      return new ListView(type, of(array.element()));
    } else if (type instanceof MapType map) {
      return new ListView(type, of(map.entry()));
    } else if (type instanceof RowType row) {
      return new StructView(type, of(row.fields()));
    } else if (type instanceof VariantType) {
      return new StructView(type, of(VariantType.MEMBERS));
    }
    return type.layout() == Layout.LONG ? new LongView(type) : new BytesView(type);
  }

  static ColumnView[] of(List<Field> fields) {
    return fields.stream().map(field -> of(field.type())).toArray(ColumnView[]::new);
  }

  /** Shows this vector's present rows. Needed for every batch, since vectors replace arrays. */
  final void bind(Vector vector) {
    nulls = vector.nulls();
    mayHaveNulls = vector.mayHaveNulls();
    size = vector.size();
    bindValues(vector);
  }

  abstract void bindValues(Vector vector);

  @Override
  public final boolean isNullAt(int row) {
    return nulls[row];
  }

  @Override
  public final boolean hasNull() {
    return mayHaveNulls;
  }

  @Override
  public final int numNulls() {
    int count = 0;
    for (int row = 0; mayHaveNulls && row < size; row++) {
      count += nulls[row] ? 1 : 0;
    }
    return count;
  }

  /** The arrays belong to the reader. */
  @Override
  public final void close() {}

  @Override
  public boolean getBoolean(int row) {
    throw wrongGetter();
  }

  @Override
  public byte getByte(int row) {
    throw wrongGetter();
  }

  @Override
  public short getShort(int row) {
    throw wrongGetter();
  }

  @Override
  public int getInt(int row) {
    throw wrongGetter();
  }

  @Override
  public long getLong(int row) {
    throw wrongGetter();
  }

  @Override
  public float getFloat(int row) {
    throw wrongGetter();
  }

  @Override
  public double getDouble(int row) {
    throw wrongGetter();
  }

  @Override
  public @Nullable Decimal getDecimal(int row, int precision, int scale) {
    throw wrongGetter();
  }

  @Override
  public @Nullable UTF8String getUTF8String(int row) {
    throw wrongGetter();
  }

  @Override
  public byte @Nullable [] getBinary(int row) {
    throw wrongGetter();
  }

  @Override
  public @Nullable ColumnarArray getArray(int row) {
    throw wrongGetter();
  }

  @Override
  public @Nullable ColumnarMap getMap(int row) {
    throw wrongGetter();
  }

  @Override
  public ColumnVector getChild(int ordinal) {
    throw wrongGetter();
  }

  private IllegalStateException wrongGetter() {
    return new IllegalStateException("Wrong getter for a column of type " + type.sql());
  }

  /** Structs, and variants, which Spark also reads as two members: value, then metadata. */
  static final class StructView extends ColumnView {
    private final ColumnView[] members;

    StructView(DataType type, ColumnView[] members) {
      super(type);
      this.members = members;
    }

    @Override
    void bindValues(Vector vector) {
      for (int i = 0; i < members.length; i++) {
        members[i].bind(((StructVector) vector).member(i));
      }
    }

    @Override
    public ColumnVector getChild(int ordinal) {
      return members[ordinal];
    }
  }

  /** Arrays, and maps, whose elements are key-value structs. */
  static final class ListView extends ColumnView {
    private final ColumnView elements;
    private ListVector lists;

    ListView(DataType type, ColumnView elements) {
      super(type);
      this.elements = elements;
      this.lists = (ListVector) Vectors.of(type);
    }

    @Override
    void bindValues(Vector vector) {
      lists = (ListVector) vector;
      elements.bind(lists.elements());
    }

    @Override
    public @Nullable ColumnarArray getArray(int row) {
      return isNullAt(row) ? null : new ColumnarArray(elements, lists.start(row), length(row));
    }

    @Override
    public @Nullable ColumnarMap getMap(int row) {
      return isNullAt(row)
          ? null
          : new ColumnarMap(
              elements.getChild(0), elements.getChild(1), lists.start(row), length(row));
    }

    private int length(int row) {
      return lists.end(row) - lists.start(row);
    }
  }
}
