package io.millrace.core.format.arrow;

import static io.millrace.core.io.codec.FormatException.check;

import io.millrace.core.format.log.LogFile;
import io.millrace.core.format.log.ReadAhead;
import io.millrace.core.io.codec.ByteReader;
import io.millrace.core.io.fetch.Ranges;
import org.jspecify.annotations.Nullable;
import org.roaringbitmap.RoaringBitmap;

/** The wanted buffers of the record batch that a cursor is in, as they are stored. */
final class StoredBatch {
  private final ArrowIndex index;
  private final BufferCodec codec;
  private final int[] pieces;
  private final @Nullable ReadAhead whole;
  // By piece, where it begins in the bytes.
  private final int[] starts;
  private byte[] bytes = new byte[0];
  private int batch;

  /** Takes the wanted pieces in ascending order, and every row that will be read. */
  StoredBatch(ArrowIndex index, BufferCodec codec, int[] pieces, RoaringBitmap rows) {
    this.index = index;
    this.codec = codec;
    this.pieces = pieces;
    boolean wantsAll = pieces.length == index.pieceCount() - ArrowIndex.FIRST_BUFFER;
    whole = wantsAll ? new ReadAhead(index.file(), rows) : null;
    starts = new int[index.pieceCount()];
  }

  /** Moves to another batch, overwriting the bytes of the last. */
  void fetch(int number) {
    batch = number;
    if (whole == null) {
      fetchRanges();
      return;
    }
    ByteReader stored = whole.fetch(batch);
    bytes = stored.data();
    for (int piece : pieces) {
      starts[piece] = stored.position() + index.start(batch, piece);
    }
  }

  /** Announces what {@link #fetch} reads of a batch. */
  void announce(int number, Ranges ranges) {
    LogFile file = index.file();
    if (whole != null) {
      file.announce(number, ranges);
      return;
    }
    for (int piece : pieces) {
      long from = file.position(number) + index.start(number, piece);
      ranges.add(
          file.batches().firstRow(number),
          from,
          from + ArrowMessages.align(index.length(number, piece)));
    }
  }

  boolean isEmpty(int piece) {
    return index.length(batch, piece) == 0;
  }

  /** Checks a number of values or bytes that a buffer gave, before anything is sized by it. */
  int checked(long count) {
    check(count >= 0 && count <= index.limit(batch), "a batch holds an impossible length");
    return (int) count;
  }

  /** Verifies and decompresses a buffer, which must have this plain length. */
  void load(int piece, long length, PlainBuffer out) {
    index.verify(batch, piece, bytes, starts[piece]);
    ByteReader stored = new ByteReader(bytes, starts[piece], index.length(batch, piece));
    codec.decompress(index.codec(batch), stored, checked(length), out);
  }

  /** Makes one request for each run of buffers that have nothing but padding between them. */
  private void fetchRanges() {
    long total = 0;
    for (int piece : pieces) {
      total += ArrowMessages.align(index.length(batch, piece));
    }
    check(total >= 0 && total <= index.file().length(batch), "the buffers of a batch overlap");
    if (bytes.length < total) {
      bytes = new byte[(int) Math.min(index.file().length(batch), total + total / 8)];
    }
    int filled = 0;
    for (int i = 0; i < pieces.length; ) {
      int from = index.start(batch, pieces[i]);
      int to = from;
      for (; i < pieces.length && index.start(batch, pieces[i]) == to; i++) {
        starts[pieces[i]] = filled + to - from;
        to += ArrowMessages.align(index.length(batch, pieces[i]));
      }
      if (to > from) {
        index.file().input().read(index.file().position(batch) + from, bytes, filled, to - from);
        filled += to - from;
      }
    }
  }
}
