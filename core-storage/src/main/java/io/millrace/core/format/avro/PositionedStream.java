package io.millrace.core.format.avro;

import io.millrace.core.io.InputFile;
import java.io.InputStream;
import org.apache.avro.file.SeekableInput;

/** An open file as Avro's readers want it. Closing it leaves the file open. */
final class PositionedStream extends InputStream implements SeekableInput {
  private final InputFile input;
  private long position;

  PositionedStream(InputFile input) {
    this.input = input;
  }

  @Override
  public void seek(long target) {
    position = target;
  }

  @Override
  public long tell() {
    return position;
  }

  @Override
  public long length() {
    return input.length();
  }

  @Override
  public int available() {
    return (int) Math.min(input.length() - position, Integer.MAX_VALUE);
  }

  @Override
  public int read() {
    return available() > 0 ? input.read(position++, 1)[0] & 0xFF : -1;
  }

  @Override
  public int read(byte[] out, int from, int wanted) {
    int count = Math.min(wanted, available());
    if (count <= 0) {
      return wanted == 0 ? 0 : -1;
    }
    input.read(position, out, from, count);
    position += count;
    return count;
  }
}
