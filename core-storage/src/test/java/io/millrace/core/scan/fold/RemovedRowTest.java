package io.millrace.core.scan.fold;

import static io.millrace.core.testing.PaimonTable.FIELDS;

import io.millrace.core.testing.InMemory;
import io.millrace.core.testing.PaimonRows;
import io.millrace.core.testing.PaimonTable;
import io.millrace.core.testing.Rows;
import io.millrace.core.testing.Tables;
import java.nio.file.Path;
import java.util.List;
import org.apache.paimon.data.GenericRow;
import org.apache.paimon.types.RowKind;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Every short sequence of row kinds, in tables where a delete removes the row. */
class RemovedRowTest {
  private static final List<RowKind> KINDS =
      List.of(RowKind.INSERT, RowKind.UPDATE_BEFORE, RowKind.DELETE);
  private static final int LENGTH = 4;

  @TempDir(factory = InMemory.class)
  Path directory;

  @ParameterizedTest
  @ValueSource(strings = {"partial-update", "aggregation"})
  void rowsAreThoseThatPaimonReads(String engine) throws Exception {
    PaimonTable table =
        PaimonTable.create(
            directory,
            "primary-key=p,k;bucket=1;write-only=true;merge-engine=%s;%s.remove-record-on-delete=true"
                .formatted(engine, engine));
    for (int step = 0; step < LENGTH; step++) {
      int commit = step;
      table.write(
          "",
          write -> {
            for (int key = 0; key < Math.pow(KINDS.size(), LENGTH); key++) {
              // The digits of a key spell out its kinds.
              GenericRow row = PaimonRows.toRow(FIELDS, Rows.of(0, key, commit));
              row.setRowKind(KINDS.get(key / (int) Math.pow(KINDS.size(), commit) % KINDS.size()));
              write.write(row);
            }
          });
      Tables.assertSameRows(
          "commit " + commit, Tables.read(table.inMillrace()), table.readInPaimon());
    }
  }
}
