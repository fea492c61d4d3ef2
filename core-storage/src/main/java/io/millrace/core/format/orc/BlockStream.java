package io.millrace.core.format.orc;

import io.millrace.core.format.file.InputWindow;
import io.millrace.core.format.file.PartChecksums;
import io.millrace.core.io.InputFile;
import io.millrace.core.io.codec.ByteReader;
import java.io.EOFException;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.function.Consumer;
import java.util.zip.CRC32C;
import org.apache.hadoop.hive.common.io.DiskRangeList;
import org.apache.orc.CompressionCodec;
import org.apache.orc.CompressionKind;
import org.apache.orc.impl.InStream;
import org.apache.orc.impl.OrcCodecPool;
import org.apache.orc.impl.PositionProvider;
import org.jspecify.annotations.Nullable;

/**
 * One stream of a file, fetched and decompressed a block at a time, when its bytes are wanted.
 *
 * <p>A compressed block begins with 3 little-endian bytes: its length times two, plus one if it is
 * stored as it was. An uncompressed stream has no blocks, and is fetched in windows.
 */
final class BlockStream extends InStream {
  static final int HEADER_BYTES = 3;
  private static final int MIN_FETCH_BYTES = 4 * 1024;
  private static final int UNCOMPRESSED_WINDOW_BYTES = 64 * 1024;

  private final InputWindow window;
  private final @Nullable Decompressor decompressor;
  private final PartChecksums checksums;
  private final CRC32C crc = new CRC32C();
  private byte[] decompressed = new byte[0];
  // Positions count from the start of the stream.
  private long blockPosition = -1;
  private long nextBlockPosition;
  // The current block's content is block[first, end), of which block[at] comes next.
  private byte[] block = decompressed;
  private int first;
  private int at;
  private int end;

  BlockStream(
      InputFile input,
      long offset,
      long length,
      @Nullable Decompressor decompressor,
      PartChecksums checksums)
      throws IOException {
    super("the stream at " + offset, offset, length);
    if (offset < 0 || length < 0 || offset > input.length() - length) {
      throw new IOException("a stream lies outside the file");
    }
    this.window = new InputWindow(input);
    this.decompressor = decompressor;
    this.checksums = checksums;
  }

  @Override
  public int read() throws IOException {
    return at < end || fill() ? block[at++] & 0xFF : -1;
  }

  @Override
  public int read(byte[] out, int from, int wanted) throws IOException {
    if (at == end && wanted > 0 && !fill()) {
      return -1;
    }
    int count = Math.min(wanted, end - at);
    System.arraycopy(block, at, out, from, count);
    at += count;
    return count;
  }

  @Override
  public long skip(long wanted) throws IOException {
    // The library would ask for ever if nothing were skipped.
    if (at == end && wanted > 0 && !fill()) {
      throw new EOFException(this + " ends too soon");
    }
    int count = (int) Math.max(0, Math.min(wanted, end - at));
    at += count;
    return count;
  }

  @Override
  public int available() {
    return at < end ? end - at : (int) Math.min(length - nextBlockPosition, Integer.MAX_VALUE);
  }

  @Override
  public void seek(PositionProvider index) throws IOException {
    long target = index.getNext();
    long within = decompressor == null ? 0 : index.getNext();
    if (target < 0 || target > length) {
      throw new IOException("the row index points outside " + this);
    }
    if (target != blockPosition) {
      blockPosition = -1;
      nextBlockPosition = target;
      first = 0;
      end = 0;
    }
    at = first;
    while (within > 0) {
      within -= skip(within);
    }
  }

  @Override
  public void close() {}

  @Override
  protected void setCurrent(DiskRangeList range, boolean isJump) {
    throw new UnsupportedOperationException("This stream fetches its own bytes");
  }

  @Override
  public void changeIv(Consumer<byte[]> modifier) {
    throw new UnsupportedOperationException("This stream is not encrypted");
  }

  private boolean fill() throws IOException {
    while (at == end && nextBlockPosition < length) {
      blockPosition = nextBlockPosition;
      if (decompressor == null) {
        takeStored((int) Math.min(UNCOMPRESSED_WINDOW_BYTES, length - nextBlockPosition));
      } else {
        takeBlock(decompressor);
      }
      at = first;
    }
    return at < end;
  }

  private void takeBlock(Decompressor codec) throws IOException {
    takeStored(HEADER_BYTES);
    int header =
        (block[first] & 0xFF) | (block[first + 1] & 0xFF) << 8 | (block[first + 2] & 0xFF) << 16;
    crc.reset();
    crc.update(block, first, HEADER_BYTES);
    takeStored(header >>> 1);
    if (!checksums.isEmpty()) {
      crc.update(block, first, end - first);
      checksums.verify(offset + blockPosition, (int) crc.getValue(), "a block");
    }
    if ((header & 1) == 0) {
      ByteBuffer content = codec.decompress(block, first, end - first);
      first = 0;
      end = content.remaining();
      if (decompressed.length < end) {
        decompressed = new byte[end];
      }
      content.get(decompressed, 0, end);
      block = decompressed;
    }
  }

  /** Makes the next bytes of the file the current block. */
  private void takeStored(int count) throws IOException {
    long from = nextBlockPosition;
    if (count > length - from) {
      throw new EOFException("a block reaches past the end of " + this);
    }
    // With the header that follows, a scan needs one request for each block.
    long ahead = Math.min(length, from + Math.max(count + HEADER_BYTES, MIN_FETCH_BYTES));
    ByteReader stored = window.read(offset + from, offset + from + count, offset + ahead);
    block = stored.data();
    first = stored.position();
    end = first + count;
    nextBlockPosition = from + count;
  }

  /**
   * The codec of one open file. A block does not say how long its content is, so the file's streams
   * share one buffer of the greatest length, and keep only what they need.
   */
  static final class Decompressor implements AutoCloseable {
    private static final int MAX_BLOCK_BYTES = 1 << 23;

    private final CompressionKind kind;
    private final ByteBuffer content;
    private @Nullable CompressionCodec codec;

    Decompressor(CompressionKind kind, long blockBytes) throws IOException {
      if (blockBytes <= 0 || blockBytes > MAX_BLOCK_BYTES) {
        throw new IOException("it declares blocks of " + blockBytes + " bytes");
      }
      this.kind = kind;
      this.content = ByteBuffer.allocate((int) blockBytes);
    }

    /** The content of a block, valid until the next call. */
    ByteBuffer decompress(byte[] block, int from, int length) throws IOException {
      if (codec == null) {
        codec = OrcCodecPool.getCodec(kind);
      }
      codec.decompress(ByteBuffer.wrap(block, from, length).slice(), content.clear());
      return content;
    }

    @Override
    public void close() {
      if (codec != null) {
        OrcCodecPool.returnCodec(kind, codec);
        codec = null;
      }
    }
  }
}
