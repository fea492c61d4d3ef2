package io.millrace.core.format.file;

import io.millrace.core.io.codec.ByteReader;
import io.millrace.core.value.vector.BytesVector;
import io.millrace.core.value.vector.FlatVector;
import io.millrace.core.value.vector.LongVector;

/** The distinct values of a column, numbered in order of arrival. */
public final class DictionaryBuilder {
  private static final long SPREAD = 0x9E3779B97F4A7C15L;
  private static final int INITIAL_BUCKETS = 64;
  // Up to this size the table is kept sparser, as a collision costs more than the space.
  private static final int SPARSE_BUCKETS = 1 << 14;

  private final int entryBytes;
  private final FlatVector entries;
  private long plainBytes;

  // Open addressing. A key is the number itself, or the fingerprint of some bytes.
  private long[] keys = new long[INITIAL_BUCKETS];
  private int[] idsPlusOne = new int[INITIAL_BUCKETS];

  // For each entry, the last call of distinct() that met it.
  private int[] lastVisits = new int[0];
  private int visit;

  /** Takes an empty vector, and what an entry counts in {@link #plainBytes} beside any bytes. */
  public DictionaryBuilder(FlatVector entries, int entryBytes) {
    this.entries = entries;
    this.entryBytes = entryBytes;
  }

  public long retainedBytes() {
    return entries.retainedBytes() + (long) (Long.BYTES + Integer.BYTES) * keys.length;
  }

  public FlatVector entries() {
    return entries;
  }

  public long plainBytes() {
    return plainBytes;
  }

  /**
   * Fills {@code ids[from..to)} with the ids of those values, adding the new ones.
   *
   * @return false if the dictionary outgrew {@code maxBytes} before the end
   */
  public boolean lookUp(FlatVector values, int from, int to, int[] ids, long maxBytes) {
    for (int row = from; ; row++) {
      row =
          values instanceof BytesVector bytes
              ? findBytes(bytes, row, to, ids)
              : findNumbers(values.slots(), row, to, ids);
      if (row == to) {
        return true;
      }
      ids[row] = add(values, row);
      if (plainBytes > maxBytes) {
        return false;
      }
    }
  }

  /** Each of the byte strings that {@code ids[0..count)} stand for, once. Borrows the entries. */
  public BytesVector distinct(int[] ids, int count) {
    if (lastVisits.length < entries.size()) {
      lastVisits = new int[2 * entries.size()];
    }
    visit++;
    BytesVector distinct = new BytesVector();
    distinct.reserve(Math.min(count, entries.size()));
    int found = 0;
    for (int i = 0; i < count; i++) {
      if (lastVisits[ids[i]] != visit) {
        lastVisits[ids[i]] = visit;
        distinct.slots()[found++] = entries.slots()[ids[i]];
      }
    }
    distinct.advance(found, ((BytesVector) entries).data());
    return distinct;
  }

  /** Looks values up until one is missing, and gives its row. */
  private int findNumbers(long[] values, int from, int to, int[] ids) {
    int mask = keys.length - 1;
    for (int row = from; row < to; row++) {
      long key = values[row];
      int bucket = home(key, mask);
      while (keys[bucket] != key && idsPlusOne[bucket] != 0) {
        bucket = (bucket + 1) & mask;
      }
      if (idsPlusOne[bucket] == 0) {
        return row;
      }
      ids[row] = idsPlusOne[bucket] - 1;
    }
    return to;
  }

  private int findBytes(BytesVector values, int from, int to, int[] ids) {
    int mask = keys.length - 1;
    for (int row = from; row < to; row++) {
      long key = fingerprint(values, row);
      for (int bucket = home(key, mask); ; bucket = (bucket + 1) & mask) {
        int id = idsPlusOne[bucket] - 1;
        if (id < 0) {
          return row;
        } else if (keys[bucket] == key && (key >= 0 || values.compare(row, entries, id) == 0)) {
          ids[row] = id;
          break;
        }
      }
    }
    return to;
  }

  private int add(FlatVector values, int row) {
    int id = entries.size();
    if (values instanceof BytesVector bytes) {
      ((BytesVector) entries).append(bytes.data(), bytes.start(row), bytes.length(row));
      insert(fingerprint(bytes, row), id + 1);
    } else {
      ((LongVector) entries).append(values.slots()[row]);
      insert(values.slots()[row], id + 1);
    }
    plainBytes += entryBytes + (values instanceof BytesVector bytes ? bytes.length(row) : 0);
    if (id >= keys.length / (keys.length < SPARSE_BUCKETS ? 8 : 2)) {
      grow();
    }
    return id;
  }

  private void insert(long key, int idPlusOne) {
    int mask = keys.length - 1;
    int bucket = home(key, mask);
    while (idsPlusOne[bucket] != 0) {
      bucket = (bucket + 1) & mask;
    }
    keys[bucket] = key;
    idsPlusOne[bucket] = idPlusOne;
  }

  private void grow() {
    long[] oldKeys = keys;
    int[] oldIds = idsPlusOne;
    int buckets = oldKeys.length * (oldKeys.length < SPARSE_BUCKETS ? 4 : 2);
    keys = new long[buckets];
    idsPlusOne = new int[buckets];
    for (int i = 0; i < oldKeys.length; i++) {
      if (oldIds[i] != 0) {
        insert(oldKeys[i], oldIds[i]);
      }
    }
  }

  private static int home(long key, int mask) {
    return (int) ((key * SPREAD) >>> Long.numberOfLeadingZeros(mask));
  }

  /** Up to seven bytes and their length, exactly; or else a hash, which is negative. */
  private static long fingerprint(BytesVector values, int row) {
    byte[] data = values.data();
    int start = values.start(row);
    int length = values.length(row);
    if (length < Long.BYTES) {
      return shortWord(data, start, length) | (long) length << 56;
    }
    long hash = length;
    int lastWord = start + length - Long.BYTES;
    for (int at = start; at < lastWord; at += Long.BYTES) {
      hash = mix(hash, ByteReader.longAt(data, at));
    }
    return mix(hash, ByteReader.longAt(data, lastWord)) | Long.MIN_VALUE;
  }

  private static long shortWord(byte[] data, int start, int length) {
    if (start <= data.length - Long.BYTES) {
      return ByteReader.longAt(data, start) & ((1L << (8 * length)) - 1);
    }
    long word = 0;
    for (int i = 0; i < length; i++) {
      word |= (data[start + i] & 0xFFL) << (8 * i);
    }
    return word;
  }

  private static long mix(long hash, long word) {
    long product = (hash ^ word) * SPREAD;
    return product ^ product >>> 32;
  }
}
