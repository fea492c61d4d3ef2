package io.millrace.core.metadata;

import static io.millrace.core.testing.SampleMetadata.schema;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.millrace.core.UnsupportedFeatureException;
import io.millrace.core.io.codec.ByteReader;
import io.millrace.core.testing.PaimonRows;
import io.millrace.core.testing.RandomData;
import io.millrace.core.testing.Rows;
import io.millrace.core.testing.SampleMetadata;
import io.millrace.core.value.AtomicType;
import io.millrace.core.value.Field;
import io.millrace.core.value.Location;
import io.millrace.core.value.TypeKind;
import io.millrace.core.value.Value;
import io.millrace.core.value.table.TableSchema;
import java.nio.file.Path;
import java.time.LocalDate;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.paimon.table.sink.RowKeyExtractor;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class TablePathsTest {
  private static final Location ROOT = new Location("/w/t");
  private static final List<Field> TEXT =
      List.of(new Field(0, "a=b", AtomicType.STRING), new Field(1, "v", AtomicType.INT));

  @TempDir Path warehouse;

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void spellsEveryTypeAsPaimonDoes(boolean legacy) throws Exception {
    List<AtomicType> types = new ArrayList<>(RandomData.ATOMIC_TYPES);
    types.add(AtomicType.of(TypeKind.TIME, 0));
    types.add(AtomicType.of(TypeKind.TIME, 2));
    types.add(AtomicType.of(TypeKind.TIMESTAMP, 0));
    types.add(AtomicType.of(TypeKind.TIMESTAMP, 4));
    types.removeIf(type -> legacy && type.kind().isBinary());
    RandomData random = new RandomData(1);
    List<Field> fields = types.stream().map(random::field).toList();
    String names = fields.stream().map(Field::name).collect(Collectors.joining(","));

    compare(
        schema(fields, "partition", names, "partition.legacy-name", Boolean.toString(legacy)),
        random.rows(fields, 500));
  }

  @Test
  void spellsDistantYearsAsPaimonDoes() throws Exception {
    AtomicType timestamp = AtomicType.of(TypeKind.TIMESTAMP, 6);
    List<Field> fields = List.of(new Field(0, "d", AtomicType.DATE), new Field(1, "t", timestamp));
    List<List<Object>> rows =
        IntStream.of(-4700, -44, -1, 0, 1, 1582, 9999, 10000, 123456)
            .mapToObj(year -> LocalDate.of(year, 10, 10).toEpochDay())
            .map(day -> Rows.of(day, Value.ofTimestamp(timestamp, day * 86_400_000 + 1, 0)))
            .toList();

    compare(schema(fields, "partition", "d,t"), rows);
    compare(schema(fields, "partition", "d,t", "partition.legacy-name", "false"), rows);
  }

  @Test
  void escapesAndDefaultsAsPaimonDoes() throws Exception {
    List<List<Object>> rows = new ArrayList<>();
    IntStream.range(0, 256).forEach(c -> rows.add(Rows.of(Character.toString(c), 0)));
    Stream.of(null, "", "..", " x ", "\u2003", "a//b").forEach(text -> rows.add(Rows.of(text, 0)));

    compare(schema(TEXT, "partition", "a=b"), rows);
    compare(
        schema(
            TEXT,
            "partition",
            "a=b",
            "partition.default-name",
            "n/a",
            "data-file.path-directory",
            "my data/"),
        rows);
  }

  @Test
  void placesManifestsPostponedFilesAndExternalFiles() {
    TablePaths paths = new TablePaths(ROOT, schema(TEXT));
    DataFile file = SampleMetadata.file(schema(TEXT), List.of(Rows.of("x", 1)), 7, 10);
    DataFile external =
        new DataFile(
            "f",
            1,
            1,
            file.keys(),
            file.valueStats(),
            0,
            0,
            0L,
            0L,
            null,
            new DataFile.Rare(List.of(), null, "file:/far/f", null, null, null));
    Bucket postponed = new Bucket(BinaryRow.EMPTY, -2, -2);

    assertThat(paths.manifest("m")).hasToString("/w/t/manifest/m");
    assertThat(paths.dataFile(postponed, file)).hasToString("/w/t/bucket-postpone/data-7.parquet");
    assertThat(paths.dataFile(postponed, external)).hasToString("file:/far/f");
  }

  @Test
  void refusesDirectoriesThatItCannotName() {
    TableSchema binary = schema(List.of(new Field(0, "b", AtomicType.BYTES)), "partition", "b");

    assertThatThrownBy(() -> new TablePaths(ROOT, binary))
        .isInstanceOf(UnsupportedFeatureException.class)
        .hasMessageContainingAll("'b'", "'partition.legacy-name' = 'false'");
    assertThatThrownBy(() -> new TablePaths(ROOT, schema(TEXT, "data-file.path-directory", "/far")))
        .hasMessageContaining("an absolute 'data-file.path-directory'");
    List<Field> day = List.of(new Field(0, "d", AtomicType.DATE));
    TablePaths dated =
        new TablePaths(ROOT, schema(day, "partition", "d", "partition.legacy-name", "false"));
    Bucket ancient = new Bucket(BinaryRow.of(day, List.of(Value.ofLong(-3_000_000))), 0, -1);
    assertThatThrownBy(() -> dated.bucketDirectory(ancient))
        .hasMessageContaining("dates before the year -4700");
  }

  private void compare(TableSchema schema, List<List<Object>> rows) throws Exception {
    PaimonStore paimon = PaimonStore.create(warehouse, schema);
    RowKeyExtractor extractor = paimon.table().createRowKeyExtractor();
    var theirPaths = paimon.table().store().pathFactory();
    TablePaths paths = new TablePaths(paimon.root(), schema);
    for (List<Object> row : rows) {
      BinaryRow partition = SampleMetadata.project(schema.partitionFields(), schema.fields(), row);
      extractor.setRecord(PaimonRows.toRow(schema.fields(), row));

      assertThat(partition)
          .isEqualTo(
              BinaryRow.unwrap(
                  new ByteReader(
                      org.apache.paimon.utils.SerializationUtils.serializeBinaryRow(
                          extractor.partition()))));
      assertThat(paths.bucketDirectory(new Bucket(partition, 3, 4)).text().split("/"))
          .containsExactly(theirPaths.bucketPath(extractor.partition(), 3).toString().split("/"));
    }
  }
}
