package io.millrace.core.maintenance.compact;

import io.millrace.core.metadata.Bucket;
import io.millrace.core.metadata.DataFile;
import io.millrace.core.metadata.ManifestEntry;
import io.millrace.core.store.TableStore;
import io.millrace.core.value.vector.Batch;
import io.millrace.core.value.vector.Vector;
import io.millrace.core.write.RollingWriter;
import java.nio.ByteBuffer;
import java.util.Iterator;
import java.util.List;
import java.util.stream.Stream;

/**
 * Writes the sorted values of {@link SortSource}s, whose numbers are places in {@code partitions}.
 */
record SortSink(TableStore target, List<Bucket> partitions)
    implements RowSorter.Sink<List<ManifestEntry>> {
  private static final int BATCH_ROWS = 1024;
  private static final int BATCH_BYTES = 4 << 20;

  @Override
  public List<ManifestEntry> write(Iterator<byte[]> values) {
    Vector[] columns = Vector.of(target.schema().recordFields());
    try (RollingWriter writer = new RollingWriter(target, 0, DataFile.Source.COMPACT)) {
      int partition = 0;
      long bytes = 0;
      while (values.hasNext()) {
        ByteBuffer value = ByteBuffer.wrap(values.next());
        int next = value.getInt();
        if (next != partition || columns[0].size() == BATCH_ROWS || bytes >= BATCH_BYTES) {
          flush(writer, partition, columns);
          partition = next;
          bytes = 0;
        }
        for (Vector column : columns) {
          RowBytes.decode(value, column);
        }
        bytes += value.capacity();
      }
      flush(writer, partition, columns);
      return writer.finish();
    }
  }

  private void flush(RollingWriter writer, int partition, Vector[] columns) {
    if (columns[0].size() > 0) {
      writer.write(partitions.get(partition), Batch.of(columns, columns[0].size()));
      Stream.of(columns).forEach(Vector::clear);
    }
  }
}
