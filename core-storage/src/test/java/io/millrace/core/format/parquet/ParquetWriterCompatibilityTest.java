package io.millrace.core.format.parquet;

import static org.assertj.core.api.Assertions.assertThat;

import io.millrace.core.testing.PaimonRows;
import io.millrace.core.testing.RandomData;
import io.millrace.core.testing.Rows;
import io.millrace.core.value.ArrayType;
import io.millrace.core.value.AtomicType;
import io.millrace.core.value.ColumnStats;
import io.millrace.core.value.Field;
import io.millrace.core.value.Layout;
import io.millrace.core.value.MapType;
import io.millrace.core.value.RowType;
import io.millrace.core.value.TypeKind;
import io.millrace.core.value.Value;
import io.millrace.core.value.VariantType;
import io.millrace.core.value.vector.Batch;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.stream.IntStream;
import org.apache.paimon.fs.local.LocalFileIO;
import org.apache.paimon.predicate.PredicateBuilder;
import org.apache.parquet.column.Encoding;
import org.apache.parquet.filter2.compat.FilterCompat;
import org.apache.parquet.filter2.predicate.FilterApi;
import org.apache.parquet.hadoop.ParquetFileReader;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Other readers must find in our files exactly what was written. */
class ParquetWriterCompatibilityTest {
  private static final List<String> CODECS = List.of("zstd", "snappy", "gzip", "lz4", "none");

  @TempDir Path directory;

  @Test
  void randomFilesReadBack() throws IOException {
    for (long seed = 0; seed < 60; seed++) {
      RandomData data = new RandomData(seed);
      List<Field> fields = data.fields(5, 3);
      int count = data.random().nextInt(400);
      // Rows drawn from a growing pool give dictionaries that pay at first and then overflow.
      List<List<Object>> pool = data.rows(fields, 1 + data.random().nextInt(count + 1));
      List<List<Object>> rows =
          data.oneIn(3)
              ? pool
              : IntStream.range(0, count)
                  .mapToObj(i -> data.oneOf(pool.subList(0, Math.min(pool.size(), 1 + i / 8))))
                  .toList();
      Map<String, String> options =
          Map.of(
              "file.compression", data.oneOf(CODECS),
              "file.block-size", data.oneOf(List.of("4 kb", "1 mb")),
              "parquet.page.size", data.oneOf(List.of("100", "1 mb")),
              "parquet.page.row.count.limit", data.oneOf(List.of("7", "50", "20000")),
              "parquet.dictionary.page.size", data.oneOf(List.of("60", "1 mb")));
      WrittenFile file = write(fields, inBatches(fields, rows, data), options);

      assertThat(file.readWithParquetJava(FilterCompat.NOOP)).as("seed %d", seed).isEqualTo(rows);
      assertThat(file.readWithPaimon(List.of())).as("seed %d", seed).isEqualTo(rows);
      assertThat(file.summary().length()).isEqualTo(Files.size(file.path()));
      for (int column = 0; column < fields.size(); column++) {
        assertThat(file.summary().stats().get(column))
            .as("seed %d", seed)
            .isEqualTo(exactStats(fields, rows, column));
      }
    }
  }

  @ParameterizedTest
  @ValueSource(strings = {"zstd", "snappy", "gzip", "lz4", "none"})
  void largePagesAndDictionariesReadBack(String codec) throws IOException {
    List<Field> fields =
        List.of(new Field(0, "unique", AtomicType.STRING), new Field(1, "few", AtomicType.STRING));
    List<List<Object>> rows =
        IntStream.range(0, 6000)
            .mapToObj(i -> Rows.of("x".repeat(200) + i, "y".repeat(300) + i % 1500))
            .toList();
    WrittenFile file =
        write(fields, List.of(Rows.toBatch(fields, rows)), Map.of("file.compression", codec));

    assertThat(file.chunks().get(1).hasDictionaryPage()).isTrue();
    assertThat(file.readWithParquetJava(FilterCompat.NOOP)).isEqualTo(rows);
    assertThat(file.readWithPaimon(List.of())).isEqualTo(rows);
    // The dictionary filter decompresses in a way of its own.
    var absent = org.apache.parquet.io.api.Binary.fromString("y".repeat(300) + "1x");
    assertThat(
            file.readWithParquetJava(
                FilterCompat.get(FilterApi.eq(FilterApi.binaryColumn("few"), absent))))
        .isEmpty();
  }

  @Test
  void deltasReadBackForEveryIntegerTypeAlsoNestedAndWithSkippedPages() throws IOException {
    for (AtomicType type : RandomData.ATOMIC_TYPES) {
      if (type.layout() == Layout.BYTES
          || type.kind() == TypeKind.BOOLEAN
          || type.kind().isFloatingPoint()) {
        continue;
      }
      RandomData data = new RandomData(type.toString().hashCode());
      List<Field> fields =
          List.of(
              data.field(AtomicType.BIGINT.notNull()),
              data.field(type),
              data.field(new ArrayType(type, true)),
              data.field(new RowType(List.of(data.field(type)), true)),
              data.field(MapType.of(type.notNull(), type)));
      List<List<Object>> rows = new ArrayList<>();
      for (int i = 0; i < 1500; i++) {
        // A ramp makes deltas the choice; then come the extremes of the type.
        Value value =
            i < 900
                ? Value.ofLong((i / 4 % 120) * (type.kind().isTimestamp() ? 1000L : 1))
                : data.value(type);
        Value cell = data.oneIn(9) ? null : value;
        rows.add(
            Rows.of(
                i,
                cell,
                data.oneIn(9) ? null : Collections.nCopies(i % 4, cell),
                data.oneIn(9) ? null : Arrays.asList(cell),
                data.oneIn(9) ? null : List.of(Arrays.asList(value, cell))));
      }
      // Pages end by size, so those of different columns do not line up and values are skipped.
      Map<String, String> options =
          Map.of(
              "file.compression", "none",
              "parquet.enable.delta", "true",
              "parquet.page.size", "1400",
              "parquet.dictionary.page.size", "1");
      WrittenFile file = write(fields, inBatches(fields, rows, data), options);

      assertThat(file.chunks())
          .allMatch(chunk -> chunk.getEncodings().contains(Encoding.DELTA_BINARY_PACKED));
      assertThat(file.readWithParquetJava(FilterCompat.NOOP)).as("%s", type).isEqualTo(rows);
      assertThat(file.readWithPaimon(List.of())).as("%s", type).isEqualTo(rows);
      for (int key : List.of(3, 400, 901, 1499)) {
        assertFindsAmongFewPages(file, rows, key);
      }
    }
  }

  @Test
  void stringsStayPlainEvenWhereDeltasAreAskedFor() throws IOException {
    RandomData data = new RandomData(1);
    AtomicType type = AtomicType.STRING;
    List<Field> fields =
        List.of(
            data.field(AtomicType.BIGINT.notNull()),
            data.field(type),
            data.field(new ArrayType(type, true)),
            data.field(new RowType(List.of(data.field(type)), true)),
            data.field(MapType.of(type.notNull(), type)));
    List<List<Object>> rows = new ArrayList<>();
    for (int i = 0; i < 5000; i++) {
      // Whole pages of empty strings come first.
      Value value = i < 900 ? Value.ofString("") : data.value(type);
      Value cell = data.oneIn(9) ? null : value;
      rows.add(
          Rows.of(
              i,
              cell,
              data.oneIn(9) ? null : Collections.nCopies(i % 4, cell),
              data.oneIn(9) ? null : Arrays.asList(cell),
              data.oneIn(9) ? null : List.of(Arrays.asList(value, cell))));
    }
    Map<String, String> options =
        Map.of(
            "parquet.enable.delta",
            "true",
            "parquet.page.size",
            "1400",
            "parquet.enable.dictionary",
            "false");
    WrittenFile file = write(fields, inBatches(fields, rows, data), options);
    assertThat(file.chunks().stream().skip(1))
        .allMatch(
            chunk -> chunk.getEncodingStats().getDataEncodings().equals(Set.of(Encoding.PLAIN)));
    assertThat(file.readWithParquetJava(FilterCompat.NOOP)).isEqualTo(rows);
    assertThat(file.readWithPaimon(List.of())).isEqualTo(rows);
    for (int key : List.of(3, 400, 901, 4999)) {
      assertFindsAmongFewPages(file, rows, key);
    }
  }

  @Test
  void deltasMayFollowADictionary() throws IOException {
    List<Field> fields = List.of(new Field(0, "c0", AtomicType.BIGINT));
    List<List<Object>> rows =
        IntStream.range(0, 3000).mapToObj(i -> Rows.of(i < 700 ? i % 3 * 100 : i)).toList();
    Map<String, String> options =
        Map.of(
            "parquet.enable.delta",
            "true",
            "parquet.page.row.count.limit",
            "300",
            "parquet.dictionary.page.size",
            "1 kb");
    WrittenFile file = write(fields, List.of(Rows.toBatch(fields, rows)), options);

    assertThat(file.chunks().get(0).getEncodingStats().getDataEncodings())
        .containsExactlyInAnyOrder(Encoding.RLE_DICTIONARY, Encoding.DELTA_BINARY_PACKED);
    assertThat(file.readWithPaimon(List.of())).isEqualTo(rows);
    assertFindsAmongFewPages(file, rows, 2000);
  }

  @Test
  void statisticsNeverHideARowFromPaimon() throws IOException {
    for (AtomicType type : RandomData.ATOMIC_TYPES) {
      RandomData data = new RandomData(type.toString().hashCode());
      List<Field> fields = List.of(data.field(type));
      List<List<Object>> rows = data.rows(fields, 120);
      WrittenFile file =
          write(
              fields,
              inBatches(fields, rows, data),
              Map.of("parquet.page.row.count.limit", "3", "file.block-size", "300"));
      PredicateBuilder builder = new PredicateBuilder(PaimonRows.toRowType(fields));
      for (List<Object> row : rows.subList(0, 8)) {
        Object literal = PaimonRows.toCell(type, row.get(0));
        var filter = literal == null ? builder.isNull(0) : builder.equal(0, literal);
        assertThat(Collections.frequency(file.readWithPaimon(List.of(filter)), row))
            .as("%s = %s", type, literal)
            .isEqualTo(Collections.frequency(rows, row));
      }
    }
  }

  @Test
  void schemaIsTheOneThatPaimonWrites() throws IOException {
    RandomData data = new RandomData(1);
    List<Field> fields = new ArrayList<>(data.fields(60, 4));
    RandomData.ATOMIC_TYPES.forEach(type -> fields.add(data.field(type)));
    IntStream.rangeClosed(1, 38).forEach(p -> fields.add(data.field(AtomicType.decimal(p, 1))));
    IntStream.rangeClosed(0, 9)
        .forEach(p -> fields.add(data.field(AtomicType.of(TypeKind.TIMESTAMP, p))));
    fields.add(data.field(AtomicType.of(TypeKind.CHAR, 3)));
    fields.add(data.field(AtomicType.of(TypeKind.BINARY, 3)));
    fields.add(data.field(new VariantType(true)));
    fields.add(data.field(new ArrayType(new VariantType(false), true)));
    fields.add(data.field(MapType.multiset(AtomicType.STRING)));
    fields.add(data.field(MapType.of(new ArrayType(AtomicType.INT, true), AtomicType.INT)));
    Path theirs = directory.resolve("paimon.parquet");
    try (var out =
        LocalFileIO.create()
            .newOutputStream(new org.apache.paimon.fs.Path(theirs.toString()), true)) {
      WrittenFile.PAIMON
          .createWriterFactory(PaimonRows.toRowType(fields))
          .create(out, "zstd")
          .close();
    }

    try (ParquetFileReader expected = WrittenFile.open(theirs, FilterCompat.NOOP);
        ParquetFileReader actual = write(fields, List.of(), Map.of()).open()) {
      assertThat(actual.getFileMetaData().getSchema())
          .hasToString(expected.getFileMetaData().getSchema().toString());
    }
  }

  @Test
  void variantsAndMultisetsReadBack() throws IOException {
    List<Field> fields =
        List.of(
            new Field(0, "v", new VariantType(true)),
            new Field(1, "m", MapType.multiset(AtomicType.STRING)));
    List<List<Object>> rows =
        List.of(
            Rows.of(PaimonRows.variant("{\"a\": [1, 2]}"), List.of(Rows.of("x", 2))),
            Rows.of(null, null),
            Rows.of(PaimonRows.variant("7"), List.of()));
    WrittenFile file = write(fields, List.of(Rows.toBatch(fields, rows)), Map.of());

    assertThat(file.readWithPaimon(List.of())).isEqualTo(rows);
  }

  /** The first column must hold the row's number. */
  private static void assertFindsAmongFewPages(WrittenFile file, List<List<Object>> rows, int key)
      throws IOException {
    var theirFilter =
        new PredicateBuilder(PaimonRows.toRowType(file.fields())).equal(0, (long) key);
    var libraryFilter = FilterCompat.get(FilterApi.eq(FilterApi.longColumn("c0"), (long) key));
    for (List<List<Object>> found :
        List.of(
            file.readWithPaimon(List.of(theirFilter)), file.readWithParquetJava(libraryFilter))) {
      assertThat(found)
          .as("row %d of %s", key, file.fields())
          .contains(rows.get(key))
          .hasSizeLessThan(rows.size() / 2)
          .allMatch(row -> row.equals(rows.get((int) ((Value) row.get(0)).asLong())));
    }
  }

  private static List<Batch> inBatches(
      List<Field> fields, List<List<Object>> rows, RandomData data) {
    List<Batch> batches = new ArrayList<>();
    for (int from = 0; from < rows.size(); ) {
      int to = Math.min(rows.size(), from + data.random().nextInt(data.oneIn(2) ? 4 : 200));
      batches.add(Rows.toBatch(fields, rows.subList(from, to)));
      from = to;
    }
    return batches;
  }

  private static ColumnStats exactStats(List<Field> fields, List<List<Object>> rows, int column) {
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

  private WrittenFile write(List<Field> fields, List<Batch> batches, Map<String, String> options)
      throws IOException {
    return WrittenFile.of(directory.resolve("data.parquet"), fields, batches, options);
  }
}
