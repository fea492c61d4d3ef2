package io.millrace.core.format.parquet;

import static io.millrace.core.format.file.FormatException.check;

import com.github.luben.zstd.ZstdDecompressCtx;
import io.millrace.core.UnsupportedFeatureException;
import io.millrace.core.format.file.ByteReader;
import io.millrace.core.format.file.FormatException;
import io.millrace.core.value.Location;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.util.zip.GZIPInputStream;
import net.jpountz.lz4.LZ4Factory;
import org.apache.parquet.format.CompressionCodec;
import org.jspecify.annotations.Nullable;
import org.xerial.snappy.Snappy;

/** Decompresses the pages of one file into the caller's buffers. */
final class Decompressor implements AutoCloseable {
  private static final int GZIP_BUFFER_BYTES = 16 * 1024;

  private final Location file;
  private @Nullable ZstdDecompressCtx zstd;

  Decompressor(Location file) {
    this.file = file;
  }

  /** Decompresses all that remains of {@code in}, which must give exactly {@code size} bytes. */
  void decompress(CompressionCodec codec, ByteReader in, byte[] out, int at, int size) {
    if (size == 0) {
      return;
    }
    byte[] data = in.data();
    int from = in.position();
    int length = in.remaining();
    try {
      int actual =
          switch (codec) {
            case UNCOMPRESSED -> {
              System.arraycopy(data, from, out, at, Math.min(length, size));
              yield length;
            }
            case ZSTD -> zstd().decompressByteArray(out, at, size, data, from, length);
            case SNAPPY -> {
              // The native code trusts the length in the data, and would write past the buffer.
              requireSize(Snappy.uncompressedLength(data, from, length), size);
              yield Snappy.uncompress(data, from, length, out, at);
            }
            case GZIP -> gzip(in, out, at, size);
            case LZ4_RAW -> lz4(in, out, at, size);
            // Early writers used this name for raw blocks.
            case LZ4 -> isFramed(in, size) ? framedLz4(in, out, at, size) : lz4(in, out, at, size);
            default ->
                throw new UnsupportedFeatureException(
                    "read " + file,
                    "the Parquet compression codec " + codec,
                    "Rewrite the table with 'file.compression' set to zstd, snappy, lz4 or gzip.");
          };
      requireSize(actual, size);
    } catch (IOException e) {
      throw new FormatException("a page is not valid " + codec + " data", e);
    }
  }

  @Override
  public void close() {
    if (zstd != null) {
      zstd.close();
    }
  }

  private ZstdDecompressCtx zstd() {
    if (zstd == null) {
      zstd = new ZstdDecompressCtx();
    }
    return zstd;
  }

  private static void requireSize(int actual, int expected) {
    check(actual == expected, "a page does not have the size that its header gives");
  }

  private static int gzip(ByteReader in, byte[] out, int at, int size) throws IOException {
    InputStream stored = new ByteArrayInputStream(in.data(), in.position(), in.remaining());
    try (InputStream gzip = new GZIPInputStream(stored, GZIP_BUFFER_BYTES)) {
      int read = gzip.readNBytes(out, at, size);
      // Reaching the end also verifies the checksum.
      return gzip.read() < 0 ? read : read + 1;
    }
  }

  private static int lz4(ByteReader in, byte[] out, int at, int room) {
    return LZ4Factory.fastestInstance()
        .safeDecompressor()
        .decompress(in.data(), in.position(), in.remaining(), out, at, room);
  }

  private static boolean isFramed(ByteReader in, int size) {
    if (in.remaining() <= 2 * Integer.BYTES) {
      return false;
    }
    ByteReader frame = in.fork();
    int frameSize = bigEndianInt(frame);
    int blockLength = bigEndianInt(frame);
    return frameSize > 0
        && frameSize <= size
        && blockLength > 0
        && blockLength <= frame.remaining();
  }

  /** Hadoop's frames: each is its decompressed size, and blocks that follow their lengths. */
  private static int framedLz4(ByteReader in, byte[] out, int at, int size) {
    int done = 0;
    while (done < size) {
      long frameEnd = (long) done + bigEndianInt(in);
      while (done < frameEnd) {
        done += lz4(in.part(bigEndianInt(in)), out, at + done, size - done);
      }
    }
    return done;
  }

  private static int bigEndianInt(ByteReader in) {
    return Integer.reverseBytes(ByteReader.intAt(in.data(), in.take(Integer.BYTES)));
  }
}
