package io.millrace.core.api;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.contentOf;

import io.millrace.core.commit.TableWrite;
import io.millrace.core.options.Options;
import io.millrace.core.options.OrcOptions;
import io.millrace.core.runtime.TaskRunner;
import io.millrace.core.testing.InMemory;
import io.millrace.core.testing.PaimonRows;
import io.millrace.core.testing.RandomData;
import io.millrace.core.testing.Rows;
import io.millrace.core.testing.Tables;
import io.millrace.core.value.ArrayType;
import io.millrace.core.value.AtomicType;
import io.millrace.core.value.Field;
import io.millrace.core.value.TypeKind;
import io.millrace.core.value.VariantType;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.apache.paimon.fs.local.LocalFileIO;
import org.apache.paimon.table.FileStoreTable;
import org.apache.paimon.table.FileStoreTableFactory;
import org.apache.paimon.table.sink.BatchTableCommit;
import org.apache.paimon.table.sink.BatchTableWrite;
import org.apache.paimon.table.sink.BatchWriteBuilder;
import org.apache.paimon.table.source.ReadBuilder;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Tables whose files are in several formats, written in turns by Millrace and by Paimon. */
class MixedFormatsTest {
  private static final Field KEY = new Field(0, "k", AtomicType.INT.notNull());
  private static final Field TEXT = new Field(1, "text", AtomicType.STRING);

  @TempDir(factory = InMemory.class)
  Path directory;

  @ParameterizedTest(name = "thin files: {0}")
  @ValueSource(booleans = {false, true})
  void oneBucketMergesAllThreeFormats(boolean thin) throws Exception {
    RandomData data = new RandomData(thin ? 1 : 2).storableIn("orc").storableIn("avro");
    List<Field> columns = new ArrayList<>(List.of(data.field(AtomicType.TINYINT.notNull())));
    columns.addAll(data.fields(6, 2));
    Table table = create(columns, "primary-key=c0;bucket=1;write-only=true");
    List<Field> fields = table.schema().fields();
    Map<Object, List<Object>> model = new HashMap<>();

    for (String format : List.of("orc", "avro", "parquet")) {
      List<List<Object>> theirs = data.rows(fields, 80);
      writeWithPaimon(
          paimon().copy(Map.of("file.format", format, "data-file.thin-mode", "" + thin)),
          fields,
          theirs);
      List<List<Object>> ours = data.rows(fields, 40);
      TableWrite write =
          Tables.open(directory).newWrite(new Options(Map.of("file.format", format)));
      write.commit(Tables.runTask(write, 0, ours, 100), TaskRunner.SEQUENTIAL);
      Stream.concat(theirs.stream(), ours.stream()).forEach(row -> model.put(row.get(0), row));
    }

    assertThat(suffixes()).containsExactly(".avro", ".orc", ".parquet");
    try (Stream<Path> files = Files.list(directory.resolve("bucket-0"))) {
      assertThat(
              files
                  .filter(file -> file.toString().endsWith(".avro"))
                  .map(file -> contentOf(file.toFile()).contains("_KEY_")))
          .containsExactlyInAnyOrder(true, !thin);
    }
    assertBothRead(fields, List.copyOf(model.values()));
    table.compact(TaskRunner.SEQUENTIAL);
    assertBothRead(fields, List.copyOf(model.values()));
  }

  @Test
  void levelsHaveTheirOwnFormatsCodecsAndNames() throws Exception {
    List<Field> fields = List.of(KEY, TEXT);
    Table table =
        create(
            fields,
            "primary-key=k;bucket=1;file.format=ORC;file.format.per.level= 0 : Avro;"
                + "file.compression.per.level=0:snappy;file.suffix.include.compression=true");
    Tables.write(table, List.of(Rows.of(1, "a"), Rows.of(2, "b")));
    assertThat(suffixes()).containsExactly(".snappy.avro");
    writeWithPaimon(paimon(), fields, List.of(Rows.of(2, "c")));

    table.compact(TaskRunner.SEQUENTIAL);

    assertThat(suffixes()).contains(".zst.orc");
    assertThat(table.schema().options().get(OrcOptions.LEGACY_INSTANTS)).isFalse();
    assertBothRead(fields, List.of(Rows.of(1, "a"), Rows.of(2, "c")));
  }

  @Test
  void whatAFormatCannotHoldIsRefusedWhenTheTableIsCreated() {
    Field variants = TEXT.withType(new ArrayType(new VariantType(true), true));
    assertRefused(variants, "file.format=orc", "'text': ORC has no type for VARIANT");
    assertRefused(variants, "file.format=avro", "'text': Avro has no type for VARIANT");
    assertRefused(
        TEXT.withType(AtomicType.of(TypeKind.TIME, 6)), "file.format=avro", "no type for TIME(6)");
    assertRefused(
        TEXT.withType(AtomicType.of(TypeKind.TIMESTAMP, 9)),
        "primary-key=k;bucket=1;file.format.per.level=0:avro",
        "Avro has no type for TIMESTAMP(9)");
    assertRefused(TEXT.withName("unit price"), "file.format=avro", "'unit price': a name in Avro");
  }

  private void assertRefused(Field column, String options, String message) {
    assertThatThrownBy(() -> create(List.of(KEY, column), options)).hasMessageContaining(message);
    assertThat(directory).isEmptyDirectory();
  }

  private Table create(List<Field> fields, String options) {
    return Tables.create(directory, fields, List.of(), Definitions.options(options));
  }

  private List<String> suffixes() throws IOException {
    try (Stream<Path> files = Files.list(directory.resolve("bucket-0"))) {
      return files
          .map(file -> file.getFileName().toString().replaceFirst("[^.]*", ""))
          .distinct()
          .sorted()
          .toList();
    }
  }

  private void assertBothRead(List<Field> fields, List<List<Object>> expected) throws IOException {
    ReadBuilder read = paimon().newReadBuilder();
    Tables.assertSameRows("Millrace", Tables.read(Tables.open(directory)), expected);
    Tables.assertSameRows(
        "Paimon",
        Rows.withSortedMaps(
            fields, PaimonRows.drain(fields, read.newRead().createReader(read.newScan().plan()))),
        Rows.withSortedMaps(fields, expected));
  }

  private FileStoreTable paimon() {
    return FileStoreTableFactory.create(
        LocalFileIO.create(), new org.apache.paimon.fs.Path(directory.toString()));
  }

  private static void writeWithPaimon(
      FileStoreTable table, List<Field> fields, List<List<Object>> rows) throws Exception {
    BatchWriteBuilder builder = table.newBatchWriteBuilder();
    try (BatchTableWrite write = builder.newWrite();
        BatchTableCommit commit = builder.newCommit()) {
      for (List<Object> row : rows) {
        write.write(PaimonRows.toRow(fields, row));
      }
      commit.commit(write.prepareCommit());
    }
  }
}
