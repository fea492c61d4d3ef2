package io.millrace.core.scan.merge;

import java.util.List;

/**
 * Finds the shared keys of one window without ordering it: the smaller segments go into a hash
 * table, and the largest probes that. The cost of a record does not grow with the number of runs.
 * The segments' {@link Segment#keys} must tell keys apart exactly.
 */
final class SegmentJoiner {
  /** The golden ratio, which spreads neighbouring keys over the table without collisions. */
  private static final long SPREAD = 0x9E3779B97F4A7C15L;

  private static final int MAX_TABLE_BITS = 22;

  private final SharedKeys sharedKeys;
  // The table names the first entry of each chain. Entries count from 1, and 0 ends a chain.
  private int[] table = new int[0];
  private int shift;
  private final Segment entries = new Segment();
  private int[] nextEntries = new int[0];
  private int[] hits = new int[0];

  SegmentJoiner(SharedKeys sharedKeys) {
    this.sharedKeys = sharedKeys;
  }

  /** Settles each key that is in several of the segments. */
  void join(List<Segment> smaller, int smallerSize, Segment largest) {
    makeRoom(smallerSize, largest.size());
    for (Segment segment : smaller) {
      insert(segment);
    }
    int hitCount = probe(largest);
    if (sharedKeys.alwaysLoses(largest, smaller)) {
      defeat(largest, hitCount);
    } else {
      settle(largest, hitCount);
    }
    emptyTable();
  }

  private void emptyTable() {
    for (int entry = 1, end = entries.to; entry < end; entry++) {
      table[slot(entries.keys[entry])] = 0;
    }
  }

  private int slot(long key) {
    return (int) ((key * SPREAD) >>> shift);
  }

  private void makeRoom(int entryCount, int probeCount) {
    long twiceTheRecords = 2L * (entryCount + probeCount);
    int bits = Math.min(MAX_TABLE_BITS, Long.SIZE - Long.numberOfLeadingZeros(twiceTheRecords - 1));
    shift = Long.SIZE - bits;
    if (table.length < 1 << bits) {
      table = new int[1 << bits];
    }

    entries.reset(entryCount + 1);
    entries.to = 1;
    if (nextEntries.length < entries.refs.length) {
      nextEntries = new int[entries.refs.length];
    }
    if (hits.length < probeCount) {
      hits = new int[2 * probeCount];
    }
  }

  private void insert(Segment segment) {
    for (int i = segment.from, end = segment.to; i < end; i++) {
      long key = segment.keys[i];
      int slot = slot(key);
      if (table[slot] == 0 || !settle(table[slot], key, segment.refs[i])) {
        int entry = entries.to++;
        entries.keys[entry] = key;
        entries.refs[entry] = segment.refs[i];
        nextEntries[entry] = table[slot];
        table[slot] = entry;
      }
    }
  }

  /** Lists the records whose slot is occupied, without a branch to mispredict. */
  private int probe(Segment segment) {
    long[] keys = segment.keys;
    int[] slots = table;
    int[] found = hits;
    int bits = shift;
    int count = 0;
    for (int i = segment.from, end = segment.to; i < end; i++) {
      found[count] = i;
      count += -slots[(int) ((keys[i] * SPREAD) >>> bits)] >>> 31;
    }
    return count;
  }

  private void settle(Segment segment, int hitCount) {
    for (int i = 0; i < hitCount; i++) {
      long key = segment.keys[hits[i]];
      settle(table[slot(key)], key, segment.refs[hits[i]]);
    }
  }

  /** The usual way to settle: upserts over an older run, with no ages to compare. */
  private void defeat(Segment segment, int hitCount) {
    byte[] fates = sharedKeys.fates(segment);
    for (int i = 0; i < hitCount; i++) {
      long key = segment.keys[hits[i]];
      if (find(table[slot(key)], key) != 0) {
        fates[hits[i]] = SharedKeys.TAKEN;
      }
    }
  }

  /** Settles a record with the entry of its key; false if the chain has none. */
  private boolean settle(int chain, long key, int ref) {
    int entry = find(chain, key);
    if (entry != 0) {
      entries.refs[entry] = sharedKeys.resolve(entries.refs[entry], ref);
    }
    return entry != 0;
  }

  private int find(int chain, long key) {
    int entry = chain;
    while (entry != 0 && entries.keys[entry] != key) {
      entry = nextEntries[entry];
    }
    return entry;
  }
}
