package io.millrace.core.format.log;

import static io.millrace.core.io.codec.FormatException.check;
import static java.nio.charset.StandardCharsets.US_ASCII;

import io.millrace.core.MillraceException;
import io.millrace.core.format.file.Checksums;
import io.millrace.core.format.file.FileTail;
import io.millrace.core.io.InputFile;
import io.millrace.core.io.codec.ByteReader;
import io.millrace.core.io.codec.ByteSink;

/**
 * The bytes that follow a log file's index: its length and checksum, the version, and a mark.
 *
 * @param mark four letters that name the format
 * @param bytesAfter how many bytes the format puts between the trailer and the end of the file
 */
public record Trailer(String mark, int version, int bytesAfter) {
  private static final int BYTES = 4 * Integer.BYTES;
  // The first read costs a query of few columns little, and usually holds the whole index.
  private static final int FIXED_GUESS = 2048;
  private static final int FILE_BYTES_PER_GUESSED_BYTE = 192;
  private static final int MAX_GUESS = 4 << 20;
  private static final int MAX_UNVERIFIED = 8 << 20;

  /** Ends the index, which {@code tail} holds from {@code indexStart} on. */
  void append(ByteSink tail, int indexStart) {
    int length = tail.size() - indexStart;
    tail.putInt(length);
    tail.putInt(Checksums.of(tail.array(), indexStart, length));
    tail.putInt(version);
    appendMark(tail);
  }

  public void appendMark(ByteSink out) {
    out.putInt(markBits());
  }

  long indexPosition(InputFile file, int indexLength) {
    return file.length() - bytesAfter - BYTES - indexLength;
  }

  /** Fetches and verifies the index. */
  ByteReader readIndex(InputFile file) {
    check(file.length() >= BYTES + bytesAfter, "it is too short for a log file");
    long guess = Math.min(MAX_GUESS, FIXED_GUESS + file.length() / FILE_BYTES_PER_GUESSED_BYTE);
    FileTail tail = new FileTail(file, (int) guess);
    ByteReader in = tail.last(BYTES + bytesAfter);
    int length = in.readInt();
    int checksum = in.readInt();
    int storedVersion = in.readInt();
    check(in.readInt() == markBits() && storedVersion > 0, "it does not end in a log's index");
    if (storedVersion > version) {
      throw new MillraceException(
          ("Cannot read %s: it has version %d of its log format, and this release reads up to"
                  + " version %d. Upgrade Millrace.")
              .formatted(file.location(), storedVersion, version));
    }
    long position = indexPosition(file, length);
    check(length >= 0 && position >= 0, "its index is longer than the file");
    if (length > MAX_UNVERIFIED) {
      // Nothing else vouches for the length, and a damaged one may span a whole segment.
      Checksums.verify(file, position, length, checksum, "its index");
    }
    ByteReader index = tail.last((long) length + BYTES + bytesAfter).part(length);
    Checksums.verify(index.data(), index.position(), length, checksum, "its index");
    return index;
  }

  private int markBits() {
    return ByteReader.intAt(mark.getBytes(US_ASCII), 0);
  }
}
