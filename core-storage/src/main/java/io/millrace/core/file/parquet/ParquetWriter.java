package io.millrace.core.file.parquet;

import io.millrace.core.file.DataFileWriter;
import io.millrace.core.file.parquet.write.FileEncoder;
import io.millrace.core.fs.Location;
import io.millrace.core.fs.StorageException;
import io.millrace.core.options.Options;
import io.millrace.core.types.Field;
import io.millrace.core.vector.Batch;
import java.io.IOException;
import java.io.OutputStream;
import java.util.List;

/**
 * Writes a Parquet data file in Paimon's schema, encoding a page of a column at a time.
 *
 * <pre>{@code
 * try (ParquetWriter writer = ParquetWriter.create(storage.create(file), file, columns, options)) {
 *   writer.write(batch);
 *   Summary summary = writer.finish();
 * }
 * }</pre>
 */
public final class ParquetWriter implements DataFileWriter {
  private final OutputStream out;
  private final Location file;
  private final FileEncoder encoder;
  // False after a failure too: the columns may then hold different numbers of rows.
  private boolean writable = true;
  private boolean closed;

  private ParquetWriter(OutputStream out, Location file, FileEncoder encoder) {
    this.out = out;
    this.file = file;
    this.encoder = encoder;
  }

  /** Takes over the stream, and closes it also if the columns or options are refused. */
  public static ParquetWriter create(
      OutputStream out, Location file, List<Field> columns, Options options) {
    try {
      return new ParquetWriter(out, file, new FileEncoder(out, columns, options));
    } catch (IOException e) {
      throw closeAfter(StorageException.failed("write", file, e), out);
    } catch (RuntimeException e) {
      throw closeAfter(e, out);
    }
  }

  @Override
  public void write(Batch batch) {
    requireWritable();
    writable = false;
    try {
      encoder.append(batch);
    } catch (IOException e) {
      throw StorageException.failed("write", file, e);
    }
    writable = true;
  }

  @Override
  public long estimatedLength() {
    return encoder.estimatedLength();
  }

  @Override
  public Summary finish() {
    requireWritable();
    writable = false;
    try {
      Summary summary = encoder.finish();
      close();
      return summary;
    } catch (IOException e) {
      throw StorageException.failed("write", file, e);
    }
  }

  @Override
  public void close() {
    if (closed) {
      return;
    }
    closed = true;
    writable = false;
    encoder.close();
    try {
      out.close();
    } catch (IOException e) {
      throw StorageException.failed("write", file, e);
    }
  }

  private void requireWritable() {
    if (!writable) {
      throw new IllegalStateException("The writer of " + file + " has failed or is closed");
    }
  }

  private static RuntimeException closeAfter(RuntimeException failure, OutputStream out) {
    try {
      out.close();
    } catch (IOException e) {
      failure.addSuppressed(e);
    }
    return failure;
  }
}
