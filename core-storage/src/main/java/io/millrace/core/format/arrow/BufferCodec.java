package io.millrace.core.format.arrow;

import static io.millrace.core.format.file.FormatException.check;

import com.github.luben.zstd.Zstd;
import com.github.luben.zstd.ZstdCompressCtx;
import com.github.luben.zstd.ZstdDecompressCtx;
import io.millrace.core.format.file.ByteReader;
import io.millrace.core.format.file.ByteSink;
import io.millrace.core.options.LogOptions.Compression;
import java.util.Arrays;
import net.jpountz.lz4.LZ4Compressor;
import net.jpountz.lz4.LZ4Factory;
import org.jspecify.annotations.Nullable;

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

  private @Nullable ZstdCompressCtx compressor;
  private @Nullable ZstdDecompressCtx decompressor;

  /** Appends the stored form of a buffer. An empty one takes no bytes. */
  void compress(Compression codec, int level, ByteSink plain, ByteSink out) {
    if (codec == Compression.NONE || plain.size() == 0) {
      out.put(plain);
      return;
    }
    int start = out.size();
    out.putLong(plain.size());
    if (codec == Compression.ZSTD) {
      compressZstd(level, plain, out);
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
        codec == Compression.NONE || stored.remaining() == 0
            ? LEFT_PLAIN
            : ByteReader.longAt(stored.data(), stored.take(Long.BYTES));
    if (declared == LEFT_PLAIN) {
      requireLength(stored.remaining() == length);
      out.borrow(stored.data(), stored.position());
      return;
    }
    long ratio = codec == Compression.ZSTD ? ZSTD_MAX_RATIO : LZ4_MAX_RATIO;
    requireLength(declared == length && length <= ratio * stored.remaining());
    if (codec == Compression.ZSTD) {
      decompressZstd(stored, length, out);
    } else {
      decompressLz4(stored, length, out.allocate(length));
    }
  }

  @Override
  public void close() {
    if (compressor != null) {
      compressor.close();
    }
    if (decompressor != null) {
      decompressor.close();
    }
  }

  private void compressZstd(int level, ByteSink plain, ByteSink out) {
    if (compressor == null) {
      compressor = new ZstdCompressCtx();
    }
    int room = Math.toIntExact(Zstd.compressBound(plain.size()));
    int at = out.appendUnfilled(room);
    compressor.setLevel(level);
    out.truncate(
        at + compressor.compressByteArray(out.array(), at, room, plain.array(), 0, plain.size()));
  }

  private void decompressZstd(ByteReader in, int length, PlainBuffer out) {
    if (decompressor == null) {
      decompressor = new ZstdDecompressCtx();
    }
    requireLength(
        decompressor.decompressByteArray(
                out.allocate(length), 0, length, in.data(), in.position(), in.remaining())
            == length);
  }

  private static void compressLz4(ByteSink plain, ByteSink out) {
    LZ4Compressor lz4 = LZ4Factory.fastestInstance().fastCompressor();
    out.put(LZ4_HEADER, 0, LZ4_HEADER.length);
    for (int from = 0, length; from < plain.size(); from += length) {
      length = Math.min(LZ4_BLOCK_BYTES, plain.size() - from);
      int room = lz4.maxCompressedLength(length);
      int head = out.appendUnfilled(Integer.BYTES + room);
      int stored =
          lz4.compress(plain.array(), from, length, out.array(), head + Integer.BYTES, room);
      out.truncate(head);
      if (stored < length) {
        out.putInt(stored);
        out.appendUnfilled(stored);
      } else {
        out.putInt(length | LZ4_PLAIN_BLOCK);
        out.put(plain.array(), from, length);
      }
    }
    out.putInt(0);
  }

  private static void decompressLz4(ByteReader in, int length, byte[] out) {
    int header = in.take(LZ4_HEADER.length);
    check(
        Arrays.equals(in.data(), header, in.position(), LZ4_HEADER, 0, LZ4_HEADER.length),
        "a buffer is not an LZ4 frame");
    int done = 0;
    for (int head = in.readInt(); head != 0; head = in.readInt()) {
      int stored = head & ~LZ4_PLAIN_BLOCK;
      int from = in.take(stored);
      if (stored == head) {
        done +=
            LZ4Factory.fastestInstance()
                .safeDecompressor()
                .decompress(in.data(), from, stored, out, done, length - done);
      } else {
        requireLength(stored <= length - done);
        System.arraycopy(in.data(), from, out, done, stored);
        done += stored;
      }
    }
    requireLength(done == length);
  }

  private static void requireLength(boolean isRight) {
    check(isRight, "a buffer does not have the length that its rows need");
  }
}
