package io.millrace.core.differential;

import io.millrace.core.table.SchemaChange;
import io.millrace.core.table.TableDefinition;
import io.millrace.core.testing.PaimonRows;
import io.millrace.core.types.Field;
import io.millrace.core.types.Value;
import java.nio.file.Path;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.apache.paimon.catalog.Catalog;
import org.apache.paimon.catalog.FileSystemCatalog;
import org.apache.paimon.catalog.Identifier;
import org.apache.paimon.data.GenericRow;
import org.apache.paimon.disk.IOManager;
import org.apache.paimon.fs.local.LocalFileIO;
import org.apache.paimon.predicate.PredicateBuilder;
import org.apache.paimon.schema.Schema;
import org.apache.paimon.table.FileStoreTable;
import org.apache.paimon.table.sink.StreamTableCommit;
import org.apache.paimon.table.sink.StreamTableWrite;
import org.apache.paimon.table.sink.StreamWriteBuilder;
import org.apache.paimon.table.source.DataSplit;
import org.apache.paimon.table.source.ReadBuilder;

/** Drives Paimon's Java API. To write, it makes only calls that every tested release has. */
public final class PaimonDriver implements Driver {
  private static final int DYNAMIC_BUCKETS = 2;

  private final Path warehouse;
  private final Catalog catalog;
  private final Identifier name = Identifier.create("db", "t");

  public PaimonDriver(Path warehouse) {
    this.warehouse = warehouse;
    this.catalog =
        new FileSystemCatalog(
            new LocalFileIO(), new org.apache.paimon.fs.Path(warehouse.toString()));
  }

  @Override
  public Path directory() {
    return warehouse.resolve("db.db/t");
  }

  @Override
  public void create(TableDefinition definition) throws Exception {
    Schema.Builder schema =
        Schema.newBuilder().partitionKeys(definition.partitionKeys()).options(definition.options());
    definition.fields().forEach(f -> schema.column(f.name(), PaimonRows.toType(f.type())));
    catalog.createDatabase(name.getDatabaseName(), true);
    catalog.createTable(name, schema.build(), false);
  }

  @Override
  public void write(List<Field> fields, List<Event> events, boolean inPieces) throws Exception {
    FileStoreTable table =
        open(
            Map.of(
                "page-size", "4 kb",
                "write-buffer-size", inPieces && events.size() > 500 ? "128 kb" : "16 mb",
                "write-buffer-spillable", "false"));
    List<String> names = fields.stream().map(Field::name).toList();
    List<Integer> key = table.primaryKeys().stream().map(names::indexOf).toList();
    boolean isDynamic = !key.isEmpty() && table.options().get("bucket").equals("-1");
    commit(
        table,
        write -> {
          for (Event event : events) {
            GenericRow row = PaimonRows.toRow(fields, event.row());
            if (!table.options().containsKey("rowkind.field")) {
              row.setRowKind(org.apache.paimon.types.RowKind.valueOf(event.kind().name()));
            }
            if (isDynamic) {
              int hash = key.stream().map(event.row()::get).toList().hashCode();
              write.write(row, Math.floorMod(hash, DYNAMIC_BUCKETS));
            } else {
              write.write(row);
            }
          }
        });
  }

  @Override
  public void compact() throws Exception {
    FileStoreTable table = open(Map.of("write-only", "false"));
    if (table.primaryKeys().isEmpty() && table.options().get("bucket").equals("-1")) {
      return; // Paimon's writers leave such tables to a separate job.
    }
    Set<List<Object>> seen = new HashSet<>();
    commit(
        table,
        write -> {
          for (DataSplit split : table.newSnapshotReader().read().dataSplits()) {
            if (seen.add(List.of(split.partition(), split.bucket()))) {
              write.compact(split.partition(), split.bucket(), true);
            }
          }
        });
  }

  @Override
  public void alter(SchemaChange change) throws Exception {
    catalog.alterTable(name, List.of(PaimonChanges.of(change)), false);
  }

  @Override
  public List<List<Object>> read(List<Field> fields) throws Exception {
    ReadBuilder builder = open(Map.of()).newReadBuilder();
    return PaimonRows.drain(fields, builder.newRead().createReader(builder.newScan().plan()));
  }

  /** Whole rows, among them all that have the {@code wanted} values. */
  List<List<Object>> read(Map<String, String> options, Map<Field, Value> wanted) throws Exception {
    FileStoreTable table = open(options);
    List<Field> fields = PaimonRows.fromRowType(table.rowType());
    PredicateBuilder predicates = new PredicateBuilder(table.rowType());
    ReadBuilder builder = table.newReadBuilder();
    if (!wanted.isEmpty()) {
      builder.withFilter(
          wanted.entrySet().stream()
              .map(
                  test ->
                      predicates.equal(
                          predicates.indexOf(test.getKey().name()),
                          PaimonRows.toCell(test.getKey().type(), test.getValue())))
              .toList());
    }
    return PaimonRows.drain(fields, builder.newRead().createReader(builder.newScan().plan()));
  }

  private FileStoreTable open(Map<String, String> options) throws Exception {
    return (FileStoreTable) catalog.getTable(name).copy(options);
  }

  private void commit(FileStoreTable table, Writing writing) throws Exception {
    StreamWriteBuilder builder = table.newStreamWriteBuilder();
    try (IOManager scratch = IOManager.create(warehouse.toString());
        StreamTableWrite write = builder.newWrite();
        StreamTableCommit commit = builder.newCommit()) {
      write.withIOManager(scratch);
      writing.accept(write);
      commit.commit(0, write.prepareCommit(true, 0));
    }
  }

  private interface Writing {
    void accept(StreamTableWrite write) throws Exception;
  }
}
