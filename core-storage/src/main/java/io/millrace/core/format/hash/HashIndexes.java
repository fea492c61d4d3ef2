package io.millrace.core.format.hash;

import io.millrace.core.io.Storage;
import io.millrace.core.metadata.BinaryRow;
import io.millrace.core.metadata.IndexEntry;
import io.millrace.core.metadata.TablePaths;
import io.millrace.core.value.Location;
import java.util.Arrays;
import java.util.Collection;
import java.util.HashMap;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Searches and writes a table's hash indexes, which are big-endian ints and nothing else. Those
 * that Millrace writes are sorted, so a search reads only the blocks that it needs. All arrays of
 * hashes are {@link Hashes sets}.
 */
public record HashIndexes(Storage storage, TablePaths paths) {
  /** The bucket of a hash that no index has. */
  public static final int NONE = -1;

  /** Whether the file is longer than a block, and yet any search must read all of it. */
  public static boolean needsSorting(IndexEntry index) {
    return index.count() >= Blocks.HASHES && IndexNames.bounds(index).isEmpty();
  }

  /** The part of all hashes, from 0 to 1, outside which the file is known to have none. */
  public static double spread(IndexEntry index) {
    IndexNames.Bounds all = IndexNames.Bounds.ALL;
    return (double) IndexNames.bounds(index).orElse(all).width() / all.width();
  }

  /** Reads a whole file from the store, and gives a checksum. Fails if it is damaged. */
  public static int verify(Storage storage, Location file, IndexEntry index) {
    try (IndexReader reader = new IndexReader(storage, file, index)) {
      return reader.verify();
    }
  }

  /** The hash indexes among some index files, by partition and bucket. */
  public static Map<BinaryRow, Map<Integer, IndexEntry>> byPartition(List<IndexEntry> stored) {
    Map<BinaryRow, Map<Integer, IndexEntry>> indexes = new HashMap<>();
    for (IndexEntry index : stored) {
      if (index.type().equals(IndexEntry.HASH)) {
        indexes.computeIfAbsent(index.partition(), p -> new TreeMap<>()).put(index.bucket(), index);
      }
    }
    return indexes;
  }

  /** For each hash, the bucket of the first index that has it, or {@link #NONE}. */
  public int[] locate(int[] hashes, Collection<IndexEntry> indexes) {
    int[] buckets = new int[hashes.length];
    Arrays.fill(buckets, NONE);
    int left = hashes.length;
    for (Iterator<IndexEntry> each = indexes.iterator(); left > 0 && each.hasNext(); ) {
      try (IndexReader reader = open(each.next())) {
        left -= reader.locate(hashes, buckets);
      }
    }
    return buckets;
  }

  /** Those of the hashes that an index has. */
  public int[] among(int[] hashes, @Nullable IndexEntry index) {
    int[] buckets = locate(hashes, Stream.ofNullable(index).toList());
    return Hashes.select(hashes, i -> buckets[i] != NONE);
  }

  /** The hashes that a bucket has gained between two of its files; empty if it has lost any. */
  public Optional<int[]> gained(@Nullable IndexEntry before, IndexEntry after) {
    IntStream.Builder gains = IntStream.builder();
    try (IndexReader older = before == null ? null : open(before);
        IndexReader newer = open(after)) {
      int olderBlocks = older == null ? 0 : older.blockCount();
      int next = 0;
      int[] old = new int[0];
      int at = 0;
      for (int number = 0; number < newer.blockCount(); number++) {
        for (int hash : newer.block(number)) {
          if (older != null && at == old.length && next < olderBlocks) {
            old = older.block(next++);
            at = 0;
          }
          if (at == old.length || hash < old[at]) {
            gains.add(hash);
          } else if (hash != old[at++]) {
            return Optional.empty();
          }
        }
      }
      return at == old.length && next == olderBlocks
          ? Optional.of(gains.build().toArray())
          : Optional.empty();
    }
  }

  /**
   * Writes a bucket's next file. A failure leaves none behind.
   *
   * @param added hashes that {@code old} lacks
   * @param removed hashes that it has
   */
  public IndexEntry write(
      BinaryRow partition, int bucket, @Nullable IndexEntry old, int[] added, int[] removed) {
    try (IndexReader reader = old == null || old.count() == 0 ? null : open(old);
        IndexWriter writer =
            new IndexWriter(
                storage,
                paths,
                partition,
                bucket,
                (reader == null ? IndexNames.Bounds.NONE : reader.bounds()).with(added))) {
      int nextAdded = 0;
      int nextRemoved = 0;
      for (int number = 0; reader != null && number < reader.blockCount(); number++) {
        for (int hash : reader.takeBlock(number)) {
          while (nextAdded < added.length && added[nextAdded] < hash) {
            writer.add(added[nextAdded++]);
          }
          if (nextRemoved < removed.length && removed[nextRemoved] == hash) {
            nextRemoved++;
          } else {
            writer.add(hash);
          }
        }
      }
      while (nextAdded < added.length) {
        writer.add(added[nextAdded++]);
      }
      return writer.finish();
    }
  }

  private IndexReader open(IndexEntry index) {
    return new IndexReader(storage, paths.indexFile(index), index);
  }
}
