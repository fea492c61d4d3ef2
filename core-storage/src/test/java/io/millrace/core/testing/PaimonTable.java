package io.millrace.core.testing;

import io.millrace.core.api.Table;
import io.millrace.core.metadata.Bucket;
import io.millrace.core.metadata.ManifestEntry;
import io.millrace.core.value.AtomicType;
import io.millrace.core.value.Field;
import io.millrace.core.value.table.TableSchema;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.paimon.data.GenericRow;
import org.apache.paimon.deletionvectors.Bitmap64DeletionVector;
import org.apache.paimon.deletionvectors.BitmapDeletionVector;
import org.apache.paimon.deletionvectors.DeletionVector;
import org.apache.paimon.deletionvectors.append.BaseAppendDeleteFileMaintainer;
import org.apache.paimon.disk.IOManager;
import org.apache.paimon.fs.local.LocalFileIO;
import org.apache.paimon.index.IndexFileHandler;
import org.apache.paimon.index.IndexFileMeta;
import org.apache.paimon.io.CompactIncrement;
import org.apache.paimon.io.DataIncrement;
import org.apache.paimon.manifest.FileKind;
import org.apache.paimon.manifest.IndexManifestEntry;
import org.apache.paimon.schema.FileSystemSchemaManager;
import org.apache.paimon.schema.Schema;
import org.apache.paimon.table.FileStoreTable;
import org.apache.paimon.table.FileStoreTableFactory;
import org.apache.paimon.table.sink.BatchTableCommit;
import org.apache.paimon.table.sink.BatchTableWrite;
import org.apache.paimon.table.sink.BatchWriteBuilder;
import org.apache.paimon.table.sink.CommitMessageImpl;
import org.apache.paimon.table.source.ReadBuilder;

/** A table of a partition, a key and a value that Paimon creates, writes and deletes from. */
public record PaimonTable(Path directory) {
  public static final List<Field> FIELDS =
      List.of(
          new Field(0, "p", AtomicType.INT),
          new Field(1, "k", AtomicType.INT),
          new Field(2, "v", AtomicType.INT));

  /** Takes options as {@code key=value;key=value}. */
  public static PaimonTable create(Path directory, String options) throws Exception {
    PaimonTable table = new PaimonTable(directory);
    Schema.Builder schema = Schema.newBuilder().partitionKeys("p").options(parse(options));
    FIELDS.forEach(field -> schema.column(field.name(), PaimonRows.toType(field.type())));
    new FileSystemSchemaManager(new LocalFileIO(), table.path()).createTable(schema.build());
    return table;
  }

  public Table inMillrace() {
    return Tables.open(directory);
  }

  public FileStoreTable inPaimon() {
    return FileStoreTableFactory.create(new LocalFileIO(), path());
  }

  /** Publishes a schema with more options, whether or not Paimon would allow them. */
  public void alter(String options) {
    Table table = inMillrace();
    TableSchema old = table.schema();
    table
        .store()
        .commitLog()
        .publish(
            new TableSchema(
                old.id() + 1,
                old.fields(),
                old.highestFieldId(),
                old.partitionKeys(),
                old.primaryKeys(),
                old.options().with(parse(options)),
                null,
                0));
  }

  public void insert(List<List<Object>> rows) throws Exception {
    write(rows, List.of(), "");
  }

  /** One commit of upserts and then deletes, with some options for this write alone. */
  public void write(List<List<Object>> upserts, List<List<Object>> deletes, String options)
      throws Exception {
    write(
        options,
        write -> {
          for (List<Object> row : upserts) {
            write.write(PaimonRows.toRow(FIELDS, row));
          }
          for (List<Object> row : deletes) {
            GenericRow delete = PaimonRows.toRow(FIELDS, row);
            delete.setRowKind(org.apache.paimon.types.RowKind.DELETE);
            write.write(delete);
          }
        });
  }

  /** One commit of whatever the caller does with Paimon's writer. */
  public void write(String options, Writing writing) throws Exception {
    BatchWriteBuilder builder = inPaimon().copy(parse(options)).newBatchWriteBuilder();
    try (IOManager scratch = IOManager.create(directory.resolve("scratch").toString());
        BatchTableWrite write = builder.newWrite();
        BatchTableCommit commit = builder.newCommit()) {
      write.withIOManager(scratch);
      writing.accept(write);
      commit.commit(write.prepareCommit());
    }
  }

  /** Deletes rows of a file of an append table by position, as Paimon's DELETE does. */
  public void mask(ManifestEntry file, int... positions) throws Exception {
    FileStoreTable table = inPaimon();
    DeletionVector vector =
        table.coreOptions().deletionVectorBitmap64()
            ? new Bitmap64DeletionVector()
            : new BitmapDeletionVector();
    IntStream.of(positions).forEach(vector::delete);

    Bucket bucket = file.bucket();
    org.apache.paimon.data.BinaryRow partition =
        org.apache.paimon.utils.SerializationUtils.deserializeBinaryRow(
            bucket.partition().wrap().array());
    IndexFileHandler indexes = table.store().newIndexFileHandler();
    org.apache.paimon.Snapshot latest = table.snapshotManager().latestSnapshot();
    BaseAppendDeleteFileMaintainer maintainer =
        bucket.total() > 0
            ? BaseAppendDeleteFileMaintainer.forBucketedAppend(
                indexes, latest, partition, bucket.number())
            : BaseAppendDeleteFileMaintainer.forUnawareAppend(indexes, latest, partition);
    maintainer.notifyNewDeletionVector(file.file().name(), vector);
    List<IndexFileMeta> added = new ArrayList<>();
    List<IndexFileMeta> removed = new ArrayList<>();
    for (IndexManifestEntry entry : maintainer.persist()) {
      (entry.kind() == FileKind.ADD ? added : removed).add(entry.indexFile());
    }
    try (BatchTableCommit commit = table.newBatchWriteBuilder().newCommit()) {
      commit.commit(
          List.of(
              new CommitMessageImpl(
                  partition,
                  bucket.number(),
                  bucket.total(),
                  new DataIncrement(List.of(), List.of(), List.of(), added, removed),
                  CompactIncrement.emptyIncrement())));
    }
  }

  public List<List<Object>> readInPaimon() throws Exception {
    ReadBuilder builder = inPaimon().newReadBuilder();
    return PaimonRows.drain(FIELDS, builder.newRead().createReader(builder.newScan().plan()));
  }

  private org.apache.paimon.fs.Path path() {
    return new org.apache.paimon.fs.Path(directory.toString());
  }

  private static Map<String, String> parse(String options) {
    return Stream.of(options.split(";"))
        .filter(pair -> !pair.isEmpty())
        .map(pair -> pair.split("="))
        .collect(Collectors.toMap(pair -> pair[0], pair -> pair[1]));
  }

  /** What is written in one commit. */
  public interface Writing {
    void accept(BatchTableWrite write) throws Exception;
  }
}
