package io.millrace.core.format.parquet;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.millrace.core.MillraceException;
import io.millrace.core.UnsupportedFeatureException;
import io.millrace.core.format.FileFormat;
import io.millrace.core.format.file.DataFileWriter;
import io.millrace.core.io.StorageException;
import io.millrace.core.options.Options;
import io.millrace.core.testing.Rows;
import io.millrace.core.value.ArrayType;
import io.millrace.core.value.AtomicType;
import io.millrace.core.value.ColumnStats;
import io.millrace.core.value.DataType;
import io.millrace.core.value.Field;
import io.millrace.core.value.Location;
import io.millrace.core.value.MapType;
import io.millrace.core.value.RowType;
import io.millrace.core.value.TypeKind;
import io.millrace.core.value.Value;
import io.millrace.core.value.vector.Batch;
import io.millrace.core.value.vector.Vector;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.function.IntFunction;
import java.util.stream.IntStream;
import org.apache.parquet.column.Encoding;
import org.apache.parquet.column.statistics.Statistics;
import org.apache.parquet.filter2.compat.FilterCompat;
import org.apache.parquet.hadoop.ParquetFileReader;
import org.apache.parquet.hadoop.metadata.ColumnChunkMetaData;
import org.apache.parquet.hadoop.metadata.CompressionCodecName;
import org.apache.parquet.io.api.Binary;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class ParquetWriterTest {
  private static final Location FILE = new Location("/table/data.parquet");

  @TempDir Path directory;

  @Test
  void choosesAnEncodingToSuitTheValues() throws IOException {
    Random random = new Random(1);
    assertThat(encodings(Map.of(), i -> i * 3)).containsExactly(Encoding.PLAIN);
    assertThat(encodings(Map.of(), i -> 7)).containsExactly(Encoding.RLE_DICTIONARY);
    assertThat(encodings(Map.of(), i -> random.nextInt(9) * 1000))
        .containsExactly(Encoding.RLE_DICTIONARY);
    assertThat(encodings(Map.of(), i -> random.nextLong())).containsExactly(Encoding.PLAIN);
    assertThat(encodings(Map.of(), i -> null)).containsExactly(Encoding.PLAIN);
  }

  @Test
  void deltasAreChosenOnRequestWhereTheyPay() throws IOException {
    Map<String, String> on = Map.of("parquet.enable.delta", "true");
    Random random = new Random(1);
    assertThat(encodings(on, i -> i * 3)).containsExactly(Encoding.DELTA_BINARY_PACKED);
    assertThat(encodings(on, i -> i / 4)).containsExactly(Encoding.DELTA_BINARY_PACKED);
    assertThat(encodings(on, i -> 7)).containsExactly(Encoding.RLE_DICTIONARY);
    assertThat(encodings(on, i -> random.nextLong())).containsExactly(Encoding.PLAIN);
  }

  @Test
  void dictionariesCanBeTurnedOff() throws IOException {
    Map<String, String> off = Map.of("parquet.enable.dictionary", "false");
    assertThat(encodings(off, i -> 7)).containsExactly(Encoding.PLAIN);
  }

  @Test
  void pagesOfOnlyNullsMayFollowADictionary() throws IOException {
    WrittenFile file =
        write(
            AtomicType.STRING,
            Map.of("parquet.page.row.count.limit", "50"),
            300,
            i -> i / 100 == 1 ? null : "s" + i / 200 * (i % 3));
    assertThat(file.chunks().get(0).getEncodingStats().hasNonDictionaryEncodedPages()).isFalse();
    assertThat(file.readWithPaimon(List.of()))
        .isEqualTo(file.readWithParquetJava(FilterCompat.NOOP))
        .filteredOn(row -> row.get(0) == null)
        .hasSize(100);
  }

  @Test
  void pagesEndAtTheRowLimitOrTheSizeLimit() throws IOException {
    assertThat(pageStarts(write(AtomicType.INT, Map.of(), 45_000, i -> i)))
        .containsExactly(0L, 20_000L, 40_000L);
    Map<String, String> small = Map.of("parquet.page.size", "10 kb");
    assertThat(pageStarts(write(AtomicType.STRING, small, 25, i -> "x".repeat(1020))))
        .containsExactly(0L, 10L, 20L);
  }

  @Test
  void rowGroupsEndNearTheBlockSize() throws IOException {
    Random random = new Random(1);
    for (String key : List.of("file.block-size", "parquet.block.size")) {
      try (ParquetFileReader reader =
          write(AtomicType.BIGINT, Map.of(key, "16000"), 10_000, i -> random.nextLong()).open()) {
        assertThat(reader.getRowGroups())
            .hasSize(5)
            .allSatisfy(group -> assertThat(group.getCompressedSize()).isBetween(15_000L, 17_000L));
      }
    }
  }

  @Test
  void estimatesTheLength() {
    List<Field> fields = List.of(new Field(0, "c", AtomicType.STRING));
    List<List<Object>> rows = IntStream.range(0, 55_000).mapToObj(i -> Rows.of("n" + i)).toList();
    try (DataFileWriter writer =
        FileFormat.PARQUET.create(new ByteArrayOutputStream(), FILE, fields, Options.EMPTY)) {
      writer.write(Rows.toBatch(fields, rows));
      long estimate = writer.estimatedLength();
      assertThat(writer.finish().length()).isBetween(estimate * 3 / 4, estimate * 5 / 4);
    }
  }

  @Test
  void aChunkWithNaNHasNoBounds() throws IOException {
    List<Double> values = Arrays.asList(1.0, 2.0, null, Double.NaN, 3.0, 4.0);
    WrittenFile file =
        write(AtomicType.DOUBLE, Map.of("parquet.page.row.count.limit", "2"), 6, values::get);

    ColumnChunkMetaData chunk = file.chunks().get(0);
    assertThat(chunk.getStatistics().hasNonNullValue()).isFalse();
    assertThat(chunk.getStatistics().getNumNulls()).isOne();
    assertThat(chunk.getColumnIndexReference()).isNull();
    assertThat(chunk.getOffsetIndexReference()).isNotNull();
    assertThat(file.summary().stats())
        .containsExactly(new ColumnStats(Value.ofDouble(1), Value.ofDouble(Double.NaN), 1L));
  }

  @Test
  void aZeroBoundCoversBothZerosOnlyInTheFile() throws IOException {
    WrittenFile file = write(AtomicType.FLOAT, Map.of(), 1, i -> 0f);

    Statistics<?> stored = file.chunks().get(0).getStatistics();
    assertThat(List.of(stored.minAsString(), stored.maxAsString())).containsExactly("-0.0", "0.0");
    assertThat(file.summary().stats()).containsExactly(ColumnStats.ofConstant(Value.ofFloat(0), 1));
  }

  @Test
  void longBoundsAreCutOnlyInTheFile() throws IOException {
    String text = "aé".repeat(3000);
    WrittenFile file = write(AtomicType.STRING, Map.of(), 1, i -> text);

    Statistics<?> stored = file.chunks().get(0).getStatistics();
    assertThat(stored.getMinBytes()).hasSizeBetween(1, 64);
    assertThat(stored.getMaxBytes()).hasSizeBetween(1, 64);
    assertThat(((Binary) stored.genericGetMin()).toStringUsingUTF8()).isLessThan(text);
    assertThat(((Binary) stored.genericGetMax()).toStringUsingUTF8()).isGreaterThan(text);
    assertThat(file.summary().stats())
        .containsExactly(ColumnStats.ofConstant(Value.ofString(text), 1));
  }

  @Test
  void oneVectorMayServeTwoColumnsAndIsLeftAlone() throws IOException {
    Field key = new Field(0, "k", AtomicType.of(TypeKind.TIMESTAMP, 3));
    List<List<Object>> keys = IntStream.range(0, 99).mapToObj(i -> Rows.of(i * 1000)).toList();
    Vector vector = Rows.toBatch(List.of(key), keys).column(0);
    Batch batch = new Batch(List.of(vector, vector), keys.size());
    List<List<Object>> before = Rows.from(batch);

    List<Field> fields = List.of(new Field(1, "_KEY_k", key.type()), key);
    WrittenFile file = WrittenFile.of(directory.resolve("f"), fields, List.of(batch), Map.of());

    assertThat(file.readWithParquetJava(FilterCompat.NOOP)).isEqualTo(before);
    assertThat(Rows.from(batch)).isEqualTo(before);
  }

  @Test
  void refusesNullsByName() {
    AtomicType required = AtomicType.INT.notNull();
    assertRefused(required, null, "null to column 'c': it is NOT NULL");
    assertRefused(new ArrayType(required, false), null, "column 'c': it is NOT NULL");
    assertRefused(new ArrayType(required, true), Rows.of(1, null), "column 'c.element'");
    assertRefused(
        new RowType(List.of(new Field(1, "m", required)), true),
        Rows.of((Object) null),
        "column 'c.m'");
    assertRefused(
        MapType.of(AtomicType.INT, AtomicType.INT),
        List.of(Rows.of(null, 1)),
        "'c.key': a map key cannot be null");
    assertRefused(new RowType(List.of(), true), null, "'c': Parquet cannot store a struct with no");
  }

  @Test
  void theFormatsOwnCodecOptionWins() throws IOException {
    Map<String, String> options =
        Map.of("file.compression", "lzo", "parquet.compression", "SNAPPY");
    assertThat(write(AtomicType.INT, options, 1, i -> i).chunks().get(0).getCodec())
        .isEqualTo(CompressionCodecName.SNAPPY);
  }

  @Test
  void refusesAnUnknownCodecAndClosesTheStream() {
    FullDisk out = new FullDisk();
    List<Field> fields = List.of(new Field(0, "c", AtomicType.INT));
    Options options = new Options(Map.of("file.compression", "lzo"));

    assertThatThrownBy(() -> FileFormat.PARQUET.create(out, FILE, fields, options))
        .isInstanceOf(UnsupportedFeatureException.class)
        .hasMessageContainingAll("'lzo'", "'file.compression'", "zstd, snappy, gzip, lz4, none");
    assertThat(out.closed).isTrue();
  }

  @Test
  void aFailedWriteNamesTheFile() {
    FullDisk out = new FullDisk();
    List<Field> fields = List.of(new Field(0, "c", AtomicType.INT));
    try (DataFileWriter writer = FileFormat.PARQUET.create(out, FILE, fields, Options.EMPTY)) {
      assertThatThrownBy(writer::finish)
          .isInstanceOf(StorageException.class)
          .hasMessageContaining("Cannot write /table/data.parquet: No space left");
    }
    assertThat(out.closed).isTrue();
  }

  @Test
  void cannotFinishAfterARefusedBatch() {
    List<Field> fields = List.of(new Field(0, "c", AtomicType.INT.notNull()));
    Batch batch = Rows.toBatch(fields, List.of(Rows.of((Object) null)));
    try (DataFileWriter writer =
        FileFormat.PARQUET.create(new ByteArrayOutputStream(), FILE, fields, Options.EMPTY)) {
      assertThatThrownBy(() -> writer.write(batch)).hasMessageContaining("NOT NULL");
      assertThatThrownBy(writer::finish).hasMessageContaining("has failed or is closed");
    }
  }

  private void assertRefused(DataType type, Object cell, String message) {
    assertThatThrownBy(() -> write(type, Map.of(), 1, i -> cell))
        .isInstanceOf(MillraceException.class)
        .hasMessageContaining(message);
  }

  private Set<Encoding> encodings(Map<String, String> options, IntFunction<Object> cells)
      throws IOException {
    WrittenFile file = write(AtomicType.BIGINT, options, 5000, cells);
    return file.chunks().get(0).getEncodingStats().getDataEncodings();
  }

  private static List<Long> pageStarts(WrittenFile file) throws IOException {
    try (ParquetFileReader reader = file.open()) {
      var index = reader.readOffsetIndex(file.chunks().get(0));
      return IntStream.range(0, index.getPageCount()).mapToObj(index::getFirstRowIndex).toList();
    }
  }

  private WrittenFile write(
      DataType type, Map<String, String> options, int count, IntFunction<Object> cells)
      throws IOException {
    List<Field> fields = List.of(new Field(0, "c", type));
    List<List<Object>> rows =
        IntStream.range(0, count).mapToObj(i -> Rows.of(cells.apply(i))).toList();
    return WrittenFile.of(
        directory.resolve("data.parquet"), fields, List.of(Rows.toBatch(fields, rows)), options);
  }

  private static final class FullDisk extends OutputStream {
    boolean closed;

    @Override
    public void write(int value) throws IOException {
      throw new IOException("No space left");
    }

    @Override
    public void write(byte[] bytes, int from, int length) throws IOException {
      write(0);
    }

    @Override
    public void close() {
      closed = true;
    }
  }
}
