package io.millrace.core.write.bucket;

import io.millrace.core.metadata.BinaryRow;
import io.millrace.core.metadata.IndexEntry;
import io.millrace.core.metadata.ManifestEntry;
import io.millrace.core.runtime.TaskRunner;
import io.millrace.core.scan.plan.Sections;
import io.millrace.core.store.TableStore;
import io.millrace.core.write.NewFiles;
import java.io.Serializable;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Stream;

/**
 * A task that finds or chooses the buckets of some hashes of a partition's staged keys, and writes
 * the indexes that gain any.
 *
 * @param indexes the partition's present files, by bucket
 * @param range whole lanes of the {@link Allocator}
 * @param passes the parts of the range that are taken in turn, so that each fits in memory
 * @param routings of a partition so small that this task has all its hashes, and moves its records
 *     too; otherwise none
 */
record Assignment(
    TableStore target,
    BinaryRow partition,
    List<ManifestEntry> staged,
    Map<Integer, IndexEntry> indexes,
    int lanes,
    HashRange range,
    int passes,
    List<Routing> routings)
    implements TaskRunner.Task<Assignment.Result> {

  @Override
  public Result call() {
    HashFiles files = new HashFiles(target);
    Allocator allocator = new Allocator(target.schema().options(), lanes, indexes.values());
    Map<Integer, IndexEntry> current = new HashMap<>(indexes);
    Map<Integer, IndexEntry> written = new TreeMap<>();
    List<NewFiles> routed = new ArrayList<>();
    boolean staysPut = true;
    try {
      for (int pass = 0; pass < passes; pass++) {
        HashRange part = range.parts(pass, pass + 1, passes);
        KeyHashes hashes = new KeyHashes(part.shareOf(TaskLimits.rowCount(staged)));
        new KeyHasher(target)
            .collect(Sections.eachAlone(target, staged), part, KeyHashes.NONE, hashes);
        files.lookUp(hashes, indexes.values());
        hashes.assign(allocator::next);
        for (IndexEntry index : files.extend(partition, current, hashes.unindexedByBucket())) {
          current.put(index.bucket(), index);
          files.discard(Stream.ofNullable(written.put(index.bucket(), index)).toList());
        }
        staysPut &= hashes.areAllIn(0);
        if (!staysPut) {
          routings.forEach(routing -> routed.add(routing.route(hashes)));
        }
      }
      return new Result(List.copyOf(written.values()), staysPut, NewFiles.concat(routed));
    } catch (RuntimeException e) {
      files.discard(written.values());
      target.discard(NewFiles.concat(routed).all());
      throw e;
    }
  }

  /**
   * What the task wrote.
   *
   * @param staysPut whether all its hashes belong in bucket 0, where they are staged
   */
  record Result(List<IndexEntry> indexes, boolean staysPut, NewFiles routed)
      implements Serializable {}
}
