package io.millrace.core.format.parquet;

import io.millrace.core.io.codec.ByteReader;
import io.millrace.core.runtime.DecodeLimit;
import io.millrace.core.value.vector.Vector;
import org.jspecify.annotations.Nullable;

/**
 * The memory that one column's pages are decompressed into, and that strings are lent from.
 *
 * <p>A vector's slices must all refer to one array. So for a column that lends, the array has two
 * halves, and a batch that runs over into the next page keeps both pages and copies nothing.
 */
final class PageBuffer {
  private final int parts;
  private byte[] data = new byte[0];
  private int partSize;
  private int current;
  // Each lent part has its bit set.
  private int lentParts;
  private @Nullable Vector borrower;

  PageBuffer(boolean lends) {
    parts = lends ? 2 : 1;
  }

  /** Notes that a vector has taken in slices of {@code source}, which may be the current page. */
  void lend(byte[] source, Vector vector) {
    if (source == data) {
      borrower = vector;
      lentParts |= 1 << current;
    }
  }

  /** Notes that nothing lent so far is in use any more. */
  void reclaim() {
    borrower = null;
    lentParts = 0;
  }

  /** Decompresses a page, which becomes the current one. */
  ByteReader load(StoredPage page) {
    int size = Math.addExact(page.size(), ByteReader.PADDING);
    if (size > partSize) {
      DecodeLimit.spend(() -> size);
      // Pages differ a little in size. A borrower keeps the old array.
      partSize = Math.addExact(size, size / 8);
      data = new byte[Math.multiplyExact(partSize, parts)];
      reclaim();
    } else if (borrower != null && isLent(current)) {
      current = (current + 1) % parts;
      if (isLent(current)) {
        borrower.detach();
        reclaim();
      }
    }
    return page.decompress(data, current * partSize);
  }

  private boolean isLent(int part) {
    return (lentParts & (1 << part)) != 0;
  }
}
