package io.millrace.core.format;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.millrace.core.MillraceException;
import io.millrace.core.format.file.DataFileReader;
import io.millrace.core.testing.RandomData;
import io.millrace.core.testing.Rows;
import io.millrace.core.value.ArrayType;
import io.millrace.core.value.AtomicType;
import io.millrace.core.value.ColumnStats;
import io.millrace.core.value.DataType;
import io.millrace.core.value.Field;
import io.millrace.core.value.Location;
import io.millrace.core.value.MapType;
import io.millrace.core.value.RowType;
import io.millrace.core.value.Value;
import io.millrace.core.value.VariantType;
import io.millrace.core.value.predicate.Predicate;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Random;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.MethodSource;
import org.roaringbitmap.RoaringBitmap;

/** What ORC and Avro files have in common, in both directions between Millrace and Paimon. */
class FileFormatTest {
  private static final Field ID = new Field(0, "id", AtomicType.BIGINT.notNull());
  private static final Field TEXT = new Field(1, "text", AtomicType.STRING);

  @TempDir Path directory;

  static Stream<Arguments> draws() {
    return LongStream.range(0, Long.getLong("millrace.seeds", 12))
        .boxed()
        .flatMap(
            seed ->
                Stream.of(Arguments.of(FileFormat.ORC, seed), Arguments.of(FileFormat.AVRO, seed)));
  }

  @ParameterizedTest(name = "{0}, seed {1}")
  @MethodSource("draws")
  void eachReadsTheOthersFilesAtAnyColumnsAndRows(FileFormat format, long seed) throws IOException {
    RandomData data = new RandomData(seed).storableIn(format.extension());
    List<Field> fields = new ArrayList<>(data.fields(5, 3));
    fields.add(
        data.field(
            MapType.multiset(data.oneOf(List.of(AtomicType.STRING, AtomicType.INT)).notNull())));
    if (seed == 0) {
      data.atomicTypes().forEach(type -> fields.add(data.field(type)));
    }
    List<List<Object>> rows = drawRows(data, fields, data.oneOf(List.of(1, 60, 4500, 4500)));
    Map<String, String> options = drawOptions(data, format);

    TestFile ours = TestFile.byMillrace(format, options, fields, rows);
    assertSame(
        Rows.withSortedMaps(fields, ours.readWithPaimon(fields, directory)),
        Rows.withSortedMaps(fields, rows));
    for (int i = 0; i < fields.size(); i++) {
      assertThat(ours.stats.get(i)).isEqualTo(exactStats(fields, rows, i));
    }
    for (TestFile file :
        List.of(ours, TestFile.byPaimon(format, options, fields, rows, directory))) {
      assertSame(file.readAll(fields), rows);
      try (DataFileReader reader = file.open()) {
        for (int query = 0; query < 5; query++) {
          checkSelection(data, reader, fields, rows);
          checkCandidates(data, reader, fields, rows);
        }
      }
    }
  }

  @ParameterizedTest
  @EnumSource(names = {"ORC", "AVRO"})
  void aFewRowsCostAFewBlocks(FileFormat format) {
    Random random = new Random(1);
    List<List<Object>> rows =
        IntStream.range(0, 60_000)
            .mapToObj(i -> Rows.of(i, Long.toHexString(random.nextLong()).repeat(2)))
            .toList();
    TestFile file =
        TestFile.byMillrace(
            format,
            Map.of("orc.compress.size", "16384", "orc.row.index.stride", "1000"),
            List.of(ID, TEXT),
            rows);

    try (DataFileReader reader = file.open()) {
      assertThat(reader.rowCount()).isEqualTo(rows.size());
      assertThat(
              TestFile.readRows(
                  reader, List.of(ID, TEXT), RoaringBitmap.bitmapOf(30_500, 59_999), 1))
          .containsExactly(rows.get(30_500), rows.get(59_999));
    }
    assertThat(file.bytesRead).isLessThan(file.length() / 5);
  }

  @ParameterizedTest
  @EnumSource(names = {"ORC", "AVRO"})
  void findsColumnsInAnyCaseAndNamesOneOfAnotherType(FileFormat format) {
    TestFile file =
        TestFile.byMillrace(format, Map.of(), List.of(ID, TEXT), List.of(Rows.of(7, "a")));

    assertThat(file.readAll(List.of(TEXT.withName("TEXT"), TEXT.withName("gone"), ID, ID)))
        .containsExactly(Rows.of("a", null, 7, 7));
    assertThatThrownBy(() -> file.readAll(List.of(TEXT.withType(AtomicType.INT))))
        .hasMessageContainingAll("Cannot read 'text' of " + file.location(), "as INT", "string");
  }

  @ParameterizedTest
  @EnumSource(names = {"ORC", "AVRO"})
  void aFileMayHaveNoRows(FileFormat format) throws IOException {
    TestFile file = TestFile.byMillrace(format, Map.of(), List.of(ID), List.of());

    assertThat(file.readAll(List.of(ID))).isEmpty();
    assertThat(file.readWithPaimon(List.of(ID), directory)).isEmpty();
  }

  @ParameterizedTest
  @EnumSource(names = {"ORC", "AVRO"})
  void damageFailsWithTheFilesName(FileFormat format) {
    List<Field> fields = List.of(ID, TEXT);
    List<List<Object>> rows =
        IntStream.range(0, 300).mapToObj(i -> Rows.of(i, "text " + i)).toList();
    byte[] whole = TestFile.byMillrace(format, Map.of(), fields, rows).bytes;

    for (int length : List.of(0, 1, 3, 20, whole.length / 2, whole.length - 17, whole.length - 1)) {
      TestFile cut = new TestFile(format, Map.of(), Arrays.copyOf(whole, length));
      assertThatThrownBy(() -> cut.readAll(fields))
          .as("cut to %d", length)
          .hasMessageContaining(cut.location() + " is damaged");
      assertThat(cut.closed).isTrue();
    }
    int noticed = 0;
    for (int at = 0; at < whole.length; at += 3) {
      TestFile flipped = new TestFile(format, Map.of(), whole.clone());
      flipped.bytes[at] ^= 0x55;
      try {
        // Neither format has checksums over everything, but rows never go missing.
        assertThat(flipped.readAll(fields).size()).as("byte %d", at).isEqualTo(rows.size());
      } catch (MillraceException e) {
        assertThat(e).hasMessageContaining(flipped.location().toString());
        noticed++;
      }
    }
    assertThat(noticed).isGreaterThan(whole.length / 12);
  }

  @ParameterizedTest
  @EnumSource(names = {"ORC", "AVRO"})
  void refusesANullWhereNoneMayBe(FileFormat format) {
    List<Field> struct = List.of(new Field(2, "s", new RowType(List.of(ID), true)));
    List<Field> map = List.of(new Field(2, "m", MapType.of(AtomicType.STRING, AtomicType.INT)));
    List<Object> oneNull = Rows.of((Object) null);

    assertThat(TestFile.byMillrace(format, Map.of(), struct, List.of(oneNull)).readAll(struct))
        .containsExactly(oneNull);
    assertThatThrownBy(() -> TestFile.byMillrace(format, Map.of(), List.of(ID), List.of(oneNull)))
        .hasMessageContaining("null to column 'id'");
    assertThatThrownBy(
            () -> TestFile.byMillrace(format, Map.of(), struct, List.of(Rows.of(oneNull))))
        .hasMessageContaining("null to column 's.id'");
    assertThatThrownBy(
            () ->
                TestFile.byMillrace(
                    format, Map.of(), map, List.of(Rows.of(List.of(Rows.of(null, 1))))))
        .hasMessageContaining("null to column 'm.key'");
  }

  @ParameterizedTest
  @CsvSource({"data-1.zst.orc, ORC", "data-1.avro, AVRO", "data-1.snappy.parquet, PARQUET"})
  void theNameDecidesTheFormat(String name, FileFormat format) {
    assertThat(FileFormat.of(new Location("/table/" + name))).isEqualTo(format);
  }

  /** Rows with stretches of repeats, so that strides differ and vectors repeat. */
  static List<List<Object>> drawRows(RandomData data, List<Field> fields, int count) {
    List<List<Object>> rows = new ArrayList<>();
    while (rows.size() < count) {
      List<List<Object>> pool = data.rows(fields, data.oneOf(List.of(1, 2, 500)));
      for (int i = Math.min(count - rows.size(), 1 + data.random().nextInt(1800)); i > 0; i--) {
        rows.add(data.oneOf(pool));
      }
    }
    return rows;
  }

  private static Map<String, String> drawOptions(RandomData data, FileFormat format) {
    if (format == FileFormat.AVRO) {
      return Map.of("file.compression", data.oneOf(List.of("zstd", "snappy", "deflate", "null")));
    }
    return Map.of(
        "file.compression", data.oneOf(List.of("zstd", "zlib", "snappy", "lz4", "lzo", "none")),
        "orc.row.index.stride", data.oneOf(List.of("1000", "1000", "1000", "0")),
        "orc.stripe.row.count", data.oneOf(List.of("2500", "1000000")),
        "orc.compress.size", data.oneOf(List.of("512", "262144")),
        "orc.write.format", data.oneOf(List.of("0.12", "0.12", "0.11")),
        "orc.dictionary.key.threshold", data.oneOf(List.of("0", "0.8")),
        "orc.bloom.filter.columns", data.oneOf(List.of("", "*")),
        "orc.timestamp-ltz.legacy.type", "false");
  }

  static void checkSelection(
      RandomData data, DataFileReader reader, List<Field> fields, List<List<Object>> rows) {
    List<Field> columns = prune(data, fields);
    RoaringBitmap wanted = new RoaringBitmap();
    int gap = data.oneOf(List.of(2, 80, 2500));
    for (int row = data.random().nextInt(gap);
        row < rows.size();
        row += 1 + data.random().nextInt(gap)) {
      wanted.add(row);
    }
    assertSame(
        TestFile.readRows(reader, columns, wanted, data.oneOf(List.of(1, 37, 4096))),
        wanted.stream().mapToObj(row -> project(fields, columns, rows.get(row))).toList());
  }

  static void checkCandidates(
      RandomData data, DataFileReader reader, List<Field> fields, List<List<Object>> rows) {
    for (int i = 0; i < 10; i++) {
      Predicate filter = data.predicate(fields, rows);
      RoaringBitmap kept = reader.candidates(filter, RoaringBitmap.bitmapOfRange(0, rows.size()));
      assertThat(
              IntStream.range(0, rows.size())
                  .filter(row -> !kept.contains(row) && Rows.matches(filter, fields, rows.get(row)))
                  .findAny())
          .as("a row lost by %s", filter)
          .isEmpty();
    }
  }

  /** Some of the fields and of their members, in any order, and perhaps one that was not stored. */
  private static List<Field> prune(RandomData data, List<Field> fields) {
    List<Field> kept = new ArrayList<>();
    fields.stream()
        .filter(field -> !data.oneIn(3))
        .forEach(field -> kept.add(field.withType(prune(data, field.type()))));
    if (kept.isEmpty() || data.oneIn(4)) {
      kept.add(data.field(AtomicType.STRING));
    }
    Collections.shuffle(kept, data.random());
    return kept;
  }

  private static DataType prune(RandomData data, DataType type) {
    if (type instanceof ArrayType array) {
      return new ArrayType(prune(data, array.element()), type.nullable());
    } else if (type instanceof MapType map) {
      return new MapType(map.kind(), map.key(), prune(data, map.value()), type.nullable());
    }
    return type instanceof RowType row
        ? new RowType(prune(data, row.fields()), type.nullable())
        : type;
  }

  private static List<Object> project(List<Field> stored, List<Field> wanted, List<?> row) {
    List<Object> cells = new ArrayList<>();
    for (Field field : wanted) {
      int at = Field.indexOf(stored, field.id());
      cells.add(at < 0 ? null : project(stored.get(at).type(), field.type(), row.get(at)));
    }
    return cells;
  }

  private static Object project(DataType stored, DataType wanted, Object cell) {
    if (stored instanceof VariantType || !(cell instanceof List<?> parts)) {
      return cell;
    } else if (stored instanceof RowType row) {
      return project(row.fields(), ((RowType) wanted).fields(), parts);
    }
    return parts.stream().map(part -> project(element(stored), element(wanted), part)).toList();
  }

  private static DataType element(DataType list) {
    return list instanceof MapType map ? map.entry() : ((ArrayType) list).element();
  }

  static ColumnStats exactStats(List<Field> fields, List<List<Object>> rows, int column) {
    if (!(fields.get(column).type() instanceof AtomicType)) {
      return ColumnStats.UNKNOWN;
    }
    List<Value> values =
        rows.stream().map(row -> (Value) row.get(column)).filter(Objects::nonNull).toList();
    return new ColumnStats(
        values.stream().min(Value::compareTo).orElse(null),
        values.stream().max(Value::compareTo).orElse(null),
        (long) rows.size() - values.size());
  }

  static void assertSame(List<List<Object>> actual, List<List<Object>> expected) {
    assertThat(actual.size()).isEqualTo(expected.size());
    for (int row = 0; row < expected.size(); row++) {
      if (!actual.get(row).equals(expected.get(row))) {
        assertThat(actual.get(row)).as("row %d", row).containsExactlyElementsOf(expected.get(row));
      }
    }
  }
}
