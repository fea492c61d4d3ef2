package io.millrace.core.format.file;

import io.millrace.core.io.InputFile;
import io.millrace.core.io.codec.ByteReader;
import io.millrace.core.io.codec.FormatException;

/** The end of a data file, which is fetched backwards as far as its lengths turn out to lead. */
public final class FileTail {
  private final InputFile input;
  private byte[] held;

  public FileTail(InputFile input, int firstReadBytes) {
    this.input = input;
    int length = (int) Math.min(input.length(), firstReadBytes);
    held = input.read(input.length() - length, length);
  }

  /** The last bytes of the file. */
  public ByteReader last(long count) {
    FormatException.check(
        count >= 0 && count <= Math.min(input.length(), Integer.MAX_VALUE - Long.BYTES),
        "its footer is longer than the file");
    if (count > held.length) {
      byte[] more = new byte[(int) count];
      input.read(input.length() - count, more, 0, more.length - held.length);
      System.arraycopy(held, 0, more, more.length - held.length, held.length);
      held = more;
    }
    return new ByteReader(held, held.length - (int) count, (int) count);
  }

  /** Verifies the footer, which is the file's last bytes, if checksums precede it. */
  public PartChecksums verifyFooter(long length) {
    if (length < 0 || length > input.length() - PartChecksums.TRAILER_BYTES) {
      return PartChecksums.NONE;
    }
    ByteReader trailer = last(length + PartChecksums.TRAILER_BYTES);
    long blockLength =
        PartChecksums.blockLength(trailer.part(PartChecksums.TRAILER_BYTES), (int) length);
    if (blockLength == 0) {
      return PartChecksums.NONE;
    }
    ByteReader all = last(length + blockLength);
    return PartChecksums.read(all.part(blockLength), all, "its footer");
  }
}
