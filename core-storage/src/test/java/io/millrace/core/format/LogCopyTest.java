package io.millrace.core.format;

import static io.millrace.core.format.LogFormatTest.ID;
import static io.millrace.core.format.LogFormatTest.TEXT;
import static io.millrace.core.format.LogFormatTest.options;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.millrace.core.format.file.DataFileReader;
import io.millrace.core.format.file.DataFileWriter;
import io.millrace.core.options.Options;
import io.millrace.core.testing.Rows;
import io.millrace.core.value.AtomicType;
import io.millrace.core.value.Field;
import io.millrace.core.value.Location;
import io.millrace.core.value.Value;
import io.millrace.core.value.predicate.Domain;
import io.millrace.core.value.predicate.Predicate;
import java.io.ByteArrayOutputStream;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.roaringbitmap.RoaringBitmap;

/** Packing log files without decoding them. */
class LogCopyTest {
  private static final List<Field> FIELDS = List.of(ID, TEXT);
  private static final List<List<Object>> ROWS =
      IntStream.range(0, 12_000)
          .mapToObj(i -> Rows.of(i, i % 9 == 0 ? null : "x".repeat(70) + i))
          .toList();

  private final ByteArrayOutputStream out = new ByteArrayOutputStream();

  @ParameterizedTest
  @EnumSource(names = {"ARROW", "INDEXED"})
  void copiedAndWrittenRowsMixUnderAnyCodecAndName(FileFormat format) {
    List<Field> renamed = List.of(ID.withName("key"), TEXT);
    DataFileWriter.Summary summary;
    try (DataFileWriter writer = writer(format, renamed, "key")) {
      writer.write(Rows.toBatch(renamed, ROWS.subList(0, 10)));
      assertThat(copy(writer, file(format, "NONE", "*", 10, 6000))).isTrue();
      writer.write(Rows.toBatch(renamed, ROWS.subList(6000, 6001)));
      assertThat(copy(writer, file(format, "LZ4_FRAME", "id", 6001, 12_000))).isTrue();
      summary = writer.finish();
    }
    TestFile packed = new TestFile(format, Map.of(), out.toByteArray());

    FileFormatTest.assertSame(packed.readAll(renamed), ROWS);
    assertThat(summary.length()).isEqualTo(packed.length());
    assertThat(summary.stats())
        .containsExactly(
            FileFormatTest.exactStats(FIELDS, ROWS, 0), FileFormatTest.exactStats(FIELDS, ROWS, 1));
    try (DataFileReader reader = packed.open()) {
      Predicate filter =
          Predicate.test(renamed.get(0), Domain.equalTo(AtomicType.BIGINT, Value.ofLong(7000)));
      RoaringBitmap all = RoaringBitmap.bitmapOfRange(0, ROWS.size());
      assertThat(
              reader
                  .candidates(filter, all)
                  .equals(
                      format == FileFormat.ARROW
                          ? RoaringBitmap.bitmapOfRange(6001, 6001 + 4096)
                          : all))
          .isTrue();
    }
  }

  @ParameterizedTest
  @EnumSource(names = {"ARROW", "INDEXED"})
  void declinesTinyBatchesAndOtherColumnsOrFormats(FileFormat format) {
    TestFile large = file(format, "ZSTD", "", 0, 5000);
    try (DataFileWriter writer = writer(format, FIELDS, "")) {
      assertThat(copy(writer, file(format, "ZSTD", "", 0, 20))).isFalse();
      assertThat(
              copy(
                  writer,
                  file(
                      format == FileFormat.ARROW ? FileFormat.INDEXED : FileFormat.ARROW,
                      "ZSTD",
                      "",
                      0,
                      5000)))
          .isFalse();
      writer.finish();
    }
    assertThat(new TestFile(format, Map.of(), out.toByteArray()).readAll(FIELDS)).isEmpty();

    Field addedAgain = new Field(2, TEXT.name(), TEXT.type());
    for (Field other : List.of(addedAgain, TEXT.withType(AtomicType.STRING.notNull()))) {
      try (DataFileWriter writer = writer(format, List.of(ID, other), "")) {
        assertThat(copy(writer, large)).isFalse();
      }
    }
  }

  @Test
  void declinesAFileThatLacksStatisticsNowWanted() {
    try (DataFileWriter writer = writer(FileFormat.ARROW, FIELDS, "id,text")) {
      assertThat(copy(writer, file(FileFormat.ARROW, "ZSTD", "id", 0, 5000))).isFalse();
    }
  }

  @ParameterizedTest
  @EnumSource(names = {"ARROW", "INDEXED"})
  void damageIsNotCopied(FileFormat format) {
    TestFile source = file(format, "NONE", "", 0, 5000);
    source.bytes[source.bytes.length / 2] ^= 1;
    try (DataFileWriter writer = writer(format, FIELDS, "")) {
      assertThatThrownBy(() -> copy(writer, source))
          .hasMessageContainingAll(source.location() + " is damaged", "checksum");
      assertThatThrownBy(writer::finish).isInstanceOf(IllegalStateException.class);
    }
  }

  private DataFileWriter writer(FileFormat format, List<Field> fields, String statistics) {
    return format.create(
        out, new Location("/table/packed"), fields, new Options(options("ZSTD", statistics)));
  }

  private static TestFile file(
      FileFormat format, String codec, String statistics, int from, int to) {
    return TestFile.byMillrace(format, options(codec, statistics), FIELDS, ROWS.subList(from, to));
  }

  private static boolean copy(DataFileWriter writer, TestFile source) {
    try (DataFileReader reader = source.open()) {
      return writer.copyAll(reader);
    }
  }

  @ParameterizedTest
  @EnumSource(names = {"ARROW", "INDEXED"})
  void aFewLongValuesAreStoredOnceAndSoNotCopied(FileFormat format) {
    byte[] text = new byte[300_000];
    new Random(1).nextBytes(text);
    List<List<Object>> rows = List.of(Rows.of(1, Value.ofBytes(text)));
    TestFile source = TestFile.byMillrace(format, options("ZSTD", "*"), FIELDS, rows);

    assertThat(source.length()).isLessThan(text.length + 2000);
    assertThat(source.stats.get(1).equals(FileFormatTest.exactStats(FIELDS, rows, 1))).isTrue();
    try (DataFileWriter writer = writer(format, FIELDS, "")) {
      assertThat(copy(writer, source)).isFalse();
    }
  }
}
