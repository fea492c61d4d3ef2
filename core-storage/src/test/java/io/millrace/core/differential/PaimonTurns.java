package io.millrace.core.differential;

import io.millrace.core.testing.PaimonRows;
import io.millrace.core.value.Field;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.function.ToIntFunction;
import org.apache.paimon.crosspartition.GlobalIndexAssigner;
import org.apache.paimon.crosspartition.IndexBootstrap;
import org.apache.paimon.data.BinaryRow;
import org.apache.paimon.data.BinaryString;
import org.apache.paimon.data.GenericRow;
import org.apache.paimon.data.InternalRow;
import org.apache.paimon.disk.IOManager;
import org.apache.paimon.index.BucketAssigner;
import org.apache.paimon.index.HashBucketAssigner;
import org.apache.paimon.index.SimpleHashBucketAssigner;
import org.apache.paimon.options.ExpireConfig;
import org.apache.paimon.table.FileStoreTable;
import org.apache.paimon.table.sink.RowPartitionKeyExtractor;
import org.apache.paimon.table.sink.TableWrite;
import org.apache.paimon.table.source.DataSplit;
import org.apache.paimon.table.source.ReadBuilder;
import org.apache.paimon.table.source.Split;
import org.apache.paimon.table.source.StreamTableScan;
import org.apache.paimon.table.system.AuditLogTable;
import org.apache.paimon.utils.CloseableIterator;

/** What only the newest Paimon is asked to do, on a table that it shares with Millrace. */
final class PaimonTurns {
  private PaimonTurns() {}

  /** Gives rows their dynamic buckets as Paimon's jobs do. */
  static ToIntFunction<InternalRow> assigner(FileStoreTable table, boolean overwrites) {
    long target = table.coreOptions().dynamicBucketTargetRowNum();
    int max = table.coreOptions().dynamicBucketMaxBuckets();
    BucketAssigner assigner =
        overwrites
            ? new SimpleHashBucketAssigner(1, 0, target, max)
            : new HashBucketAssigner(
                table.snapshotManager(),
                "paimon",
                table.store().newIndexFileHandler(),
                1,
                1,
                0,
                target,
                max);
    RowPartitionKeyExtractor keys = new RowPartitionKeyExtractor(table.schema());
    return row -> {
      BinaryRow partition = keys.partition(row).copy();
      return assigner.assign(partition, keys.trimmedPrimaryKey(row).hashCode());
    };
  }

  /** Gives rows their partitions and buckets as Paimon's jobs do, after a scan of the keys. */
  static void writeMovingKeys(
      FileStoreTable table, TableWrite write, List<Field> fields, List<Event> events, Path scratch)
      throws Exception {
    int kindColumn = table.rowType().getFieldNames().indexOf(table.options().get("rowkind.field"));
    List<Map.Entry<GenericRow, Integer>> placed = new ArrayList<>();
    ExecutorService thread = Executors.newSingleThreadExecutor();
    try (IOManager disk = IOManager.create(scratch.toString());
        GlobalIndexAssigner assigner = new GlobalIndexAssigner(table)) {
      assigner.open(
          0,
          thread,
          disk,
          1,
          0,
          (row, bucket) -> {
            GenericRow copy = PaimonRows.toRow(fields, PaimonRows.fromRow(fields, row));
            copy.setRowKind(row.getRowKind());
            // The writer would take the delete in the old partition for what that column says.
            if (kindColumn >= 0 && row.getRowKind() == org.apache.paimon.types.RowKind.DELETE) {
              copy.setField(kindColumn, BinaryString.fromString("-D"));
            }
            placed.add(Map.entry(copy, bucket));
          });
      try (CloseableIterator<InternalRow> keys =
          new IndexBootstrap(table).bootstrap(1, 0).toCloseableIterator()) {
        while (keys.hasNext()) {
          assigner.bootstrapKey(keys.next());
        }
      }
      assigner.endBoostrap(false);
      for (Event event : events) {
        GenericRow row = PaimonRows.toRow(fields, event.row());
        row.setRowKind(
            org.apache.paimon.types.RowKind.valueOf(
                kindColumn < 0 ? event.kind().name() : "INSERT"));
        // A retraction that is ignored would still place its key.
        if (!(event.isRetraction() && table.options().containsKey("ignore-delete"))) {
          int before = placed.size();
          assigner.processInput(row);
          // A record that is sent to its key's old partition loses its kind on the way.
          if (placed.size() == before + 1) {
            placed.get(before).getKey().setRowKind(row.getRowKind());
          }
        }
      }
    } finally {
      thread.shutdownNow();
    }
    for (Map.Entry<GenericRow, Integer> each : placed) {
      write.write(each.getKey(), each.getValue());
    }
  }

  static void expire(FileStoreTable table, int kept) {
    table
        .newExpireSnapshots()
        .config(
            ExpireConfig.builder()
                .snapshotRetainMin(kept)
                .snapshotRetainMax(kept)
                .snapshotMaxDeletes(Integer.MAX_VALUE)
                .build())
        .expire();
  }

  /** By a stream, since an incremental batch read returns overlapping files in no fixed order. */
  static List<List<Object>> changelog(FileStoreTable table, long snapshot) throws IOException {
    AuditLogTable log = new AuditLogTable(table);
    ReadBuilder builder = log.newReadBuilder();
    StreamTableScan scan = builder.newStreamScan();
    scan.restore(snapshot);
    // The stream passes over a snapshot that logged nothing.
    List<Split> splits =
        scan.plan().splits().stream()
            .filter(split -> ((DataSplit) split).snapshotId() == snapshot)
            .toList();
    return PaimonRows.drain(
        PaimonRows.fromRowType(log.rowType()), builder.newRead().createReader(splits));
  }
}
