package io.millrace.core.format.file;

import io.millrace.core.io.codec.ByteReader;
import io.millrace.core.io.codec.ByteSink;
import java.io.IOException;
import java.io.OutputStream;
import org.apache.parquet.io.PositionOutputStream;

/**
 * A file's stream as it is lent to a library that would close it. It counts the bytes, and can keep
 * some, so that {@link PartChecksums} can be computed and put before the footer.
 */
public class FileOutput extends PositionOutputStream {
  private final OutputStream out;
  private final byte[] oneByte = new byte[1];
  private final ByteSink kept = new ByteSink();
  private long position;
  private long bytesToKeep;
  private boolean isHeldBack;

  public FileOutput(OutputStream out) {
    this.out = out;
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
    kept.write(bytes, from, keeping);
    bytesToKeep -= keeping;
    if (!isHeldBack) {
      out.write(bytes, from, length);
    }
    position += length;
  }

  /** Keeps a copy of the next bytes, in place of the last. */
  public void keep(long count) {
    kept.truncate(0);
    bytesToKeep = count;
  }

  /** Keeps all further bytes in place of writing them, until {@link #release}. */
  public void holdBack() {
    keep(Long.MAX_VALUE);
    isHeldBack = true;
  }

  public ByteSink kept() {
    return kept;
  }

  /** Writes what was held back, with the checksums before the footer that begins at {@code at}. */
  public void release(PartChecksums.Builder checksums, int at) throws IOException {
    byte[] block = checksums.block(new ByteReader(kept.array(), at, kept.size() - at));
    out.write(kept.array(), 0, at);
    out.write(block);
    out.write(kept.array(), at, kept.size() - at);
    out.flush();
    position += block.length;
  }
}
