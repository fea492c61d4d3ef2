package io.millrace.core.write.bucket;

import io.millrace.core.metadata.IndexEntry;
import io.millrace.core.metadata.ManifestEntry;
import io.millrace.core.runtime.TaskRunner;
import io.millrace.core.scan.plan.Sections;
import io.millrace.core.store.TableStore;
import java.io.Serializable;
import java.util.List;
import java.util.Map;
import java.util.Set;

/**
 * A task that tells whether placed files can stay in their buckets now that others have changed
 * some indexes, and if so adds their hashes to those indexes again.
 *
 * @param files all those of some buckets
 * @param indexes the partition's present files, by bucket
 * @param changed the buckets whose indexes are not those that the files were placed by
 */
record Recheck(
    TableStore target,
    List<ManifestEntry> files,
    Map<Integer, IndexEntry> indexes,
    Set<Integer> changed)
    implements TaskRunner.Task<Recheck.Result> {

  @Override
  public Result call() {
    KeyHashes hashes = new KeyHashes(TaskLimits.rowCount(files));
    KeyHasher hasher = new KeyHasher(target);
    for (ManifestEntry file : files) {
      hasher.collect(
          Sections.eachAlone(target, List.of(file)), HashRange.ALL, file.bucket().number(), hashes);
    }
    HashFiles hashFiles = new HashFiles(target);
    List<IndexEntry> news =
        indexes.values().stream().filter(index -> changed.contains(index.bucket())).toList();
    if (!hashFiles.lookUp(hashes, news)) {
      return new Result(false, List.of());
    }
    Map<Integer, int[]> gains = hashes.unindexedByBucket();
    gains.keySet().retainAll(changed);
    return new Result(true, hashFiles.extend(files.get(0).bucket().partition(), indexes, gains));
  }

  /** Whether no key has got another bucket meanwhile, and the indexes that were written. */
  record Result(boolean holds, List<IndexEntry> indexes) implements Serializable {}
}
