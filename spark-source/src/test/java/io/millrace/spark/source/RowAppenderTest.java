package io.millrace.spark.source;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.millrace.core.value.Field;
import io.millrace.core.value.vector.Vector;
import io.millrace.core.value.vector.Vectors;
import java.util.List;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.expressions.GenericInternalRow;
import org.apache.spark.sql.catalyst.expressions.UnsafeProjection;
import org.apache.spark.sql.catalyst.util.ArrayBasedMapData;
import org.apache.spark.sql.catalyst.util.GenericArrayData;
import org.apache.spark.sql.types.Decimal;
import org.apache.spark.sql.types.StructType;
import org.apache.spark.sql.vectorized.ColumnarBatch;
import org.apache.spark.unsafe.types.UTF8String;
import org.apache.spark.unsafe.types.VariantVal;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class RowAppenderTest {
  private static final StructType SCHEMA =
      StructType.fromDDL(
          """
          b BOOLEAN, f FLOAT, small DECIMAL(6,2), wide DECIMAL(38,2), bytes BINARY,
          texts ARRAY<STRING>, m MAP<INT, DECIMAL(30,2)>, s STRUCT<d: DECIMAL(6,2)>, v VARIANT
          """);
  private static final List<InternalRow> ROWS =
      List.of(
          row(
              true,
              -0.0f,
              Decimal.apply("-12.5"),
              Decimal.apply("-" + "9".repeat(36) + ".99"),
              new byte[] {-1, 0},
              array(UTF8String.fromString("é"), null, UTF8String.EMPTY_UTF8),
              new ArrayBasedMapData(array(1, 2), array(Decimal.apply("1.28"), null)),
              row(Decimal.apply("3")),
              new VariantVal(new byte[] {12, 1}, new byte[] {1, 0, 0})),
          new GenericInternalRow(SCHEMA.size()));

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void rowsComeBackThroughTheViews(boolean packed) {
    UnsafeProjection pack = UnsafeProjection.create(SCHEMA);
    List<Field> fields = SparkTypes.fromSpark(SCHEMA);
    RowAppender appender = new RowAppender(fields);
    Vector[] vectors = Vectors.of(fields);
    ROWS.forEach(row -> appender.append(packed ? pack.apply(row) : row, vectors));

    ColumnView[] views = ColumnView.of(fields);
    for (int i = 0; i < views.length; i++) {
      views[i].bind(vectors[i]);
    }
    ColumnarBatch batch = new ColumnarBatch(views, ROWS.size());
    for (int i = 0; i < ROWS.size(); i++) {
      assertThat(pack.apply(batch.getRow(i)).copy()).isEqualTo(pack.apply(ROWS.get(i)));
    }
    assertThat(views).allMatch(view -> view.numNulls() == 1);
    assertThat(SparkTypes.toSpark(fields).toDDL()).isEqualTo(SCHEMA.toDDL());
  }

  @Test
  void aValueOverTheLimitIsRefusedBeforeItIsCopied() {
    List<Field> fields = SparkTypes.fromSpark(StructType.fromDDL("s STRUCT<text: STRING>"));
    // It only claims that length.
    InternalRow row = row(row(UTF8String.fromBytes(new byte[0], 0, (256 << 20) + 1)));

    assertThatThrownBy(() -> new RowAppender(fields).append(row, Vectors.of(fields)))
        .hasMessageContainingAll("268435457 bytes", "'s.text'", "the limit is 256 MB");
  }

  @Test
  void aNullInANotNullMemberIsRefused() {
    List<Field> fields = SparkTypes.fromSpark(StructType.fromDDL("s STRUCT<x: INT NOT NULL>"));
    InternalRow row = row(new GenericInternalRow(1));
    assertThatThrownBy(() -> new RowAppender(fields).append(row, Vectors.of(fields)))
        .hasMessageContaining("NULL to column 's.x'");
  }

  private static InternalRow row(Object... values) {
    return new GenericInternalRow(values);
  }

  private static GenericArrayData array(Object... values) {
    return new GenericArrayData(values);
  }
}
