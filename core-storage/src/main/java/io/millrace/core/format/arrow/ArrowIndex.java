package io.millrace.core.format.arrow;

import static io.millrace.core.io.codec.FormatException.check;

import io.millrace.core.format.file.Checksums;
import io.millrace.core.format.log.LogFile;
import io.millrace.core.format.log.Trailer;
import io.millrace.core.io.codec.ByteReader;
import io.millrace.core.io.codec.ByteSink;
import io.millrace.core.options.LogOptions.Compression;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/**
 * Where the buffers of each record batch lie, and the statistics. Entries have one width and are
 * read in place, so a column that is not wanted costs nothing.
 *
 * <p>A batch is made of pieces: its message, and then its buffers in Arrow's order.
 */
final class ArrowIndex {
  static final Trailer TRAILER = new Trailer("MLRA", 1, ArrowMessages.END_BYTES);
  static final int MESSAGE = 0;
  static final int FIRST_BUFFER = 1;

  // A codec is stored as its position here.
  private static final List<Compression> CODECS =
      List.of(Compression.NONE, Compression.LZ4_FRAME, Compression.ZSTD);
  // The head of an entry, and each of its pieces.
  private static final int PAIR_BYTES = 2 * Integer.BYTES;

  private final LogFile file;
  private final int pieceCount;
  private final int entryBytes;
  private final byte[] bytes;
  private final int firstEntry;
  private final Map<Integer, ByteReader> statistics = new HashMap<>();

  ArrowIndex(LogFile file) {
    this.file = file;
    pieceCount = FIRST_BUFFER + ArrowTypes.bufferCount(file.columns());
    entryBytes = Math.multiplyExact(PAIR_BYTES, 1 + pieceCount);
    ByteReader in = file.details();
    bytes = in.data();
    firstEntry = in.take((long) entryBytes * file.batches().size());
    for (int left = in.readVarInt(); left > 0; left--) {
      statistics.put(in.readVarInt(), in.part(in.readVarInt()));
    }
    check(in.remaining() == 0, "its index does not fit its columns");
  }

  /** Appends the entry of a batch whose buffers end at {@code ends} in its body. */
  static void writeEntry(
      Compression codec, int limit, ByteSink message, ByteSink body, int[] ends, ByteSink out) {
    out.putInt(CODECS.indexOf(codec));
    out.putInt(limit);
    out.putInt(message.size());
    out.putInt(Checksums.of(message.array(), 0, message.size()));
    int start = 0;
    for (int end : ends) {
      out.putInt(Math.addExact(message.size(), end));
      out.putInt(Checksums.of(body.array(), start, end - start));
      start = ArrowMessages.align(end);
    }
  }

  void copyEntry(int batch, ByteSink out) {
    out.write(bytes, firstEntry + batch * entryBytes, entryBytes);
  }

  LogFile file() {
    return file;
  }

  int pieceCount() {
    return pieceCount;
  }

  Compression codec(int batch) {
    int code = word(batch, 0);
    check(code >= 0 && code < CODECS.size(), "a batch has an unknown codec");
    return CODECS.get(code);
  }

  /** No field of the batch has more values, and no buffer more plain bytes. */
  int limit(int batch) {
    return word(batch, 1);
  }

  /** Where a piece begins in its batch. */
  int start(int batch, int piece) {
    return piece == MESSAGE ? 0 : ArrowMessages.align(end(batch, piece - 1));
  }

  int length(int batch, int piece) {
    int start = start(batch, piece);
    int end = end(batch, piece);
    check(
        start >= 0 && start <= end && end <= file.length(batch), "a buffer lies outside its batch");
    return end - start;
  }

  /** Fails unless the piece that begins at {@code stored[at]} is intact. */
  void verify(int batch, int piece, byte[] stored, int at) {
    Checksums.verify(
        stored, at, length(batch, piece), word(batch, 3 + 2 * piece), "a record batch");
  }

  /** The statistics of a column, for one batch after another. */
  Optional<ByteReader> statistics(int column) {
    return Optional.ofNullable(statistics.get(column)).map(ByteReader::fork);
  }

  private int end(int batch, int piece) {
    return word(batch, 2 + 2 * piece);
  }

  private int word(int batch, int number) {
    return ByteReader.intAt(bytes, firstEntry + batch * entryBytes + number * Integer.BYTES);
  }
}
