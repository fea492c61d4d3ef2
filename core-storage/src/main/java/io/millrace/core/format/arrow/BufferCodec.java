package io.millrace.core.format.arrow;

import static io.millrace.core.io.codec.FormatException.check;

import io.millrace.core.io.codec.ByteReader;
import io.millrace.core.io.codec.ByteSink;
import io.millrace.core.io.codec.Compressor;
import io.millrace.core.io.codec.Compressor.Codec;
import io.millrace.core.options.LogOptions.Compression;
import java.io.IOException;
import java.util.Arrays;

/** Arrow's compression of single buffers: the plain length, or -1 if left plain, then a frame. */
final class BufferCodec implements AutoCloseable {
  private static final long LEFT_PLAIN = -1;
  // The magic; independent blocks with no checksums; blocks of up to 4 MB; the header's checksum.
  private static final byte[] LZ4_HEADER = {0x04, 0x22, 0x4D, 0x18, 0x60, 0x70, 0x73};
  private static final int LZ4_BLOCK_BYTES = 4 << 20;
  private static final int LZ4_PLAIN_BLOCK = 1 << 31;
  // No frame of either codec expands further.
  private static final long LZ4_MAX_RATIO = 255;
  private static final long ZSTD_MAX_RATIO = 1 << 15;

  private final Compressor compressor = new Compressor();

  /** Appends the stored form of a buffer. An empty one takes no bytes. */
  void compress(Compression codec, int level, ByteSink plain, ByteSink out) throws IOException {
    if (codec == Compression.NONE || plain.size() == 0) {
      out.put(plain);
      return;
    }
    int start = out.size();
    out.putLong(plain.size());
    if (codec == Compression.ZSTD) {
      compressor.compress(Codec.ZSTD, level, plain.reader(), out);
    } else {
      compressLz4(plain, out);
    }
    if (out.size() - start - Long.BYTES >= plain.size()) {
      out.truncate(start);
      out.putLong(LEFT_PLAIN);
      out.put(plain);
    }
  }

  /** Points {@code out} at the {@code length} plain bytes that all of {@code stored} must give. */
  void decompress(Compression codec, ByteReader stored, int length, PlainBuffer out) {
    long declared =
        codec == Compression.NONE || stored.remaining() == 0 ? LEFT_PLAIN : stored.readLong();
    if (declared == LEFT_PLAIN) {
      requireLength(stored.remaining() == length);
      out.borrow(stored.data(), stored.position());
      return;
    }
    long ratio = codec == Compression.ZSTD ? ZSTD_MAX_RATIO : LZ4_MAX_RATIO;
    requireLength(declared == length && length <= ratio * stored.remaining());
    if (codec == Compression.ZSTD) {
      requireLength(
          compressor.decompress(Codec.ZSTD, stored, out.allocate(length), 0, length) == length);
    } else {
      decompressLz4(stored, length, out.allocate(length));
    }
  }

  @Override
  public void close() {
    compressor.close();
  }

  private void compressLz4(ByteSink plain, ByteSink out) throws IOException {
    out.write(LZ4_HEADER);
    for (ByteReader rest = plain.reader(); rest.remaining() > 0; ) {
      ByteReader block = rest.part(Math.min(LZ4_BLOCK_BYTES, rest.remaining()));
      int head = out.appendUnfilled(Integer.BYTES);
      compressor.compress(Codec.LZ4_RAW, 0, block, out);
      int stored = out.size() - head - Integer.BYTES;
      if (stored < block.remaining()) {
        ByteSink.INTS.set(out.array(), head, stored);
      } else {
        out.truncate(head);
        out.putInt(block.remaining() | LZ4_PLAIN_BLOCK);
        out.put(block);
      }
    }
    out.putInt(0);
  }

  private void decompressLz4(ByteReader in, int length, byte[] out) {
    int header = in.take(LZ4_HEADER.length);
    check(
        Arrays.equals(in.data(), header, in.position(), LZ4_HEADER, 0, LZ4_HEADER.length),
        "a buffer is not an LZ4 frame");
    int done = 0;
    for (int head = in.readInt(); head != 0; head = in.readInt()) {
      int stored = head & ~LZ4_PLAIN_BLOCK;
      Codec codec = stored == head ? Codec.LZ4_RAW : Codec.UNCOMPRESSED;
      done += compressor.decompress(codec, in.part(stored), out, done, length - done);
      requireLength(done <= length);
    }
    requireLength(done == length);
  }

  private static void requireLength(boolean isRight) {
    check(isRight, "a buffer does not have the length that its rows need");
  }
}
