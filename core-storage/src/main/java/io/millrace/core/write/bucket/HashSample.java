package io.millrace.core.write.bucket;

import io.millrace.core.format.hash.Hashes;
import java.util.Arrays;

/** Gathers one of several equal parts of some hashes. Their lowest bits tell the parts apart. */
final class HashSample {
  private final int part;
  private final boolean mayNarrow;
  private int mask;
  private int[] hashes;
  private int size;

  private HashSample(int part, int parts, long capacity, boolean mayNarrow) {
    this.part = part;
    this.mayNarrow = mayNarrow;
    mask = parts - 1;
    hashes = new int[(int) Math.max(2, capacity)];
  }

  /** The first of as few parts as it takes to hold no more than {@code capacity} hashes. */
  static HashSample first(long capacity) {
    return new HashSample(0, 1, capacity, true);
  }

  /** All of one part, however large. The number of parts is a power of two. */
  static HashSample of(int part, int parts, long expectedSize) {
    return new HashSample(part, parts, Math.min(expectedSize, TaskLimits.HASHES_PER_PASS), false);
  }

  int parts() {
    return mask + 1;
  }

  void addAll(int[] more) {
    for (int hash : more) {
      while (size == hashes.length && (hash & mask) == part) {
        makeRoom();
      }
      if ((hash & mask) == part) {
        hashes[size++] = hash;
      }
    }
  }

  int[] toSet() {
    return Hashes.of(hashes, size);
  }

  private void makeRoom() {
    size = Hashes.sort(hashes, size);
    if (size <= hashes.length - hashes.length / 4 - 1) {
      return;
    } else if (!mayNarrow) {
      hashes = Arrays.copyOf(hashes, 2 * hashes.length);
      return;
    }
    mask = mask << 1 | 1;
    int kept = 0;
    for (int i = 0; i < size; i++) {
      if ((hashes[i] & mask) == part) {
        hashes[kept++] = hashes[i];
      }
    }
    size = kept;
  }
}
