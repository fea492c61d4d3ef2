package io.millrace.core.format.file;

import io.millrace.core.io.StorageException;
import io.millrace.core.value.Location;
import io.millrace.core.value.vector.Batch;
import java.io.IOException;
import java.io.OutputStream;

/** The life of a data file that is written to a stream, whichever format encodes it. */
public final class StreamWriter implements DataFileWriter {
  private final OutputStream out;
  private final Location file;
  private final Encoder encoder;
  // False after a failure too: the columns may then hold different numbers of rows.
  private boolean writable = true;
  private boolean closed;

  /** Turns batches into the bytes of one format. It never closes the stream. */
  public interface Encoder {
    void append(Batch batch) throws IOException;

    /** See {@link DataFileWriter#copyAll}. */
    default boolean copyAll(DataFileReader source) throws IOException {
      return false;
    }

    long estimatedLength();

    Summary finish() throws IOException;

    /** Releases native memory, whether or not the file was finished. */
    default void close() {}
  }

  /** Begins a file, or refuses its columns or options. */
  public interface EncoderFactory {
    Encoder begin(OutputStream out) throws IOException;
  }

  private StreamWriter(OutputStream out, Location file, Encoder encoder) {
    this.out = out;
    this.file = file;
    this.encoder = encoder;
  }

  /** Takes over the stream, and closes it also if the columns or options are refused. */
  public static DataFileWriter create(OutputStream out, Location file, EncoderFactory factory) {
    try {
      return new StreamWriter(out, file, factory.begin(out));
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
  public boolean copyAll(DataFileReader source) {
    requireWritable();
    writable = false;
    try {
      boolean copied = encoder.copyAll(source);
      writable = true;
      return copied;
    } catch (IOException e) {
      throw StorageException.failed("write", file, e);
    }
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
