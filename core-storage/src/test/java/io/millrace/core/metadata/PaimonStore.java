package io.millrace.core.metadata;

import io.millrace.core.io.LocalStorage;
import io.millrace.core.store.Hooks;
import io.millrace.core.store.TableStore;
import io.millrace.core.testing.PaimonRows;
import io.millrace.core.testing.SampleMetadata;
import io.millrace.core.value.Location;
import io.millrace.core.value.table.TableSchema;
import java.nio.file.Path;
import java.util.List;
import java.util.UUID;
import org.apache.paimon.catalog.FileSystemCatalog;
import org.apache.paimon.catalog.Identifier;
import org.apache.paimon.fs.local.LocalFileIO;
import org.apache.paimon.schema.Schema;
import org.apache.paimon.table.FileStoreTable;
import org.apache.paimon.table.sink.BatchTableCommit;
import org.apache.paimon.table.sink.BatchTableWrite;
import org.apache.paimon.table.sink.BatchWriteBuilder;

/** A table that Paimon made, with our view of its metadata. */
record PaimonStore(FileStoreTable table, TableSchema schema) {
  static PaimonStore create(Path warehouse, TableSchema schema) throws Exception {
    try (FileSystemCatalog catalog =
        new FileSystemCatalog(
            new LocalFileIO(), new org.apache.paimon.fs.Path(warehouse.toString()))) {
      Identifier name = Identifier.create("db", "t" + UUID.randomUUID());
      catalog.createDatabase("db", true);
      catalog.createTable(
          name,
          new Schema(
              PaimonRows.toRowType(schema.fields()).getFields(),
              schema.partitionKeys(),
              schema.primaryKeys(),
              schema.options().asMap(),
              null),
          false);
      return new PaimonStore((FileStoreTable) catalog.getTable(name), schema);
    }
  }

  Location root() {
    return new Location(table.location().toString());
  }

  TableStore store() {
    return TableStore.of(new LocalStorage(false), root(), "t", schema, new Hooks(List.of()));
  }

  ManifestStore manifests() {
    return store().manifests();
  }

  void commit(List<List<Object>> rows) throws Exception {
    BatchWriteBuilder builder = table.newBatchWriteBuilder();
    try (BatchTableWrite write = builder.newWrite();
        BatchTableCommit commit = builder.newCommit()) {
      for (List<Object> row : rows) {
        write.write(PaimonRows.toRow(schema.fields(), row));
      }
      commit.commit(write.prepareCommit());
    }
  }

  Snapshot latest() {
    org.apache.paimon.Snapshot latest = table.snapshotManager().latestSnapshot();
    return SampleMetadata.snapshot(
        new Snapshot.ListFile(latest.baseManifestList(), latest.baseManifestListSize()),
        new Snapshot.ListFile(latest.deltaManifestList(), latest.deltaManifestListSize()),
        latest.totalRecordCount());
  }
}
