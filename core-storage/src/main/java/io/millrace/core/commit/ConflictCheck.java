package io.millrace.core.commit;

import io.millrace.core.metadata.BinaryRow;
import io.millrace.core.metadata.Bucket;
import io.millrace.core.metadata.DataFile;
import io.millrace.core.metadata.ManifestEntry;
import io.millrace.core.store.CommitConflictException;
import io.millrace.core.value.table.TableSchema;
import java.util.Collection;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** Checks a change against the live files of the partitions that it touches. */
record ConflictCheck(String table, TableSchema schema) {
  /** Gives the files that are live after the change. */
  Collection<ManifestEntry> check(List<ManifestEntry> live, List<ManifestEntry> change) {
    Collection<ManifestEntry> after = apply(live, change);
    checkBucketCounts(after);
    if (schema.hasPrimaryKey()) {
      checkLevels(after);
    }
    return after;
  }

  private Collection<ManifestEntry> apply(List<ManifestEntry> live, List<ManifestEntry> change) {
    Map<ManifestEntry.Identity, ManifestEntry> files = new LinkedHashMap<>();
    live.forEach(entry -> files.put(entry.identity(), entry));
    for (ManifestEntry entry : change) {
      if (entry.kind() == ManifestEntry.Kind.DELETE) {
        if (files.remove(entry.identity()) == null) {
          throw conflict("another commit has removed", entry);
        }
      } else if (files.put(entry.identity(), entry) != null) {
        throw conflict("another commit has added", entry);
      }
    }
    return files.values();
  }

  private void checkBucketCounts(Collection<ManifestEntry> files) {
    Map<BinaryRow, Integer> counts = new HashMap<>();
    for (ManifestEntry entry : files) {
      Bucket bucket = entry.bucket();
      Integer earlier =
          bucket.total() > 0 ? counts.putIfAbsent(bucket.partition(), bucket.total()) : null;
      if (earlier != null && earlier != bucket.total()) {
        throw new CommitConflictException(
            table,
            "%s has %d buckets, but the new files were written for %d"
                .formatted(describe(bucket.partition()), earlier, bucket.total()),
            "Run the statement again: it will use that count.");
      }
    }
  }

  /** Above level 0, the files of a level must form one sorted run. */
  private void checkLevels(Collection<ManifestEntry> files) {
    Comparator<BinaryRow> keyOrder = BinaryRow.comparator(schema.keyFields());
    List<ManifestEntry> byFirstKey =
        files.stream()
            .filter(entry -> entry.file().level() > 0)
            .sorted(Comparator.comparing(entry -> entry.file().keys().min(), keyOrder))
            .toList();
    Map<Level, BinaryRow> lastKeys = new HashMap<>();
    for (ManifestEntry entry : byFirstKey) {
      DataFile file = entry.file();
      BinaryRow lastKey = lastKeys.put(new Level(entry.bucket(), file.level()), file.keys().max());
      if (lastKey != null && keyOrder.compare(lastKey, file.keys().min()) >= 0) {
        throw conflict("two compactions overlap in level " + file.level() + " at", entry);
      }
    }
  }

  private CommitConflictException conflict(String event, ManifestEntry entry) {
    Bucket bucket = entry.bucket();
    return new CommitConflictException(
        table,
        "%s file %s in bucket %d of %s"
            .formatted(event, entry.file().name(), bucket.number(), describe(bucket.partition())));
  }

  private String describe(BinaryRow partition) {
    return schema.partitionKeys().isEmpty()
        ? "the table"
        : "partition " + partition.toText(schema.partitionFields());
  }

  private record Level(Bucket bucket, int number) {}
}
