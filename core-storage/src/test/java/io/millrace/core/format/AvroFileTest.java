package io.millrace.core.format;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.millrace.core.testing.RandomData;
import io.millrace.core.testing.Rows;
import io.millrace.core.value.AtomicType;
import io.millrace.core.value.Field;
import io.millrace.core.value.MapType;
import io.millrace.core.value.RowType;
import io.millrace.core.value.TypeKind;
import io.millrace.core.value.Value;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.apache.avro.file.DataFileStream;
import org.apache.avro.generic.GenericDatumReader;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class AvroFileTest {
  @TempDir Path directory;

  @Test
  void theSchemaIsTheOneThatPaimonWrites() throws IOException {
    RandomData data = new RandomData(3).storableIn("avro");
    List<Field> fields = new ArrayList<>(data.fields(30, 3));
    data.atomicTypes().forEach(type -> fields.add(data.field(type)));
    fields.add(
        data.field(MapType.of(AtomicType.DATE.notNull(), AtomicType.STRING)).withName("été"));

    TestFile theirs = TestFile.byPaimon(FileFormat.AVRO, Map.of(), fields, List.of(), directory);

    // Paimon may let the row itself be null.
    assertThat("[\"null\"," + header(write(Map.of(), fields, List.of()), "avro.schema") + "]")
        .isEqualTo(header(theirs, "avro.schema"));
  }

  @Test
  void theFormatsOwnCodecOptionWins() throws IOException {
    List<Field> fields = List.of(new Field(0, "n", AtomicType.INT));
    List<List<Object>> rows = List.of(Rows.of(1));
    TestFile file = write(Map.of("file.compression", "lz4", "avro.codec", "BZip2"), fields, rows);

    assertThat(header(file, "avro.codec")).isEqualTo("bzip2");
    assertThat(file.readAll(fields)).isEqualTo(rows);
  }

  @ParameterizedTest
  @ValueSource(strings = {"zstd", "snappy", "deflate", "bzip2"})
  void aLargeBlockIsReadAndAChangeInItIsNamed(String codec) {
    List<Field> fields = List.of(new Field(0, "text", AtomicType.STRING));
    List<List<Object>> rows = List.of(Rows.of("long ".repeat(60_000)), Rows.of("short"));
    TestFile file = write(Map.of("file.compression", codec), fields, rows);

    assertThat(file.readAll(fields)).isEqualTo(rows);

    // The last block begins with its count, after the sync marker that also ends the file.
    String whole = new String(file.bytes, ISO_8859_1);
    String sync = whole.substring(whole.length() - 16);
    file.bytes[whole.lastIndexOf(sync, whole.length() - 17) + 16] = 0;
    assertThatThrownBy(() -> file.readAll(fields))
        .hasMessageContainingAll(file.location() + " is damaged", "records that it declares");
  }

  @Test
  void theFileDecidesOnNullsAndUnits() throws IOException {
    Field key = new Field(0, "k", AtomicType.INT);
    Field time = new Field(1, "t", AtomicType.of(TypeKind.TIMESTAMP, 3));
    TestFile file =
        TestFile.byPaimon(
            FileFormat.AVRO, Map.of(), List.of(key, time), List.of(Rows.of(1, -5000)), directory);
    AtomicType nanos = AtomicType.of(TypeKind.TIMESTAMP_LTZ, 9);

    assertThat(file.readAll(List.of(key.withType(AtomicType.INT.notNull()), time.withType(nanos))))
        .containsExactly(Rows.of(1, Value.ofTimestamp(nanos, -5, 0)));
  }

  @Test
  void recordsWhoseNamesWouldCollideAreKeptApart() throws IOException {
    RowType inner = new RowType(List.of(new Field(5, "x", AtomicType.INT)), true);
    List<Field> fields =
        List.of(
            new Field(0, "a", new RowType(List.of(new Field(1, "b", inner)), true)),
            new Field(2, "a_b", new RowType(List.of(new Field(3, "y", AtomicType.STRING)), true)));
    List<List<Object>> rows = List.of(Rows.of(Rows.of(Rows.of(1)), Rows.of("y")));
    TestFile file = write(Map.of(), fields, rows);

    assertThat(file.readAll(fields)).isEqualTo(rows);
    assertThat(file.readWithPaimon(fields, directory)).isEqualTo(rows);
  }

  private static TestFile write(
      Map<String, String> options, List<Field> fields, List<List<Object>> rows) {
    return TestFile.byMillrace(FileFormat.AVRO, options, fields, rows);
  }

  private static String header(TestFile file, String key) throws IOException {
    try (DataFileStream<?> stream =
        new DataFileStream<>(new ByteArrayInputStream(file.bytes), new GenericDatumReader<>())) {
      return stream.getMetaString(key);
    }
  }
}
