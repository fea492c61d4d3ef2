package io.millrace.core.format;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.millrace.core.format.file.DataFileReader;
import io.millrace.core.format.log.LogFile;
import io.millrace.core.format.log.Trailer;
import io.millrace.core.testing.RandomData;
import io.millrace.core.testing.Rows;
import io.millrace.core.value.ArrayType;
import io.millrace.core.value.AtomicType;
import io.millrace.core.value.Field;
import io.millrace.core.value.MapType;
import io.millrace.core.value.RowType;
import io.millrace.core.value.TypeKind;
import io.millrace.core.value.Value;
import io.millrace.core.value.VariantType;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.MethodSource;

/** What Arrow and indexed log files have in common. */
class LogFormatTest {
  static final Field ID = new Field(0, "id", AtomicType.BIGINT.notNull());
  static final Field TEXT = new Field(1, "text", AtomicType.STRING);
  static final List<String> CODECS = List.of("NONE", "LZ4_FRAME", "ZSTD");

  static Map<String, String> options(String codec, String statistics) {
    return Map.of(
        "table.log.arrow.compression.type", codec, "table.statistics.columns", statistics);
  }

  static List<Field> allTypes(RandomData data) {
    List<Field> fields = new ArrayList<>();
    RandomData.ATOMIC_TYPES.forEach(type -> fields.add(data.field(type)));
    fields.add(data.field(AtomicType.of(TypeKind.CHAR, 100)));
    fields.add(data.field(AtomicType.of(TypeKind.BINARY, 100)));
    fields.add(data.field(new VariantType(true)));
    fields.add(data.field(MapType.multiset(AtomicType.STRING.notNull())));
    fields.add(data.field(new ArrayType(MapType.of(AtomicType.INT, AtomicType.BOOLEAN), true)));
    fields.add(
        data.field(
            new RowType(
                List.of(
                    data.field(AtomicType.INT.notNull()),
                    data.field(new ArrayType(AtomicType.of(TypeKind.TIMESTAMP, 9), true))),
                true)));
    return fields;
  }

  static LongStream seeds() {
    return LongStream.range(0, Long.getLong("millrace.seeds", 16));
  }

  @ParameterizedTest
  @MethodSource("seeds")
  void readsBackAnyColumnsAndRows(long seed) {
    RandomData data = new RandomData(seed);
    List<Field> fields = seed < 4 ? allTypes(data) : data.fields(5, 3);
    List<List<Object>> rows =
        FileFormatTest.drawRows(
            data, fields, seed < 4 ? 4500 : data.oneOf(List.of(1, 60, 4096, 9000)));
    FileFormat format = seed % 4 == 3 ? FileFormat.INDEXED : FileFormat.ARROW;
    TestFile file =
        TestFile.byMillrace(format, options(CODECS.get((int) seed % 4 % 3), "*"), fields, rows);

    for (int i = 0; i < fields.size(); i++) {
      assertThat(file.stats.get(i)).isEqualTo(FileFormatTest.exactStats(fields, rows, i));
    }
    FileFormatTest.assertSame(file.readAll(fields), rows);
    try (DataFileReader reader = file.open()) {
      for (int query = 0; query < 4; query++) {
        FileFormatTest.checkSelection(data, reader, fields, rows);
        FileFormatTest.checkCandidates(data, reader, fields, rows);
      }
    }
  }

  @ParameterizedTest
  @EnumSource(names = {"ARROW", "INDEXED"})
  void findsColumnsInAnyCaseAndNamesOneOfAnotherType(FileFormat format) {
    TestFile file =
        TestFile.byMillrace(format, Map.of(), List.of(ID, TEXT), List.of(Rows.of(7, "a")));

    assertThat(file.readAll(List.of(TEXT.withName("TEXT"), TEXT.withName("gone"), ID, ID)))
        .containsExactly(Rows.of("a", null, 7, 7));
    assertThatThrownBy(() -> file.readAll(List.of(TEXT.withType(AtomicType.INT))))
        .hasMessageContainingAll("Cannot read 'text' of " + file.location(), "as INT", "STRING");
  }

  @ParameterizedTest
  @EnumSource(names = {"ARROW", "INDEXED"})
  void aFileMayHaveNoRowsButNoNullWhereNoneMayBe(FileFormat format) {
    assertThat(TestFile.byMillrace(format, Map.of(), List.of(ID), List.of()).readAll(List.of(ID)))
        .isEmpty();
    assertThatThrownBy(
            () ->
                TestFile.byMillrace(format, Map.of(), List.of(ID), List.of(Rows.of((Object) null))))
        .hasMessageContaining("null to column 'id'");
  }

  @ParameterizedTest
  @EnumSource(names = {"ARROW", "INDEXED"})
  void keepsValuesAtTheEndsOfTheirRangeAndOfManyMegabytes(FileFormat format) {
    AtomicType nanos = AtomicType.of(TypeKind.TIMESTAMP, 9);
    List<Field> fields = List.of(new Field(0, "at", nanos), TEXT);
    byte[] large = new byte[9 << 20];
    new Random(1).nextBytes(large);
    Arrays.fill(large, 5 << 20, large.length, (byte) 'a');
    List<List<Object>> rows =
        List.of(
            Rows.of(Value.ofTimestamp(nanos, -62_167_219_200_000L, 1), Value.ofBytes(large)),
            Rows.of(Value.ofTimestamp(nanos, 253_402_300_799_999L, 999_999), ""));

    for (String codec : CODECS) {
      assertThat(
              TestFile.byMillrace(format, options(codec, "*"), fields, rows)
                  .readAll(fields)
                  .equals(rows))
          .as(codec)
          .isTrue();
    }
  }

  @Test
  void wideRowsEndABatchAtItsSize() {
    List<Field> fields =
        List.of(TEXT, new Field(2, "parts", new ArrayType(AtomicType.STRING, true)));
    Value wide = Value.ofBytes(new byte[1 << 19]);
    List<List<Object>> rows = Collections.nCopies(40, List.of(wide, List.of(wide)));
    TestFile file = TestFile.byMillrace(FileFormat.ARROW, Map.of(), fields, rows);

    LogFile layout = new LogFile(file, new Trailer("MLRA", 1, 10));
    assertThat(IntStream.range(0, layout.batches().size()).map(layout.batches()::rowCount))
        .containsExactly(16, 16, 8);
    assertThat(file.readAll(fields).equals(rows)).isTrue();
  }
}
