package io.millrace.core.format;

import static org.assertj.core.api.Assertions.assertThat;

import io.millrace.core.format.file.ColumnCursor;
import io.millrace.core.format.file.DataFileReader;
import io.millrace.core.format.file.DataFileWriter;
import io.millrace.core.options.Options;
import io.millrace.core.testing.Rows;
import io.millrace.core.value.AtomicType;
import io.millrace.core.value.Field;
import io.millrace.core.value.Location;
import io.millrace.core.value.RowType;
import io.millrace.core.value.Value;
import io.millrace.core.value.predicate.Domain;
import io.millrace.core.value.predicate.Predicate;
import io.millrace.core.value.predicate.Range;
import io.millrace.core.value.vector.Batch;
import io.millrace.core.value.vector.LongVector;
import io.millrace.core.value.vector.Vector;
import io.millrace.core.value.vector.Vectors;
import java.io.ByteArrayOutputStream;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.SplittableRandom;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.roaringbitmap.RoaringBitmap;

/** The bytes and requests that reading part of a log file costs. */
class LogPruningTest {
  private static final int BATCH_ROWS = 4096;
  private static final int BATCHES = 100;
  private static final int ROWS = BATCHES * BATCH_ROWS;
  private static final List<Field> FIELDS =
      IntStream.range(0, 20).mapToObj(i -> new Field(i, "c" + i, AtomicType.INT)).toList();
  private static final byte[] EVENTS = events();

  private final TestFile file = new TestFile(FileFormat.ARROW, Map.of(), EVENTS);

  @Test
  void allColumnsAreFetchedManyBatchesAtATime() {
    scan(file, FIELDS, Predicate.always(), 0, ROWS);

    assertThat(file.requests).isLessThanOrEqualTo(2 + (EVENTS.length >> 22));
    assertThat(file.counts.read()).isEqualTo(BATCHES);
    assertThat(file.counts.bytesSkipped()).isZero();
  }

  @ParameterizedTest
  @CsvSource({"2, 0.12", "10, 0.55"})
  void neighbouringColumnsCostTheirShareInARequestForEachBatch(int count, double share) {
    scan(file, FIELDS.subList(5, 5 + count), Predicate.always(), 0, ROWS);

    assertThat(file.bytesRead).isLessThan((long) (EVENTS.length * share));
    assertThat(file.requests).isEqualTo(1 + BATCHES);
    assertThat(file.bytesRead + file.counts.bytesSkipped())
        .isBetween(EVENTS.length * 98L / 100, EVENTS.length * 101L / 100);
  }

  @Test
  void aHundredthOfTheTimeCostsLittleAlsoWhenTasksShareTheFile() {
    Domain times =
        Domain.of(Range.closed(Value.ofLong(100_000), Value.ofLong(100_000 + ROWS / 100)));
    Predicate filter = Predicate.test(FIELDS.get(0), times);
    scan(file, FIELDS, filter, 0, ROWS / 2);
    assertThat(file.bytesRead).isLessThan(EVENTS.length * 3L / 100);

    scan(file, FIELDS, filter, ROWS / 2, ROWS);
    assertThat(file.counts.read()).isEqualTo(2);
    assertThat(file.counts.skipped()).isEqualTo(BATCHES - 2);
  }

  @Test
  void unwantedMembersAreNotFetched() {
    Field struct = new Field(20, "s", new RowType(FIELDS, true));
    Random random = new Random(1);
    List<List<Object>> rows =
        Stream.generate(() -> Rows.of(Rows.of(random.ints(20).boxed().toArray())))
            .limit(2000)
            .toList();
    TestFile structs = TestFile.byMillrace(FileFormat.ARROW, Map.of(), List.of(struct), rows);

    scan(
        structs,
        List.of(struct.withType(new RowType(FIELDS.subList(3, 4), true))),
        Predicate.always(),
        0,
        2000);

    assertThat(structs.bytesRead).isLessThan(structs.length() / 10);
  }

  @Test
  void aRowOfAnIndexedFileCostsItsBlock() {
    List<Field> fields = List.of(LogFormatTest.TEXT);
    List<List<Object>> rows =
        IntStream.range(0, 20_000).mapToObj(i -> Rows.of("x".repeat(100) + i)).toList();
    TestFile indexed = TestFile.byMillrace(FileFormat.INDEXED, Map.of(), fields, rows);

    try (DataFileReader reader = indexed.open()) {
      assertThat(TestFile.readRows(reader, fields, RoaringBitmap.bitmapOf(12_345), 1))
          .containsExactly(rows.get(12_345));
    }
    assertThat(indexed.requests).isEqualTo(2);
    assertThat(indexed.bytesRead).isLessThan(indexed.length() / 20);
  }

  private static void scan(TestFile file, List<Field> columns, Predicate filter, int from, int to) {
    try (DataFileReader reader = file.open()) {
      RoaringBitmap wanted = reader.candidates(filter, RoaringBitmap.bitmapOfRange(from, to));
      ColumnCursor cursor = reader.columns(columns, wanted);
      Vector[] vectors = Vectors.of(columns);
      int[] rows = wanted.toArray();
      for (int at = 0; at < rows.length; at += BATCH_ROWS) {
        cursor.read(
            Arrays.copyOfRange(rows, at, at + BATCH_ROWS),
            Math.min(BATCH_ROWS, rows.length - at),
            vectors);
      }
    }
  }

  /** The first column counts the rows, and the others are noise. */
  private static byte[] events() {
    ByteArrayOutputStream out = new ByteArrayOutputStream();
    SplittableRandom random = new SplittableRandom(1);
    Options options = new Options(LogFormatTest.options("ZSTD", "*"));
    try (DataFileWriter writer =
        FileFormat.ARROW.create(out, new Location("/events"), FIELDS, options)) {
      Vector[] columns = Vectors.of(FIELDS);
      for (int from = 0; from < ROWS; from += 100) {
        for (int i = 0; i < columns.length; i++) {
          columns[i].clear();
          for (int row = from; row < from + 100; row++) {
            ((LongVector) columns[i]).append(i == 0 ? row : random.nextInt(1 << 12));
          }
        }
        writer.write(Batch.of(columns, 100));
      }
      writer.finish();
    }
    return out.toByteArray();
  }
}
