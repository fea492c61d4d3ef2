package io.millrace.core.format.index;

import io.millrace.core.format.file.PartChecksums;
import io.millrace.core.io.InputFile;
import io.millrace.core.io.codec.FormatException;
import io.millrace.core.io.codec.UnknownFormatException;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.function.Supplier;
import org.roaringbitmap.RoaringBitmap;

/** A cursor over a part of a container. It fetches bytes on demand, and never leaves its part. */
final class IndexInput {
  private static final int FIRST_READ_AHEAD = 4 << 10;
  private static final int MAX_READ_AHEAD = 256 << 10;

  private final Source source;
  private final int start;
  private final int end;
  private int position;
  private byte[] window = new byte[0];
  private int windowStart;
  private int readAhead = FIRST_READ_AHEAD;

  private IndexInput(Source source, int start, int end) {
    this.source = source;
    this.start = start;
    this.end = end;
    this.position = start;
  }

  static IndexInput of(byte[] bytes) {
    return new IndexInput(
        (position, length) -> Arrays.copyOfRange(bytes, position, position + length),
        0,
        bytes.length);
  }

  /** The supplier is asked for each read, so that the file may be closed in between. */
  static IndexInput of(Supplier<InputFile> file) {
    long size = file.get().length();
    FormatException.check(size <= Integer.MAX_VALUE, "it is longer than the format allows");
    return new IndexInput((position, length) -> file.get().read(position, length), 0, (int) size);
  }

  /** A cursor over this whole container that verifies the blocks which it fetches. */
  IndexInput verifying(PartChecksums checksums, int firstBlock, int blockBytes) {
    Source verified =
        (from, length) -> {
          int first = from - (from - firstBlock) % blockBytes;
          long blocks = ((long) from + length - first + blockBytes - 1) / blockBytes;
          byte[] bytes = source.read(first, (int) Math.min(end - first, blocks * blockBytes));
          for (int at = 0; at < bytes.length; at += blockBytes) {
            int count = Math.min(blockBytes, bytes.length - at);
            checksums.verify(first + at, bytes, at, count, "a block");
          }
          return Arrays.copyOfRange(bytes, from - first, from - first + length);
        };
    return new IndexInput(verified, start, end);
  }

  int length() {
    return end - start;
  }

  int remaining() {
    return end - position;
  }

  /** A cursor of its own over a stretch of this part. */
  IndexInput part(int offset, int length) {
    requireWithin(offset, length);
    IndexInput part = new IndexInput(source, start + offset, start + offset + length);
    part.window = window;
    part.windowStart = windowStart;
    return part;
  }

  /** Passes over the next bytes, and gives a cursor over them. */
  IndexInput take(int length) {
    IndexInput part = part(position - start, length);
    position += length;
    return part;
  }

  /** A second cursor over this part, whose buffer goes when it does. */
  IndexInput whole() {
    return part(0, length());
  }

  /** Fetches all that remains in one read. */
  IndexInput prefetch() {
    fetch(remaining());
    return this;
  }

  IndexInput seek(int offset) {
    requireWithin(offset, 0);
    position = start + offset;
    return this;
  }

  int nextInt() {
    return (int) number(Integer.BYTES);
  }

  int nextByte() {
    return (int) number(Byte.BYTES);
  }

  long number(int width) {
    int at = advance(width);
    long number = window[at];
    for (int i = 1; i < width; i++) {
      number = (number << Byte.SIZE) | (window[at + i] & 0xFF);
    }
    return number;
  }

  byte[] bytes(int count) {
    int at = advance(count);
    return Arrays.copyOfRange(window, at, at + count);
  }

  /** Reads a bitmap of the rows of a file. */
  RoaringBitmap bitmap(int length, int rowCount) {
    int at = advance(length);
    RoaringBitmap bitmap = new RoaringBitmap();
    try {
      bitmap.deserialize(ByteBuffer.wrap(window, at, length));
    } catch (IOException e) {
      throw new FormatException("a bitmap is malformed", e);
    }
    FormatException.check(
        bitmap.serializedSizeInBytes() == length, "a bitmap has the wrong length");
    FormatException.check(
        bitmap.isEmpty() || Integer.toUnsignedLong(bitmap.last()) < rowCount,
        "a bitmap names a row that the data file lacks");
    return bitmap;
  }

  /** Reads a number that the format or the rest of the index has already fixed. */
  void expect(int width, long expected, String what) {
    long found = number(width);
    if (found != expected) {
      throw new FormatException("%s is %d instead of %d".formatted(what, found, expected));
    }
  }

  /** Reads the version of a structure. */
  void expectVersion(int width, long known, String what) {
    long found = number(width);
    if (found != known) {
      throw new UnknownFormatException("version %d of %s".formatted(found, what));
    }
  }

  void expectEnd() {
    FormatException.check(remaining() == 0, "a part is longer than its content");
  }

  /** Passes over some bytes, and gives their place in the window. */
  private int advance(int count) {
    requireWithin(position - start, count);
    fetch(count);
    position += count;
    return position - count - windowStart;
  }

  private void fetch(int count) {
    int windowEnd = windowStart + window.length;
    if (position < windowStart || position + count > windowEnd) {
      boolean isSequential = window.length > 0 && position >= windowStart && position <= windowEnd;
      readAhead = isSequential ? Math.min(MAX_READ_AHEAD, 2 * readAhead) : FIRST_READ_AHEAD;
      window = source.read(position, Math.min(remaining(), Math.max(count, readAhead)));
      windowStart = position;
    }
  }

  private void requireWithin(int offset, int length) {
    if (offset < 0 || length < 0 || offset > length() - length) {
      throw new FormatException(
          "it refers to %d bytes at offset %d of a part that has %d"
              .formatted(length, offset, length()));
    }
  }

  private interface Source {
    byte[] read(int position, int length);
  }
}
