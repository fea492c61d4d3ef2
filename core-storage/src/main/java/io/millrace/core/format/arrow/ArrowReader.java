package io.millrace.core.format.arrow;

import io.millrace.core.format.file.BatchCounts;
import io.millrace.core.format.file.ByteReader;
import io.millrace.core.format.file.Candidates;
import io.millrace.core.format.file.ColumnCursor;
import io.millrace.core.format.file.DataFileReader;
import io.millrace.core.format.file.ForwardCursor;
import io.millrace.core.format.log.LogFile;
import io.millrace.core.format.log.LogSchema;
import io.millrace.core.format.log.StatsCodec;
import io.millrace.core.io.InputFile;
import io.millrace.core.io.StorageException;
import io.millrace.core.io.fetch.Prefetch;
import io.millrace.core.value.ColumnStats;
import io.millrace.core.value.DataType;
import io.millrace.core.value.Field;
import io.millrace.core.value.predicate.Domain;
import io.millrace.core.value.predicate.Predicate;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import org.roaringbitmap.RoaringBitmap;

/** Reads chosen columns of an Arrow log file at chosen rows. Not thread-safe. */
public final class ArrowReader implements DataFileReader {
  private final LogFile file;
  private final ArrowIndex index;
  private final BatchTally tally;
  private final BufferCodec codec = new BufferCodec();

  /** Reads the index. The input is closed with the reader, but not if this fails. */
  public ArrowReader(InputFile input, BatchCounts counts) {
    try {
      file = new LogFile(input, ArrowIndex.TRAILER);
      index = new ArrowIndex(file);
    } catch (RuntimeException e) {
      throw StorageException.damaged(input.location(), e);
    }
    tally = new BatchTally(index, counts);
  }

  @Override
  public int rowCount() {
    return file.rowCount();
  }

  @Override
  public boolean hasColumn(String name) {
    return LogSchema.indexOf(file.columns(), name) >= 0;
  }

  @Override
  public RoaringBitmap candidates(Predicate filter, RoaringBitmap rows) {
    RoaringBitmap admitted;
    try {
      admitted = Candidates.of(filter, rows, test -> candidates(test, rows));
    } catch (RuntimeException e) {
      throw StorageException.damaged(file.input().location(), e);
    }
    for (int batch = 0; batch < file.batchCount(); batch++) {
      if (file.holdsAny(batch, rows) && !file.holdsAny(batch, admitted)) {
        tally.ruledOut(batch);
      }
    }
    return admitted;
  }

  @Override
  public ColumnCursor columns(List<Field> columns, RoaringBitmap rows) {
    ArrowCursor decoder = new ArrowCursor(index, codec, tally, columns, rows);
    return Prefetch.ahead(
        new ForwardCursor(file.input().location(), rowCount(), decoder),
        file.input(),
        ranges -> decoder.announce(rows, ranges));
  }

  @Override
  public void close() {
    codec.close();
    file.input().close();
  }

  ArrowIndex index() {
    return index;
  }

  private RoaringBitmap candidates(Predicate.ColumnTest test, RoaringBitmap rows) {
    int column = LogSchema.indexOf(file.columns(), test.column().name());
    if (column < 0) {
      return test.domain().includesNull() ? rows.clone() : new RoaringBitmap();
    }
    Optional<ByteReader> statistics = index.statistics(column);
    if (statistics.isEmpty()) {
      return rows.clone();
    }
    DataType type = file.columns().get(column).type();
    LogSchema.requireMatch(
        file.input().location(), test.column().name(), test.column().type(), type);
    RoaringBitmap admitted = new RoaringBitmap();
    for (int batch = 0; batch < file.batchCount(); batch++) {
      if (admits(test.domain(), StatsCodec.read(statistics.get(), type))) {
        admitted.add(file.firstRow(batch), (long) file.firstRow(batch + 1));
      }
    }
    admitted.and(rows);
    return admitted;
  }

  // Unlike those of other formats, these bounds cover NaN and tell the zeros apart. The lower one
  // is missing only where every value is null.
  private static boolean admits(Domain domain, ColumnStats stats) {
    return (domain.includesNull() && !Objects.equals(stats.nullCount(), 0L))
        || (stats.min() != null && domain.overlaps(stats.min(), stats.max()));
  }
}
