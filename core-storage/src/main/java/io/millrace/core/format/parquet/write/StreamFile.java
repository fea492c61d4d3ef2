package io.millrace.core.format.parquet.write;

import io.millrace.core.format.file.ByteSink;
import java.io.BufferedOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import org.apache.parquet.io.OutputFile;
import org.apache.parquet.io.PositionOutputStream;

/** An open stream as parquet-java wants a file. Closing only flushes the stream. */
final class StreamFile extends PositionOutputStream implements OutputFile {
  private final OutputStream out;
  private final byte[] oneByte = new byte[1];
  private final ByteSink kept = new ByteSink();
  private long position;
  private long bytesToKeep;
  private boolean isHeldBack;

  StreamFile(OutputStream out) {
    // Headers and the footer arrive byte by byte.
    this.out = new BufferedOutputStream(out);
  }

  @Override
  public PositionOutputStream create(long blockSizeHint) {
    return this;
  }

  @Override
  public PositionOutputStream createOrOverwrite(long blockSizeHint) {
    return this;
  }

  @Override
  public boolean supportsBlockSize() {
    return false;
  }

  @Override
  public long defaultBlockSize() {
    return 0;
  }

  @Override
  public long getPos() {
    return position;
  }

  @Override
  public void write(int value) throws IOException {
    oneByte[0] = (byte) value;
    write(oneByte, 0, 1);
  }

  @Override
  public void write(byte[] bytes, int from, int length) throws IOException {
    int keeping = (int) Math.min(length, bytesToKeep);
    kept.put(bytes, from, keeping);
    bytesToKeep -= keeping;
    if (!isHeldBack) {
      out.write(bytes, from, length);
    }
    position += length;
  }

  /** Keeps a copy of the next bytes, in place of the last. */
  void keep(long count) {
    kept.truncate(0);
    bytesToKeep = count;
  }

  /** Keeps all further bytes in place of writing them, until {@link #release}. */
  void holdBack() {
    keep(Long.MAX_VALUE);
    isHeldBack = true;
  }

  ByteSink kept() {
    return kept;
  }

  /** Writes what was held back, with more bytes put in among it. */
  void release(byte[] inserted, int at) throws IOException {
    out.write(kept.array(), 0, at);
    out.write(inserted);
    out.write(kept.array(), at, kept.size() - at);
    out.flush();
    position += inserted.length;
  }

  @Override
  public void close() throws IOException {
    out.flush();
  }
}
