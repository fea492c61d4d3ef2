package io.millrace.core.format.parquet.write;

import io.millrace.core.io.codec.ByteSink;
import io.millrace.core.io.codec.Compressor;
import java.io.IOException;
import org.apache.parquet.bytes.BytesInput;

/** Working memory that the columns of a file share, since only one is encoded at a time. */
final class Scratch {
  private final ByteSink page = new ByteSink();
  private final ByteSink trial = new ByteSink();
  private final ByteSink compressed = new ByteSink();
  private final Compressor compressor = new Compressor();
  private final WriterSettings settings;
  private int[] ints = new int[0];

  Scratch(WriterSettings settings) {
    this.settings = settings;
  }

  /** Compresses a page into an array of its own. */
  BytesInput compress(ByteSink plain) throws IOException {
    compressed.truncate(0);
    compressor.compress(settings.codec(), settings.zstdLevel(), plain.reader(), compressed);
    return BytesInput.from(compressed.reader().toArray());
  }

  /** The emptied buffer for the page being encoded. */
  ByteSink emptyPage() {
    page.truncate(0);
    return page;
  }

  /** The emptied buffer for trying an encoding out. */
  ByteSink emptyTrial() {
    trial.truncate(0);
    return trial;
  }

  /** At least {@code count} numbers, of any content. */
  int[] ints(int count) {
    if (ints.length < count) {
      ints = new int[Math.max(count, 2 * ints.length)];
    }
    return ints;
  }

  void close() {
    compressor.close();
  }
}
