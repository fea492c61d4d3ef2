package io.millrace.core.format;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.contentOf;

import io.millrace.core.format.file.DataFileReader;
import io.millrace.core.testing.RandomData;
import io.millrace.core.testing.Rows;
import io.millrace.core.value.AtomicType;
import io.millrace.core.value.Field;
import io.millrace.core.value.MapType;
import io.millrace.core.value.TypeKind;
import io.millrace.core.value.Value;
import io.millrace.core.value.predicate.Domain;
import io.millrace.core.value.predicate.Predicate;
import io.millrace.core.value.table.SystemFields;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.time.LocalDate;
import java.time.temporal.ChronoField;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.TimeZone;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.hadoop.conf.Configuration;
import org.apache.orc.OrcFile;
import org.apache.orc.Reader;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.roaringbitmap.RoaringBitmap;

class OrcFileTest {
  private static final Map<String, String> STRIDES = Map.of("orc.row.index.stride", "1000");
  private static final Field CLOCK = new Field(0, "clock", AtomicType.of(TypeKind.TIMESTAMP, 9));
  private static final Field INSTANT =
      new Field(1, "instant", AtomicType.of(TypeKind.TIMESTAMP_LTZ, 6));

  @TempDir Path directory;

  @Test
  void theSchemaAndItsIdsAreThoseThatPaimonWrites() throws IOException {
    RandomData data = new RandomData(3);
    List<Field> fields = new ArrayList<>(data.fields(30, 3));
    RandomData.ATOMIC_TYPES.forEach(type -> fields.add(data.field(type)));
    fields.add(data.field(AtomicType.of(TypeKind.CHAR, 3)));
    fields.add(data.field(MapType.multiset(AtomicType.STRING)).withName("a.b c"));

    try (Reader ours =
            library(
                write(
                    Map.of("file.compression", "lz4", "orc.compress", "zlib"), fields, List.of()));
        Reader theirs =
            library(TestFile.byPaimon(FileFormat.ORC, Map.of(), fields, List.of(), directory))) {
      assertThat(ours.getTypes()).isEqualTo(theirs.getTypes());
      assertThat(ours.getCompressionKind().name()).isEqualTo("ZLIB");
    }
  }

  @Test
  void namesWithBackticksAreReadAsPaimonStoresThem() throws IOException {
    List<Field> fields =
        List.of(
            new Field(0, "a`b", AtomicType.INT),
            new Field(1, "`a`", AtomicType.INT),
            new Field(2, "a", AtomicType.INT));
    List<List<Object>> rows = List.of(Rows.of(1, 2, 3));

    assertThat(TestFile.byPaimon(FileFormat.ORC, Map.of(), fields, rows, directory).readAll(fields))
        .isEqualTo(rows);
  }

  @Test
  void theBlockSizeSetsTheStripes() throws IOException {
    List<Field> fields = List.of(new Field(0, "n", AtomicType.BIGINT));
    List<List<Object>> rows = new Random(1).longs(20_000).mapToObj(Rows::of).toList();

    try (Reader reader = library(write(Map.of("file.block-size", "8 kb"), fields, rows))) {
      assertThat(reader.getStripes()).hasSizeGreaterThan(2);
    }
  }

  @Test
  void statisticsRuleOutStridesOfEveryOrderedType() {
    RandomData data = new RandomData(1).storableIn("orc");
    for (AtomicType type : RandomData.ATOMIC_TYPES) {
      if (type.kind().isBinary()) {
        continue;
      }
      Field column = data.field(type);
      List<Value> drawn = Stream.generate(() -> data.value(type)).limit(50).sorted().toList();
      Value low = drawn.get(10);
      Value high = drawn.get(type.kind() == TypeKind.BOOLEAN ? 49 : 42);
      List<List<Object>> rows =
          IntStream.range(0, 3000)
              .mapToObj(i -> Rows.of(i < 1000 ? low : i < 2000 ? high : null))
              .toList();
      TestFile file =
          write(
              Map.of("orc.row.index.stride", "1000", "orc.timestamp-ltz.legacy.type", "false"),
              List.of(column),
              rows);

      assertThat(candidates(file, column, Domain.equalTo(type, high)))
          .as("%s", type)
          .isEqualTo(RoaringBitmap.bitmapOfRange(1000, 2000));
      assertThat(candidates(file, column, Domain.NULL))
          .isEqualTo(RoaringBitmap.bitmapOfRange(2000, 3000));
    }
  }

  @Test
  void bloomFiltersRuleOutStridesThatStatisticsCannot() {
    Field column = new Field(0, "n", AtomicType.INT);
    List<List<Object>> rows =
        IntStream.range(0, 3000).mapToObj(i -> Rows.of(i % 1000 * 3 + i / 1000)).toList();
    TestFile file =
        write(
            Map.of("orc.row.index.stride", "1000", "orc.bloom.filter.columns", "n"),
            List.of(column),
            rows);

    assertThat(candidates(file, column, Domain.equalTo(AtomicType.INT, Value.ofLong(1501))))
        .isEqualTo(RoaringBitmap.bitmapOfRange(1000, 2000));
  }

  @Test
  void aStrideThatBeginsWithNanKeepsItsRows() {
    Field column = new Field(0, "x", AtomicType.DOUBLE);
    List<List<Object>> rows =
        IntStream.range(0, 2000)
            .mapToObj(i -> Rows.of(i == 1000 ? Double.NaN : (double) i))
            .toList();
    Domain domain = Domain.equalTo(AtomicType.DOUBLE, Value.ofDouble(1500));

    assertThat(candidates(write(STRIDES, List.of(column), rows), column, domain).contains(1500))
        .isTrue();
  }

  @Test
  void theTwoZerosStayApart() {
    List<Field> fields =
        List.of(new Field(0, "d", AtomicType.DOUBLE), new Field(1, "f", AtomicType.FLOAT));
    List<List<Object>> rows = List.of(Rows.of(0.0, -0.0f), Rows.of(-0.0, 0.0f));

    assertThat(write(Map.of(), fields, rows).readAll(fields)).isEqualTo(rows);
  }

  @Test
  void charIsReadWithoutItsPaddingAndNothingIsCut() throws IOException {
    Field column = new Field(0, "c", AtomicType.of(TypeKind.CHAR, 3));
    List<Field> fields = List.of(column);
    TestFile file = write(Map.of(), fields, List.of(Rows.of("a  "), Rows.of("ééé"), Rows.of("a")));

    assertThat(file.readAll(fields))
        .containsExactly(Rows.of("a"), Rows.of("ééé"), Rows.of("a"))
        .isEqualTo(file.readWithPaimon(fields, directory));
    assertThat(
            candidates(file, column, Domain.equalTo(column.atomicType(), Value.ofString("a")))
                .getCardinality())
        .isEqualTo(3);
    assertThat(write(Map.of(), fields, List.of(Rows.of("b "))).stats.get(0).min())
        .isEqualTo(Value.ofString("b"));
    assertThatThrownBy(() -> write(Map.of(), fields, List.of(Rows.of("abcd"))))
        .hasMessageContaining("'c': a value is too long for CHAR(3)");
    assertThatThrownBy(
            () -> write(Map.of(), List.of(SystemFields.keyCopy(column)), List.of(Rows.of("a "))))
        .hasMessageContaining("key column 'c': ORC drops the trailing blanks");
  }

  @Test
  void oldDatesAndTimesAreStoredUnchanged() throws IOException {
    Field day = new Field(2, "day", AtomicType.DATE);
    List<Field> fields = List.of(CLOCK, INSTANT, day);
    List<List<Object>> rows =
        Stream.of(
                "0001-01-01T00:00:00Z",
                "1582-10-10T01:02:03.456789Z",
                "1969-12-31T23:59:58.999999Z",
                "1969-12-31T23:59:59.000001Z",
                "1969-12-31T23:59:59.001Z",
                "1969-12-31T23:59:59.500Z",
                "1969-12-31T23:59:59.999Z",
                "9999-12-31T23:59:59.999999Z")
            .map(
                text ->
                    Rows.of(
                        time(CLOCK, text),
                        time(INSTANT, text),
                        LocalDate.parse(text.substring(0, 10)).toEpochDay()))
            .toList();
    TestFile file =
        write(
            Map.of("orc.timestamp-ltz.legacy.type", "false", "orc.proleptic.gregorian", "true"),
            fields,
            rows);

    assertThat(file.readAll(fields)).isEqualTo(rows);
    assertThat(
            new TestFile(
                    FileFormat.ORC, Map.of("orc.timestamp-ltz.legacy.type", "false"), file.bytes)
                .readWithPaimon(fields, directory))
        .isEqualTo(rows);
    TestFile theirs = TestFile.byPaimon(FileFormat.ORC, Map.of(), fields, rows, directory);
    assertThat(theirs.readAll(fields)).isEqualTo(theirs.readWithPaimon(fields, directory));
    assertThatThrownBy(
            () ->
                write(
                    Map.of(),
                    List.of(CLOCK),
                    List.of(Rows.of(time(CLOCK, "1969-12-31T23:59:59.999999Z")))))
        .hasMessageContaining("1969-12-31T23:59:59.999999Z to column 'clock'");
  }

  // Paimon notes the JVM's zone when its classes load, so another zone takes another JVM.
  @Test
  void timestampsAgreeWithPaimonsInAZoneWithSummerTime() throws Exception {
    Path log = directory.resolve("log");
    Process process =
        new ProcessBuilder(
                Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                "-XX:TieredStopAtLevel=1",
                "-Duser.timezone=America/Los_Angeles",
                "-cp",
                System.getProperty("java.class.path"),
                InAnotherZone.class.getName(),
                directory.toString())
            .redirectErrorStream(true)
            .redirectOutput(log.toFile())
            .start();

    assertThat(process.waitFor()).as(() -> contentOf(log.toFile())).isZero();
  }

  /** The checks that run in Los Angeles. */
  public static final class InAnotherZone {
    private InAnotherZone() {}

    public static void main(String[] arguments) throws IOException {
      Path directory = Path.of(arguments[0]);
      List<Field> fields = List.of(CLOCK, INSTANT);
      List<List<Object>> rows =
          Stream.of(
                  "2024-01-15T12:00:00.123456Z",
                  "2024-07-15T12:00:00Z",
                  "2024-11-03T01:30:00Z",
                  "1950-06-01T00:00:00.250Z")
              .map(text -> Rows.of(time(CLOCK, text), time(INSTANT, text)))
              .toList();
      List<TestFile> zoneFree = new ArrayList<>();
      for (String legacy : List.of("true", "false")) {
        Map<String, String> options = Map.of("orc.timestamp-ltz.legacy.type", legacy);
        TestFile ours = write(options, fields, rows);
        assertThat(ours.readWithPaimon(fields, directory)).isEqualTo(rows);
        zoneFree =
            List.of(ours, TestFile.byPaimon(FileFormat.ORC, options, fields, rows, directory));
        for (TestFile file : zoneFree) {
          assertThat(file.readAll(fields)).isEqualTo(rows);
          for (Field column : fields) {
            Domain newest =
                Domain.atLeast(column.atomicType(), time(column, "2024-11-03T01:30:00Z"));
            Domain oldest =
                Domain.atMost(column.atomicType(), time(column, "1950-06-01T00:00:00.250Z"));
            assertThat(candidates(file, column, newest).contains(2)).isTrue();
            assertThat(candidates(file, column, oldest).contains(3)).isTrue();
          }
        }
      }

      String skipped = "2024-03-10T02:30:00Z";
      List<List<Object>> inGap = List.of(Rows.of(time(CLOCK, skipped), time(INSTANT, skipped)));
      assertThat(
              write(Map.of("orc.timestamp-ltz.legacy.type", "false"), fields, inGap)
                  .readAll(fields))
          .isEqualTo(inGap);
      assertThatThrownBy(() -> write(Map.of(), fields, inGap))
          .hasMessageContainingAll(skipped, "'instant'", "America/Los_Angeles");

      TimeZone.setDefault(TimeZone.getTimeZone("Asia/Kolkata"));
      zoneFree.forEach(file -> assertThat(file.readAll(fields)).isEqualTo(rows));
    }
  }

  private static Value time(Field column, String text) {
    Instant instant = Instant.parse(text);
    return Value.ofTimestamp(
        column.atomicType(),
        instant.toEpochMilli(),
        instant.get(ChronoField.NANO_OF_SECOND) % 1_000_000);
  }

  private static TestFile write(
      Map<String, String> options, List<Field> fields, List<List<Object>> rows) {
    return TestFile.byMillrace(FileFormat.ORC, options, fields, rows);
  }

  private static RoaringBitmap candidates(TestFile file, Field column, Domain domain) {
    try (DataFileReader reader = file.open()) {
      return reader.candidates(
          Predicate.test(column, domain), RoaringBitmap.bitmapOfRange(0, reader.rowCount()));
    }
  }

  private Reader library(TestFile file) throws IOException {
    Path path = Files.write(Files.createTempFile(directory, "file", ".orc"), file.bytes);
    return OrcFile.createReader(
        new org.apache.hadoop.fs.Path(path.toUri()),
        OrcFile.readerOptions(new Configuration(false)));
  }
}
