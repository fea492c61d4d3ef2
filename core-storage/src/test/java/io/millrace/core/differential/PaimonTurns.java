package io.millrace.core.differential;

import io.millrace.core.testing.PaimonRows;
import java.io.IOException;
import java.util.List;
import java.util.function.ToIntFunction;
import org.apache.paimon.data.BinaryRow;
import org.apache.paimon.data.InternalRow;
import org.apache.paimon.index.BucketAssigner;
import org.apache.paimon.index.HashBucketAssigner;
import org.apache.paimon.index.SimpleHashBucketAssigner;
import org.apache.paimon.options.ExpireConfig;
import org.apache.paimon.table.FileStoreTable;
import org.apache.paimon.table.sink.RowPartitionKeyExtractor;
import org.apache.paimon.table.source.DataSplit;
import org.apache.paimon.table.source.ReadBuilder;
import org.apache.paimon.table.source.Split;
import org.apache.paimon.table.source.StreamTableScan;
import org.apache.paimon.table.system.AuditLogTable;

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
