package io.millrace.core.io.codec;

import com.github.luben.zstd.Zstd;
import com.github.luben.zstd.ZstdCompressCtx;
import com.github.luben.zstd.ZstdDecompressCtx;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.util.zip.GZIPInputStream;
import java.util.zip.GZIPOutputStream;
import net.jpountz.lz4.LZ4Factory;
import org.jspecify.annotations.Nullable;
import org.xerial.snappy.Snappy;

/** Compresses and decompresses blocks in memory, reusing zstd's native state. Not thread-safe. */
public final class Compressor implements AutoCloseable {
  private static final int GZIP_BUFFER_BYTES = 16 * 1024;
  private static final LZ4Factory LZ4 = LZ4Factory.fastestInstance();

  private @Nullable ZstdCompressCtx zstdOut;
  private @Nullable ZstdDecompressCtx zstdIn;

  /** Each is a bare block, with no framing of a file format around it. */
  public enum Codec {
    ZSTD,
    SNAPPY,
    GZIP,
    LZ4_RAW,
    UNCOMPRESSED
  }

  /** Appends the compressed form of all that remains of {@code in}. */
  public void compress(Codec codec, int zstdLevel, ByteReader in, ByteSink out) throws IOException {
    byte[] data = in.data();
    int from = in.position();
    int length = in.remaining();
    int at = out.size();
    switch (codec) {
      case ZSTD -> {
        zstdOut = (zstdOut == null ? new ZstdCompressCtx() : zstdOut).setLevel(zstdLevel);
        byte[] room = out.reserve(Zstd.compressBound(length));
        out.appendUnfilled(
            zstdOut.compressByteArray(room, at, room.length - at, data, from, length));
      }
      case SNAPPY -> {
        byte[] room = out.reserve(Snappy.maxCompressedLength(length));
        out.appendUnfilled(Snappy.compress(data, from, length, room, at));
      }
      case LZ4_RAW -> {
        byte[] room = out.reserve(LZ4.fastCompressor().maxCompressedLength(length));
        out.appendUnfilled(LZ4.fastCompressor().compress(data, from, length, room, at));
      }
      case GZIP -> {
        try (OutputStream gzip = new GZIPOutputStream(out, GZIP_BUFFER_BYTES)) {
          gzip.write(data, from, length);
        }
      }
      case UNCOMPRESSED -> out.put(in);
    }
  }

  /**
   * Decompresses all that remains of {@code in}, and gives the length of the content. Content that
   * exceeds the room fails, or gives a greater length.
   */
  public int decompress(Codec codec, ByteReader in, byte[] out, int at, int room) {
    byte[] data = in.data();
    int from = in.position();
    int length = in.remaining();
    try {
      return switch (codec) {
        case ZSTD -> {
          zstdIn = zstdIn == null ? new ZstdDecompressCtx() : zstdIn;
          yield zstdIn.decompressByteArray(out, at, room, data, from, length);
        }
        case SNAPPY -> {
          // The native code trusts the length in the data, and would write past the buffer.
          int size = Snappy.uncompressedLength(data, from, length);
          yield size < 0 || size > room ? room + 1 : Snappy.uncompress(data, from, length, out, at);
        }
        case LZ4_RAW -> LZ4.safeDecompressor().decompress(data, from, length, out, at, room);
        case GZIP -> {
          InputStream stored = new ByteArrayInputStream(data, from, length);
          try (InputStream gzip = new GZIPInputStream(stored, GZIP_BUFFER_BYTES)) {
            int read = gzip.readNBytes(out, at, room);
            // Reaching the end also verifies the checksum.
            yield gzip.read() < 0 ? read : read + 1;
          }
        }
        case UNCOMPRESSED -> {
          System.arraycopy(data, from, out, at, Math.min(length, room));
          yield length;
        }
      };
    } catch (IOException e) {
      throw new FormatException("a block is not valid " + codec + " data", e);
    }
  }

  @Override
  public void close() {
    if (zstdOut != null) {
      zstdOut.close();
    }
    if (zstdIn != null) {
      zstdIn.close();
    }
  }
}
