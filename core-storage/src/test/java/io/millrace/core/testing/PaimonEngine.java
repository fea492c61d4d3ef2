package io.millrace.core.testing;

import io.millrace.core.api.Table;
import io.millrace.core.value.Field;
import java.util.List;
import org.apache.paimon.fs.local.LocalFileIO;
import org.apache.paimon.table.FileStoreTable;
import org.apache.paimon.table.FileStoreTableFactory;
import org.apache.paimon.table.sink.BatchTableCommit;
import org.apache.paimon.table.sink.BatchTableWrite;
import org.apache.paimon.table.sink.BatchWriteBuilder;
import org.apache.paimon.table.source.ReadBuilder;

/** Has Paimon write, read and alter a table, as it is at the moment of each call. */
public final class PaimonEngine {
  private PaimonEngine() {}

  public static void write(Table table, List<List<Object>> rows) throws Exception {
    FileStoreTable theirs = open(table);
    List<Field> fields = PaimonRows.fromRowType(theirs.rowType());
    BatchWriteBuilder builder = theirs.newBatchWriteBuilder();
    try (BatchTableWrite write = builder.newWrite();
        BatchTableCommit commit = builder.newCommit()) {
      for (List<Object> row : rows) {
        write.write(PaimonRows.toRow(fields, row));
      }
      commit.commit(write.prepareCommit());
    }
  }

  public static List<List<Object>> read(Table table) throws Exception {
    FileStoreTable theirs = open(table);
    ReadBuilder builder = theirs.newReadBuilder();
    return PaimonRows.drain(
        PaimonRows.fromRowType(theirs.rowType()),
        builder.newRead().createReader(builder.newScan().plan()));
  }

  public static void alter(Table table, List<org.apache.paimon.schema.SchemaChange> changes)
      throws Exception {
    open(table).schemaManager().commitChanges(changes);
  }

  private static FileStoreTable open(Table table) {
    return FileStoreTableFactory.create(
        new LocalFileIO(), new org.apache.paimon.fs.Path(table.location().text()));
  }
}
