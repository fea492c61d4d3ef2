package io.millrace.core.write.bucket;

import io.millrace.core.format.hash.HashIndexes;
import io.millrace.core.format.hash.Hashes;
import io.millrace.core.io.StorageException;
import io.millrace.core.metadata.IndexEntry;
import io.millrace.core.runtime.TaskRunner;
import io.millrace.core.store.TableStore;
import java.io.Serializable;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

/**
 * A task that brings a write's indexes of one partition up to date with what other commits have
 * added. It reads the indexes that those changed, and no data.
 *
 * @param before the indexes, by bucket, that the write's own were made from
 * @param now those that the table has
 */
record Reconciliation(
    TableStore target,
    Map<Integer, IndexEntry> before,
    Map<Integer, IndexEntry> now,
    Map<Integer, IndexEntry> own)
    implements TaskRunner.Task<Reconciliation.Result> {
  private static final Result FAILED = new Result(false, List.of(), Set.of());

  @Override
  public Result call() {
    HashIndexes files = target.hashIndexes();
    Map<Integer, int[]> news = new HashMap<>();
    for (IndexEntry index : changed()) {
      Optional<int[]> gained = gained(index);
      if (gained.isEmpty()) {
        return FAILED;
      }
      news.put(index.bucket(), gained.get());
    }
    int[] joined = news.values().stream().flatMapToInt(Arrays::stream).toArray();
    int[] allNews = Hashes.of(joined, joined.length);
    List<IndexEntry> next = new ArrayList<>();
    Set<Integer> strays = new HashSet<>();
    try {
      for (IndexEntry index : own.values()) {

        int[] shared = files.among(allNews, index);
        int[] added = Hashes.without(news.getOrDefault(index.bucket(), new int[0]), shared);
        int[] lost = Hashes.without(shared, files.among(shared, now.get(index.bucket())));
        if (lost.length > 0) {
          strays.add(index.bucket());
        }
        if (added.length == 0 && lost.length == 0) {
          next.add(index);
        } else if (index.count() + added.length > lost.length) {
          next.add(files.write(index.partition(), index.bucket(), index, added, lost));
        }
      }
      return new Result(true, next, strays);
    } catch (RuntimeException e) {
      next.removeAll(own.values());
      next.forEach(index -> target.discard(target.paths().indexFile(index)));
      throw e;
    }
  }

  List<IndexEntry> changed() {
    return now.values().stream()
        .filter(index -> !index.equals(before.get(index.bucket())))
        .toList();
  }

  /** Whether it can succeed, and no more than so many hashes have been added. */
  boolean isWithin(long hashes) {
    long growth = 0;
    for (IndexEntry index : changed()) {
      IndexEntry old = before.get(index.bucket());
      growth += Math.abs(index.count() - (old == null ? 0 : old.count()));
    }
    return growth <= hashes && now.keySet().containsAll(before.keySet());
  }

  private Optional<int[]> gained(IndexEntry index) {
    try {
      return target.hashIndexes().gained(before.get(index.bucket()), index);
    } catch (StorageException e) {
      if (e.isMissing()) {
        // The older file has expired.
        return Optional.empty();
      }
      throw e;
    }
  }

  /**
   * What the task found.
   *
   * @param holds false if it cannot tell that the indexes have only grown
   * @param indexes all that the write has now
   * @param strays the buckets that had a hash which another commit has given to another bucket
   */
  record Result(boolean holds, List<IndexEntry> indexes, Set<Integer> strays)
      implements Serializable {}
}
