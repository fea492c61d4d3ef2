package io.millrace.core.format.parquet;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.millrace.core.UnsupportedFeatureException;
import io.millrace.core.testing.RandomData;
import io.millrace.core.testing.Rows;
import io.millrace.core.value.ArrayType;
import io.millrace.core.value.AtomicType;
import io.millrace.core.value.DataType;
import io.millrace.core.value.Field;
import io.millrace.core.value.RowType;
import io.millrace.core.value.TypeKind;
import io.millrace.core.value.Value;
import io.millrace.core.value.VariantType;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.math.BigInteger;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.file.Path;
import java.util.BitSet;
import java.util.List;
import org.apache.parquet.format.ColumnChunk;
import org.apache.parquet.format.ColumnMetaData;
import org.apache.parquet.format.CompressionCodec;
import org.apache.parquet.format.DataPageHeader;
import org.apache.parquet.format.Encoding;
import org.apache.parquet.format.FieldRepetitionType;
import org.apache.parquet.format.FileMetaData;
import org.apache.parquet.format.PageHeader;
import org.apache.parquet.format.PageType;
import org.apache.parquet.format.RowGroup;
import org.apache.parquet.format.SchemaElement;
import org.apache.parquet.format.Type;
import org.apache.parquet.format.Util;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.roaringbitmap.RoaringBitmap;

/** Files whose layout or types are not quite those of the table. */
class ParquetReaderSchemaTest {
  private static final AtomicType INT = AtomicType.INT.notNull();

  @TempDir Path directory;

  @Test
  void readsOlderFormsOfLists() throws IOException {
    RowType one = new RowType(List.of(field("a", INT)), false);
    RowType two = new RowType(List.of(field("a", INT), field("b", AtomicType.INT)), false);
    List<Field> fields =
        List.of(
            field("bare", new ArrayType(INT, false)),
            field("numbers", new ArrayType(INT, true)),
            field("ones", new ArrayType(one, true)),
            field("twos", new ArrayType(two, true)),
            field("lists", new ArrayType(new ArrayType(INT, false), true)));
    List<List<Object>> rows = new RandomData(1).rows(fields, 200);
    String columns =
        """
        repeated int32 bare;
        optional group numbers (LIST) { repeated int32 array; }
        optional group ones (LIST) { repeated group ones_tuple { required int32 a; } }
        optional group twos (LIST) { repeated group element { required int32 a; optional int32 b; } }
        optional group lists (LIST) { repeated group array (LIST) { repeated int32 array; } }
        """;
    assertThat(write(columns, fields, rows).readAll(fields)).isEqualTo(rows);
  }

  @Test
  void readsPrunedAndMissingMembers() throws IOException {
    Field list = field("list", new ArrayType(INT, true));
    Field number = field("number", AtomicType.INT);
    Field added = field("added", new RowType(List.of(number), true));
    List<Field> fields = List.of(structs(list, number));
    List<Object> structs = Rows.of(Rows.of(Rows.of(1, 2), 3), null, Rows.of(null, null));
    List<List<Object>> rows = List.of(Rows.of(structs), Rows.of((Object) null));
    MemoryFile file =
        new LibraryWriter(directory)
            .write(new RandomSchemas(new RandomData(1)).of(fields), fields, rows);

    assertThat(file.readAll(List.of(structs(added, number.withName("NUMBER")), added)))
        .containsExactly(
            Rows.of(Rows.of(Rows.of(null, 3), null, Rows.of(null, null)), null),
            Rows.of(null, null));
    List<Object> onlyNull = Rows.of((Object) null);
    assertThat(file.readAll(List.of(structs(added))))
        .containsExactly(Rows.of(Rows.of(onlyNull, null, onlyNull)), onlyNull);
  }

  @Test
  void readsRowsThatSpanPagesWithBitPackedLevels() throws IOException {
    // [1, 2, 3, 4, 5], [], [6, 7], [8]: levels are bits from the highest down.
    ByteArrayOutputStream body = new ByteArrayOutputStream();
    body.write("PAR1".getBytes(UTF_8));
    page(body, 2, 0b0100_0000, 0b1100_0000, 1, 2);
    page(body, 2, 0b1100_0000, 0b1100_0000, 3, 4);
    page(body, 3, 0b1000_0000, 0b1010_0000, 5, 6);
    page(body, 2, 0b1000_0000, 0b1100_0000, 7, 8);
    int length = body.size() - 4;
    ColumnMetaData chunk =
        new ColumnMetaData(
            Type.INT32,
            List.of(),
            List.of("a"),
            CompressionCodec.UNCOMPRESSED,
            9,
            length,
            length,
            4);
    List<SchemaElement> schema =
        List.of(
            new SchemaElement("m").setNum_children(1),
            new SchemaElement("a")
                .setType(Type.INT32)
                .setRepetition_type(FieldRepetitionType.REPEATED));
    RowGroup group = new RowGroup(List.of(new ColumnChunk(4).setMeta_data(chunk)), length, 4);
    MemoryFile file =
        MemoryFile.of(body.toByteArray(), new FileMetaData(1, schema, 4, List.of(group)));

    List<Field> fields = List.of(field("a", new ArrayType(INT, false)));
    List<Object> lists = List.of(Rows.of(1, 2, 3, 4, 5), Rows.of(), Rows.of(6, 7), Rows.of(8));
    try (ParquetReader reader = ParquetReader.open(file)) {
      for (int subset = 0; subset < 16; subset++) {
        RoaringBitmap wanted =
            RoaringBitmap.bitmapOf(BitSet.valueOf(new long[] {subset}).stream().toArray());
        for (int batchSize : new int[] {1, 4}) {
          assertThat(MemoryFile.readRows(reader, fields, wanted, batchSize))
              .isEqualTo(wanted.stream().mapToObj(row -> List.of(lists.get(row))).toList());
        }
      }
    }
  }

  @Test
  void convertsByThePhysicalType() throws IOException {
    AtomicType wide = AtomicType.decimal(20, 0);
    AtomicType micros = AtomicType.of(TypeKind.TIMESTAMP, 6);
    AtomicType nanos = AtomicType.of(TypeKind.TIMESTAMP, 9);
    BigInteger maxUnsigned = BigInteger.ONE.shiftLeft(64).subtract(BigInteger.ONE);

    assertThat(minusOne("int32 c (INTEGER(32,false))", AtomicType.BIGINT))
        .isEqualTo(Value.ofLong(0xFFFF_FFFFL));
    assertThat(minusOne("int64 c (INTEGER(64,false))", wide))
        .isEqualTo(Value.ofDecimal(wide, maxUnsigned));
    assertThat(minusOne("int32 c (DECIMAL(5,0))", wide))
        .isEqualTo(Value.ofDecimal(wide, BigInteger.valueOf(-1)));
    assertThat(minusOne("int64 c (TIMESTAMP(NANOS,true))", micros)).isEqualTo(Value.ofLong(-1));
    assertThat(minusOne("int64 c (TIMESTAMP(MICROS,true))", nanos))
        .isEqualTo(Value.ofTimestamp(nanos, -1, 999_000));
    assertThat(minusOne("int64 c", nanos)).isEqualTo(Value.ofTimestamp(nanos, -1, 0));
    assertThat(minusOne("int64 c", micros)).isEqualTo(Value.ofLong(-1));
    assertThat(minusOne("int64 c", AtomicType.of(TypeKind.TIMESTAMP, 3)))
        .isEqualTo(Value.ofLong(-1000));
    assertThat(minusOne("float c", AtomicType.DOUBLE)).isEqualTo(Value.ofDouble(-0.0));
  }

  @Test
  void refusesATypeThatTheFileCannotHold() {
    assertThatThrownBy(() -> minusOne("int64 c", AtomicType.STRING))
        .hasMessageContaining(
            "'c' of /table/data-1.parquet as STRING: the file stores it as INT64");
    assertThatThrownBy(() -> minusOne("int64 c (DECIMAL(10,2))", AtomicType.decimal(10, 3)))
        .hasMessageContaining(
            "as DECIMAL(10, 3): the file stores it as INT64 (decimal of scale 2)");
    assertThatThrownBy(() -> minusOne("int32 c", new ArrayType(INT, true)))
        .hasMessageContaining("as ARRAY<INT NOT NULL>");
    assertThatThrownBy(() -> minusOne("int64 c (INTEGER(64,false))", AtomicType.BIGINT))
        .hasMessageContaining("too large for the type of its column");
  }

  @Test
  void refusesShreddedVariants() throws IOException {
    String columns =
        "optional group v { required binary metadata; optional binary value; optional int32 typed_value; }";
    MemoryFile file = write(columns, List.of(), List.of());
    assertThatThrownBy(() -> file.readAll(List.of(field("v", new VariantType(true)))))
        .isInstanceOf(UnsupportedFeatureException.class)
        .hasMessageContaining("shredded variants");
  }

  private Object minusOne(String column, DataType type) throws IOException {
    List<Field> written = List.of(field("c", AtomicType.BIGINT));
    MemoryFile file = write("required " + column + ";", written, List.of(Rows.of(-1)));
    return file.readAll(List.of(field("c", type))).get(0).get(0);
  }

  private MemoryFile write(String columns, List<Field> fields, List<List<Object>> rows)
      throws IOException {
    return new LibraryWriter(directory).write(RandomSchemas.parse(columns), fields, rows);
  }

  private static Field field(String name, DataType type) {
    return new Field(0, name, type);
  }

  private static Field structs(Field... members) {
    return field("structs", new ArrayType(new RowType(List.of(members), true), true));
  }

  private static void page(
      OutputStream out, int entries, int repetitions, int definitions, int... values)
      throws IOException {
    ByteBuffer page = ByteBuffer.allocate(2 + 4 * values.length).order(ByteOrder.LITTLE_ENDIAN);
    page.put((byte) repetitions).put((byte) definitions).asIntBuffer().put(values);
    Util.writePageHeader(
        new PageHeader(PageType.DATA_PAGE, page.capacity(), page.capacity())
            .setData_page_header(
                new DataPageHeader(
                    entries, Encoding.PLAIN, Encoding.BIT_PACKED, Encoding.BIT_PACKED)),
        out);
    out.write(page.array());
  }
}
