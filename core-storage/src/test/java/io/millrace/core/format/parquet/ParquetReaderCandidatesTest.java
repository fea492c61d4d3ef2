package io.millrace.core.format.parquet;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.millrace.core.testing.RandomData;
import io.millrace.core.testing.Rows;
import io.millrace.core.value.AtomicType;
import io.millrace.core.value.Field;
import io.millrace.core.value.Value;
import io.millrace.core.value.predicate.Domain;
import io.millrace.core.value.predicate.Predicate;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import org.apache.parquet.format.FileMetaData;
import org.apache.parquet.format.Statistics;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.roaringbitmap.RoaringBitmap;

class ParquetReaderCandidatesTest {
  private static final Field NUMBER = new Field(0, "c", AtomicType.BIGINT);
  private static final Field TEXT = new Field(0, "c", AtomicType.STRING);

  @TempDir Path directory;

  @Test
  void neverLosesAMatchingRow() throws IOException {
    long offered = 0;
    long kept = 0;
    for (int seed = 0; seed < 100; seed++) {
      RandomData data = new RandomData(seed);
      List<Field> fields = data.fields(3, 0);
      List<List<Object>> rows = new ArrayList<>(data.rows(fields, 300));
      rows.sort(
          Comparator.comparing(row -> (Value) row.get(0), Comparator.nullsFirst(Value::compareTo)));
      MemoryFile file =
          new LibraryWriter(directory)
              .randomize(data)
              .write(new RandomSchemas(data).of(fields), fields, rows);
      try (ParquetReader reader = ParquetReader.open(file)) {
        for (int round = 0; round < 30; round++) {
          Predicate filter = data.predicate(fields, rows);
          int first = data.random().nextInt(200);
          RoaringBitmap asked = RoaringBitmap.bitmapOfRange(first, rows.size());
          RoaringBitmap candidates = reader.candidates(filter, asked);
          assertThat(asked).isEqualTo(RoaringBitmap.bitmapOfRange(first, rows.size()));
          assertThat(asked.contains(candidates)).isTrue();
          assertThat(RoaringBitmap.andNot(asked, candidates).stream().mapToObj(rows::get))
              .as("seed %d, %s", seed, filter)
              .noneMatch(row -> Rows.matches(filter, fields, row));
          offered += asked.getCardinality();
          kept += candidates.getCardinality();
        }
      }
    }
    assertThat(kept).isLessThan(offered * 9 / 10);
  }

  @Test
  void skipsRowGroupsAndPagesAndKeepsTheirBounds() throws IOException {
    LibraryWriter writer = new LibraryWriter(directory);
    writer.properties.withPageRowCountLimit(100).withDictionaryEncoding(false);
    writer.groupRows = 500;
    MemoryFile file = evenNumbers(writer, 1000);
    assertThat(candidates(file.withoutPageIndexes(), equalTo(1250)))
        .isEqualTo(RoaringBitmap.bitmapOfRange(500, 1000));
    try (ParquetReader reader = ParquetReader.open(file)) {
      RoaringBitmap all = RoaringBitmap.bitmapOfRange(0, 1000);
      assertThat(reader.candidates(equalTo(1250), all))
          .isEqualTo(RoaringBitmap.bitmapOfRange(600, 700));
      file.requests.clear();
      assertThat(reader.candidates(equalTo(1850), all))
          .isEqualTo(RoaringBitmap.bitmapOfRange(900, 1000));
      assertThat(file.requests).isEmpty();
    }
  }

  @Test
  void skipsByDictionaryUnlessSomePagesArePlain() throws IOException {
    LibraryWriter writer = new LibraryWriter(directory);
    MemoryFile file = evenNumbers(writer, 10);
    assertThat(candidates(file, equalTo(7))).isEmpty();
    assertThat(candidates(file, equalTo(8))).hasSize(1000);

    writer.properties.withPageRowCountLimit(50).withDictionaryPageSize(200);
    List<List<Object>> rows =
        IntStream.range(0, 1000).mapToObj(row -> Rows.of(row < 500 ? row % 2 : row)).toList();
    MemoryFile mixed =
        writer.write(RandomSchemas.parse("required int64 c;"), List.of(NUMBER), rows);
    assertThat(candidates(mixed, equalTo(900))).contains(900);
  }

  @Test
  void skipsByBloomFilter() throws IOException {
    LibraryWriter writer = new LibraryWriter(directory);
    writer.properties.withDictionaryEncoding(false).withBloomFilterEnabled(true);
    MemoryFile file = evenNumbers(writer, 1000);
    assertThat(candidates(file, equalTo(7))).isEmpty();
    assertThat(candidates(file, equalTo(8))).hasSize(1000);
  }

  @Test
  void takesAMissingColumnForNulls() throws IOException {
    MemoryFile file = evenNumbers(new LibraryWriter(directory), 10);
    Field missing = NUMBER.withName("other");
    assertThat(candidates(file, Predicate.test(missing, Domain.NOT_NULL))).isEmpty();
    assertThat(candidates(file, Predicate.test(missing, Domain.NULL))).hasSize(1000);
  }

  @Test
  void ignoresBoundsOfStringsInSignedOrder() throws IOException {
    LibraryWriter writer = new LibraryWriter(directory);
    writer.properties.withDictionaryEncoding(false);
    List<List<Object>> rows = List.of(Rows.of("a"), Rows.of("é"));
    Statistics signed = new Statistics().setMin("é".getBytes(UTF_8)).setMax("a".getBytes(UTF_8));
    Consumer<FileMetaData> age =
        footer ->
            footer.getRow_groups().get(0).getColumns().get(0).getMeta_data().setStatistics(signed);
    MemoryFile file =
        writer
            .write(RandomSchemas.parse("required binary c;"), List.of(TEXT), rows)
            .withFooter(age.andThen(FileMetaData::unsetColumn_orders));
    Domain letter = Domain.equalTo(AtomicType.STRING, Value.ofString("a"));
    assertThat(candidates(file, Predicate.test(TEXT, letter))).contains(0);
  }

  @ParameterizedTest
  @CsvSource({
    "parquet-cpp version 1.5.1-SNAPSHOT, 2",
    "parquet-cpp-arrow version 5.0.0, 2",
    "parquet-cpp-arrow version 11.0.0, 2",
    "parquet-cpp-arrow version 12.0.0, 0",
    "parquet-mr version 1.10.1, 0"
  })
  void ignoresWhatOldReleasesOfArrowSayOfBytes(String createdBy, int kept) throws IOException {
    Statistics partial =
        new Statistics()
            .setMin_value("a".getBytes(UTF_8))
            .setMax_value("a".getBytes(UTF_8))
            .setNull_count(0);
    MemoryFile file =
        misstated("optional binary c;", TEXT, partial, Value.ofString("z"), null)
            .withFooter(footer -> footer.setCreated_by(createdBy));
    Domain letter = Domain.equalTo(AtomicType.STRING, Value.ofString("z"));
    assertThat(candidates(file, Predicate.test(TEXT, letter))).hasSize(kept);
    assertThat(candidates(file, Predicate.test(TEXT, Domain.NULL))).hasSize(kept);
  }

  @Test
  void ignoresBoundsThatAreTheWrongWayRound() throws IOException {
    Field price = NUMBER.withType(AtomicType.decimal(2, 0));
    Statistics unsigned =
        new Statistics().setMin_value(new byte[] {5}).setMax_value(new byte[] {-5});
    MemoryFile file =
        misstated(
            "required fixed_len_byte_array(1) c (DECIMAL(2,0));",
            price,
            unsigned,
            Value.ofLong(5),
            Value.ofLong(-5));
    Domain five = Domain.equalTo(price.atomicType(), Value.ofLong(5));
    assertThat(candidates(file, Predicate.test(price, five))).contains(0);
  }

  private MemoryFile misstated(String schema, Field column, Statistics stated, Value... values)
      throws IOException {
    LibraryWriter writer = new LibraryWriter(directory);
    writer.properties.withDictionaryEncoding(false);
    List<List<Object>> rows =
        Arrays.stream(values).map(Collections::<Object>singletonList).toList();
    return writer
        .write(RandomSchemas.parse(schema), List.of(column), rows)
        .withoutPageIndexes()
        .withFooter(
            footer ->
                footer
                    .getRow_groups()
                    .get(0)
                    .getColumns()
                    .get(0)
                    .getMeta_data()
                    .setStatistics(stated));
  }

  private static MemoryFile evenNumbers(LibraryWriter writer, int distinct) throws IOException {
    List<List<Object>> rows =
        IntStream.range(0, 1000).mapToObj(row -> Rows.of(row % distinct * 2)).toList();
    return writer.write(RandomSchemas.parse("optional int64 c;"), List.of(NUMBER), rows);
  }

  private static Predicate equalTo(long number) {
    return Predicate.test(NUMBER, Domain.equalTo(AtomicType.BIGINT, Value.ofLong(number)));
  }

  private static RoaringBitmap candidates(MemoryFile file, Predicate filter) {
    try (ParquetReader reader = ParquetReader.open(file)) {
      return reader.candidates(filter, RoaringBitmap.bitmapOfRange(0, reader.rowCount()));
    }
  }
}
