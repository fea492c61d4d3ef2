package io.millrace.core.format.orc;

import io.millrace.core.format.file.FileOutput;
import io.millrace.core.format.file.PartChecksums;
import java.io.IOException;
import java.io.OutputStream;
import java.util.zip.CRC32C;
import org.apache.orc.OrcFile;

/**
 * Adds {@link PartChecksums} to a file as the library writes it, since ORC has none of its own. The
 * stripes of a compressed file are nothing but blocks, as {@link BlockStream} reads them, and each
 * is a part. The directory is all that follows the stripes.
 */
final class ChecksummingStream extends FileOutput {
  private final boolean hasBlocks;
  private final PartChecksums.Builder checksums = new PartChecksums.Builder();
  private final CRC32C crc = new CRC32C();

  private boolean isInTail;
  private long position;
  private long blockStart = OrcFile.MAGIC.length();
  private int header;

  ChecksummingStream(OutputStream out, boolean hasBlocks) {
    super(out);
    this.hasBlocks = hasBlocks;
  }

  @Override
  public void write(byte[] bytes, int from, int length) throws IOException {
    super.write(bytes, from, length);
    for (int done = 0; hasBlocks && !isInTail && done < length; ) {
      done += takeIn(bytes, from + done, length - done);
    }
  }

  /** Holds back what follows, which must be all that comes after the stripes. */
  void beginTail() {
    if (hasBlocks && position != blockStart) {
      throw new IllegalStateException("The stripes end within a block");
    }
    isInTail = true;
    holdBack();
  }

  /** Writes the checksums, and then the tail. */
  void finish() throws IOException {
    release(checksums, 0);
  }

  /** Follows the blocks through some of these bytes, and gives their number. */
  private int takeIn(byte[] bytes, int from, int length) {
    if (position < blockStart) {
      position++;
      return 1;
    }
    int offset = (int) (position - blockStart);
    int count = 1;
    if (offset < BlockStream.HEADER_BYTES) {
      header |= (bytes[from] & 0xFF) << (Byte.SIZE * offset);
    } else {
      count = Math.min(length, blockLength() - offset);
    }
    crc.update(bytes, from, count);
    position += count;
    if (offset + count == blockLength()) {
      checksums.add(blockStart, (int) crc.getValue());
      crc.reset();
      blockStart = position;
      header = 0;
    }
    return count;
  }

  private int blockLength() {
    return BlockStream.HEADER_BYTES + (header >>> 1);
  }
}
