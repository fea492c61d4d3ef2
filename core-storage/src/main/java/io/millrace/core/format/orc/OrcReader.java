package io.millrace.core.format.orc;

import io.millrace.core.format.file.Candidates;
import io.millrace.core.format.file.ColumnCursor;
import io.millrace.core.format.file.DataFileReader;
import io.millrace.core.format.file.ForwardCursor;
import io.millrace.core.format.file.StoredFields;
import io.millrace.core.io.InputFile;
import io.millrace.core.io.StorageException;
import io.millrace.core.io.fetch.Prefetch;
import io.millrace.core.options.Options;
import io.millrace.core.value.Field;
import io.millrace.core.value.predicate.Predicate;
import java.io.IOException;
import java.util.List;
import org.roaringbitmap.RoaringBitmap;

/** Reads chosen columns of an ORC file at chosen rows. Not thread-safe. */
public final class OrcReader implements DataFileReader {
  private final StoredFile file;
  private final InstantShift shift;

  /** Reads the tail. The input is closed with the reader, but not if this fails. */
  public OrcReader(InputFile input, Options options) {
    try {
      file = new StoredFile(input);
    } catch (IOException | RuntimeException e) {
      throw StorageException.damaged(input.location(), e);
    }
    shift = InstantShift.of(file, options);
  }

  @Override
  public int rowCount() {
    return file.rowCount();
  }

  @Override
  public boolean hasColumn(String name) {
    return StoredFields.indexOf(file.schema().getFieldNames(), name) >= 0;
  }

  @Override
  public RoaringBitmap candidates(Predicate filter, RoaringBitmap rows) {
    return Candidates.of(filter, rows, test -> candidates(test, rows));
  }

  @Override
  public ColumnCursor columns(List<Field> columns, RoaringBitmap rows) {
    try {
      SpanDecoder decoder = new SpanDecoder(file, columns, shift);
      return Prefetch.ahead(
          new ForwardCursor(file.location(), rowCount(), decoder),
          file.input(),
          ranges -> new WantedStreams(file, decoder.included(), rows).announce(ranges));
    } catch (IOException e) {
      throw StorageException.damaged(file.location(), e);
    }
  }

  @Override
  public void close() {
    file.close();
  }

  private RoaringBitmap candidates(Predicate.ColumnTest test, RoaringBitmap rows) {
    int column = StoredFields.indexOf(file.schema().getFieldNames(), test.column().name());
    if (column < 0) {
      return test.domain().includesNull() ? rows.clone() : new RoaringBitmap();
    }
    try {
      return new StridePruner(file, file.schema().getChildren().get(column), test, shift)
          .candidates(rows);
    } catch (IOException | RuntimeException e) {
      throw StorageException.damaged(file.location(), e);
    }
  }
}
