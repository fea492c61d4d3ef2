package io.millrace.core.format.file;

import io.millrace.core.io.InputFile;
import io.millrace.core.io.codec.FormatException;
import java.util.zip.CRC32;
import java.util.zip.CRC32C;

/** CRC-32C, the checksum of the parts of data files and indexes. */
public final class Checksums {
  private static final int CHUNK_BYTES = 4 << 20;

  private Checksums() {}

  public static int of(byte[] bytes, int from, int length) {
    CRC32C crc = new CRC32C();
    crc.update(bytes, from, length);
    return (int) crc.getValue();
  }

  public static void verify(byte[] bytes, int from, int length, int expected, String what) {
    require(of(bytes, from, length) == expected, what);
  }

  /** Verifies a range of a file without holding it in memory. */
  public static void verify(InputFile file, long position, int length, int expected, String what) {
    CRC32C crc = new CRC32C();
    byte[] chunk = new byte[Math.min(length, CHUNK_BYTES)];
    for (int done = 0, count; done < length; done += count) {
      count = Math.min(chunk.length, length - done);
      file.read(position + done, chunk, 0, count);
      crc.update(chunk, 0, count);
    }
    require((int) crc.getValue() == expected, what);
  }

  static void require(boolean matches, String what) {
    if (!matches) {
      throw new FormatException(what + " does not match its checksum");
    }
  }

  /** The older CRC-32, which Parquet's pages and Paimon's deletion vectors have. */
  public static int crc32(byte[] bytes, int from, int length) {
    CRC32 crc = new CRC32();
    crc.update(bytes, from, length);
    return (int) crc.getValue();
  }
}
