package io.millrace.core.differential;

import static org.assertj.core.api.Assertions.assertThat;

import io.millrace.core.api.Table;
import io.millrace.core.runtime.TaskRunner;
import io.millrace.core.testing.PaimonTable;
import io.millrace.core.testing.Rows;
import io.millrace.core.testing.Tables;
import io.millrace.core.value.AtomicType;
import io.millrace.core.value.Field;
import io.millrace.core.value.RowKind;
import io.millrace.core.value.Value;
import io.millrace.core.value.predicate.Domain;
import io.millrace.core.value.predicate.Predicate;
import io.millrace.core.value.table.TableDefinition;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Paimon 1.0.1 stores a row that is added and removed in one commit with its key's copy alone. */
class BlankKeyTest {
  private static final List<Field> FIELDS =
      List.of(
          new Field(0, "k", AtomicType.INT.notNull()),
          new Field(1, "name", AtomicType.STRING.notNull()),
          new Field(2, "v", AtomicType.INT));

  @TempDir Path warehouse;

  @ParameterizedTest
  @ValueSource(strings = {"parquet", "orc"})
  void aRemovedRowIsKnownByTheCopyOfItsKey(String format) throws Exception {
    Table table =
        writtenByOldRelease(
            format,
            List.of(add(1, 10), add(2, 20), add(3, 30), add(4, 40)),
            List.of(add(1, 11), add(2, 21), remove(2), add(3, 31), add(4, 41), remove(4)));

    assertThat(Tables.read(table)).containsExactlyInAnyOrder(row(1, 11), row(3, 31));
    assertThat(withKey(table, 3)).containsExactly(row(3, 31));
    assertThat(withKey(table, 4)).isEmpty();

    table.compact(TaskRunner.SEQUENTIAL);
    assertThat(Tables.read(table)).containsExactlyInAnyOrder(row(1, 11), row(3, 31));
  }

  /** That release fails to write a blank key to Avro, but declares its records in another way. */
  @Test
  void theCopiesOfAnOldAvroFileAreFound() throws Exception {
    Table table = writtenByOldRelease("avro", List.of(add(1, 10), add(2, 20)), List.of(remove(2)));

    assertThat(Tables.read(table)).containsExactly(row(1, 10));
  }

  @ParameterizedTest
  @ValueSource(strings = {"parquet", "orc", "avro"})
  void aThinFileHasNoCopies(String format) throws Exception {
    PaimonTable table =
        PaimonTable.create(
            warehouse,
            "primary-key=p,k;bucket=1;write-only=true;data-file.thin-mode=true;merge-engine=partial-update;partial-update.remove-record-on-delete=true;file.format="
                + format);
    table.insert(List.of(Rows.of(0, 1, 10), Rows.of(0, 2, 20)));
    table.write(List.of(Rows.of(0, 1, 11), Rows.of(0, 2, 21)), List.of(Rows.of(0, 2, 21)), "");

    assertThat(Tables.read(table.inMillrace())).containsExactly(Rows.of(0, 1, 11));
  }

  private Table writtenByOldRelease(String format, List<Event> first, List<Event> second)
      throws Exception {
    ClassLoader usual = Thread.currentThread().getContextClassLoader();
    ClassLoader release = Releases.old(Writer.PAIMON_1_0.oldRelease());
    Thread.currentThread().setContextClassLoader(release);
    try {
      Driver paimon = Releases.driver(release, warehouse);
      paimon.create(
          new TableDefinition(
              FIELDS,
              List.of(),
              Map.of(
                  "primary-key",
                  "k,name",
                  "bucket",
                  "1",
                  "write-only",
                  "true",
                  "file.format",
                  format,
                  "merge-engine",
                  "partial-update",
                  "partial-update.remove-record-on-delete",
                  "true"),
              null));
      paimon.write(FIELDS, first, false);
      paimon.write(FIELDS, second, false);
      return Tables.open(paimon.directory());
    } finally {
      Thread.currentThread().setContextClassLoader(usual);
    }
  }

  private static List<List<Object>> withKey(Table table, int key) {
    Predicate filter =
        Predicate.test(FIELDS.get(0), Domain.equalTo(AtomicType.INT, Value.ofLong(key)));
    return Tables.read(table.newestVersion(), FIELDS, filter, 1);
  }

  private static Event add(int key, int value) {
    return new Event(RowKind.INSERT, row(key, value));
  }

  private static Event remove(int key) {
    return new Event(RowKind.DELETE, row(key, 0));
  }

  private static List<Object> row(int key, int value) {
    return Rows.of(key, "n" + key, value);
  }
}
