package io.millrace.core.damage;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.millrace.core.api.Table;
import io.millrace.core.testing.PaimonTable;
import io.millrace.core.testing.Rows;
import io.millrace.core.testing.Tables;
import io.millrace.core.value.AtomicType;
import io.millrace.core.value.Field;
import io.millrace.core.value.RowType;
import io.millrace.core.value.predicate.Domain;
import io.millrace.core.value.predicate.Predicate;
import io.millrace.core.version.TableVersion;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** In a file without checksums, a changed name must not turn a column into nulls. */
class MissingColumnTest {
  private static final Field ID = new Field(0, "id", AtomicType.INT);
  private static final Field AMOUNT = new Field(1, "amount", AtomicType.INT);
  private static final Field PLACE =
      new Field(2, "place", new RowType(List.of(new Field(3, "city", AtomicType.INT)), true));
  private static final List<Field> FIELDS = List.of(ID, AMOUNT, PLACE);

  @TempDir Path directory;

  @ParameterizedTest
  @ValueSource(
      strings = {"", "primary-key=id", "file.format=avro", "primary-key=id;file.format=avro"})
  void aFileThatLacksAColumnOfItsSchemaIsDamaged(String options) throws IOException {
    Table table = Tables.create(directory, FIELDS, List.of(), Tables.options(options));
    Tables.write(table, List.of(Rows.of(1, 10, Rows.of(5)), Rows.of(2, null, null)));
    Path file = rename("amount", "amoune");

    TableVersion version = table.newestVersion();
    for (Predicate filter : List.of(Predicate.always(), Predicate.test(AMOUNT, Domain.NOT_NULL))) {
      assertThatThrownBy(() -> Tables.read(version, FIELDS, filter, 1))
          .hasMessageContaining(file + " is damaged: it lacks the column 'amount'");
    }
    assertThat(Tables.read(version, List.of(ID), Predicate.always(), 1)).hasSize(2);
  }

  @Test
  void soIsOneThatLacksAMember() throws IOException {
    Table table = Tables.create(directory, FIELDS, List.of(), Tables.options("primary-key=id"));
    Tables.write(table, List.of(Rows.of(1, 10, Rows.of(5))));
    Path file = rename("city", "citx");

    assertThatThrownBy(() -> Tables.read(table))
        .hasMessageContaining(file + " is damaged: it lacks the column 'city'");
  }

  @Test
  void thinFilesNeedNoCopiesOfTheKey() throws Exception {
    PaimonTable table =
        PaimonTable.create(
            directory,
            "primary-key=p,k;bucket=1;data-file.thin-mode=true;merge-engine=partial-update;"
                + "partial-update.remove-record-on-delete=true");
    table.insert(List.of(Rows.of(0, 1, 1), Rows.of(0, 2, 2)));
    table.write(List.of(Rows.of(0, 3, 3)), List.of(Rows.of(0, 1, 1)), "");

    assertThat(Tables.read(table.inMillrace())).containsExactly(Rows.of(0, 2, 2), Rows.of(0, 3, 3));
  }

  /** Changes a name in the only data file, and spoils the marks of its checksums. */
  private Path rename(String name, String other) throws IOException {
    Path file =
        new SampleTable(directory.resolve("bucket-0")).files().stream().findAny().orElseThrow();
    String content = Files.readString(file, ISO_8859_1);
    Files.writeString(
        file,
        content.replace(name, other).replace("MLC1", "none").replace("checksum", "whatever"),
        ISO_8859_1);
    return file;
  }
}
