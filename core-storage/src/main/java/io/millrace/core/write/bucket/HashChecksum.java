package io.millrace.core.write.bucket;

import io.millrace.core.io.InputFile;
import io.millrace.core.io.StorageException;
import io.millrace.core.metadata.IndexEntry;
import java.nio.ByteBuffer;
import java.util.OptionalInt;
import java.util.UUID;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.zip.CRC32C;

/**
 * The checksum of a hash index file. The content has no room for it, so it ends the file's name,
 * where it outlasts any engine's rewriting of the index manifest. Paimon has a counter in that
 * place, which never gets as long.
 */
final class HashChecksum {
  private static final String VERSION = "1";
  private static final Pattern IN_NAME =
      Pattern.compile("index-[-0-9a-f]{36}-" + VERSION + "([0-9]{10})");

  private HashChecksum() {}

  static String newFileName(int checksum) {
    String digits = Integer.toUnsignedString(checksum);
    return "index-" + UUID.randomUUID() + "-" + VERSION + "0".repeat(10 - digits.length()) + digits;
  }

  static OptionalInt of(IndexEntry index) {
    Matcher name = IN_NAME.matcher(index.fileName());
    return name.matches()
        ? OptionalInt.of((int) Long.parseLong(name.group(1)))
        : OptionalInt.empty();
  }

  /** Fails if a file's name has another checksum than its content. */
  static void verify(IndexEntry index, InputFile file, int actual) {
    if (of(index).orElse(actual) != actual) {
      throw StorageException.damaged(file.location(), "it does not match the checksum in its name");
    }
  }

  /** The checksum of a file once hashes are appended to it. That of an empty file is 0. */
  static int extended(int checksum, int[] hashes) {
    if (hashes.length == 0) {
      return checksum;
    }
    // A CRC goes on from an earlier one if that is mixed into its first four bytes.
    ByteBuffer chunk = ByteBuffer.allocate(4096).putInt(hashes[0] ^ Integer.reverseBytes(checksum));
    CRC32C crc = new CRC32C();
    for (int i = 1; i < hashes.length; i++) {
      if (!chunk.hasRemaining()) {
        crc.update(chunk.flip());
        chunk.clear();
      }
      chunk.putInt(hashes[i]);
    }
    crc.update(chunk.flip());
    return (int) crc.getValue();
  }
}
