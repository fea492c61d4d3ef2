package io.millrace.core.format;

import static io.millrace.core.format.LogFormatTest.ID;
import static io.millrace.core.format.LogFormatTest.TEXT;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.millrace.core.MillraceException;
import io.millrace.core.format.file.Checksums;
import io.millrace.core.format.file.DataFileReader;
import io.millrace.core.format.log.LogFile;
import io.millrace.core.format.log.Trailer;
import io.millrace.core.testing.RandomData;
import io.millrace.core.testing.Rows;
import io.millrace.core.value.ArrayType;
import io.millrace.core.value.AtomicType;
import io.millrace.core.value.Field;
import io.millrace.core.value.MapType;
import io.millrace.core.value.TypeKind;
import io.millrace.core.value.Value;
import io.millrace.core.value.predicate.Domain;
import io.millrace.core.value.predicate.Predicate;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;
import org.roaringbitmap.RoaringBitmap;

/** Damaged log files, taken apart here by the layout that the manual gives. */
class LogDamageTest {
  private static final int TRAILER_BYTES = 16;
  private static final int MUTATIONS = 100 * Integer.getInteger("millrace.seeds", 12);

  private final RandomData data = new RandomData(6);
  private final List<Field> fields =
      List.of(
          ID,
          TEXT,
          new Field(2, "at", AtomicType.of(TypeKind.TIMESTAMP, 9)),
          new Field(
              3,
              "tags",
              MapType.of(AtomicType.STRING, new ArrayType(AtomicType.decimal(30, 2), true))));
  private final List<List<Object>> rows = data.rows(fields, 60);

  @ParameterizedTest
  @CsvSource({"ARROW, NONE", "ARROW, LZ4_FRAME", "ARROW, ZSTD", "INDEXED, NONE"})
  void aChangedByteIsNoticedOrHarmless(FileFormat format, String codec) {
    TestFile whole = write(format, codec);
    int noticed = 0;
    for (int i = 0; i < MUTATIONS; i++) {
      TestFile file = copy(whole, whole.bytes.length);
      mutate(file, data.random().nextInt(file.bytes.length));
      Optional<List<List<Object>>> read = read(file);
      read.ifPresent(found -> FileFormatTest.assertSame(found, rows));
      noticed += read.isEmpty() ? 1 : 0;
    }
    assertThat(noticed).isGreaterThan(MUTATIONS / 3);
    for (int length : List.of(0, 15, 30, whole.bytes.length / 2, whole.bytes.length - 1)) {
      TestFile cut = copy(whole, length);
      assertThat(read(cut)).isEmpty();
      assertThat(cut.closed).isTrue();
    }
  }

  @ParameterizedTest
  @CsvSource({"ARROW, NONE", "ARROW, LZ4_FRAME", "ARROW, ZSTD", "INDEXED, NONE"})
  void damageUnderValidChecksumsFailsCleanlyAndAllocatesLittle(FileFormat format, String codec) {
    TestFile whole = write(format, codec);
    boolean isArrow = format == FileFormat.ARROW;
    LogFile layout =
        new LogFile(whole, isArrow ? new Trailer("MLRA", 1, 10) : new Trailer("MLRI", 1, 0));
    int trailer = trailer(whole);
    int indexLength = words(whole).getInt(trailer);
    int details = trailer - layout.details().remaining();
    int batch = (int) layout.position(0);
    assertThat(read(whole)).contains(rows);

    int noticed = 0;
    for (int i = 0; i < MUTATIONS; i++) {
      TestFile file = copy(whole, whole.bytes.length);
      ByteBuffer words = words(file);
      if (data.oneIn(2)) {
        mutate(file, trailer - 1 - data.random().nextInt(indexLength));
      } else {
        mutate(file, batch + data.random().nextInt(layout.length(0)));
        int start = 0;
        for (int pair = details + 8; isArrow && start < layout.length(0); pair += 8) {
          int end = words.getInt(pair);
          words.putInt(pair + 4, Checksums.of(file.bytes, batch + start, end - start));
          start = (end + 7) & -8;
        }
        if (!isArrow) {
          words.putInt(details, Checksums.of(file.bytes, batch, layout.length(0)));
        }
      }
      words.putInt(trailer + 4, Checksums.of(file.bytes, trailer - indexLength, indexLength));

      long before = allocatedBytes();
      noticed += read(file).isEmpty() ? 1 : 0;
      assertThat(allocatedBytes() - before).isLessThan(16 << 20);
    }
    assertThat(noticed).isGreaterThan(MUTATIONS / 10);
  }

  @ParameterizedTest
  @EnumSource(names = {"ARROW", "INDEXED"})
  void refusesALaterVersion(FileFormat format) {
    TestFile file = write(format, "ZSTD");
    words(file).putInt(trailer(file) + 8, 2);

    assertThatThrownBy(file::open)
        .hasMessageContainingAll(file.location().toString(), "version 2", "Upgrade");
  }

  private TestFile write(FileFormat format, String codec) {
    return TestFile.byMillrace(format, LogFormatTest.options(codec, "*"), fields, rows);
  }

  private void mutate(TestFile file, int at) {
    file.bytes[at] =
        (byte)
            (int) data.oneOf(List.of(0, 0x7F, 0xFF, file.bytes[at] + 1, data.random().nextInt()));
  }

  /** Nothing, if the file is refused in an orderly way. */
  private Optional<List<List<Object>>> read(TestFile file) {
    try (DataFileReader reader = file.open()) {
      RoaringBitmap all = RoaringBitmap.bitmapOfRange(0, reader.rowCount());
      reader.candidates(
          Predicate.test(TEXT, Domain.equalTo(AtomicType.STRING, Value.ofString("a"))), all);
      TestFile.readRows(reader, fields.subList(1, 2), all, 100);
      return Optional.of(TestFile.readRows(reader, fields, all, 100));
    } catch (MillraceException e) {
      assertThat(e).hasMessageContaining(file.location().toString());
      assertThat(
              e.getCause() instanceof IndexOutOfBoundsException
                  || e.getCause() instanceof NegativeArraySizeException
                  || e.getCause() instanceof NullPointerException)
          .as("a missing check: %s", e)
          .isFalse();
      return Optional.empty();
    }
  }

  private static TestFile copy(TestFile file, int length) {
    return new TestFile(file.format, file.options, Arrays.copyOf(file.bytes, length));
  }

  private static ByteBuffer words(TestFile file) {
    return ByteBuffer.wrap(file.bytes).order(ByteOrder.LITTLE_ENDIAN);
  }

  private static int trailer(TestFile file) {
    return file.bytes.length - TRAILER_BYTES - (file.format == FileFormat.ARROW ? 10 : 0);
  }

  @Test
  void aWrongLengthOfTheIndexAllocatesLittleInALargeFile() {
    TestFile file = new TestFile(FileFormat.INDEXED, Map.of(), new byte[48 << 20]);
    byte[] whole = write(FileFormat.INDEXED, "NONE").bytes;
    System.arraycopy(whole, 0, file.bytes, file.bytes.length - whole.length, whole.length);
    file.bytes[trailer(file) + 3] ^= 2;

    long before = allocatedBytes();
    assertThatThrownBy(file::open).hasMessageContainingAll(file.location().toString(), "checksum");
    assertThat(allocatedBytes() - before).isLessThan(16 << 20);
  }

  @Test
  void anIndexOfManyMegabytesIsRead() {
    List<Field> named = List.of(ID.withName("n".repeat(10 << 20)));
    TestFile file = TestFile.byMillrace(FileFormat.INDEXED, Map.of(), named, List.of(Rows.of(7)));
    assertThat(file.readAll(named)).containsExactly(Rows.of(7));
  }

  private static long allocatedBytes() {
    return ((com.sun.management.ThreadMXBean)
            java.lang.management.ManagementFactory.getThreadMXBean())
        .getCurrentThreadAllocatedBytes();
  }
}
