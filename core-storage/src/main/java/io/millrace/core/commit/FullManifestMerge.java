package io.millrace.core.commit;

import io.millrace.core.metadata.Bucket;
import io.millrace.core.metadata.ManifestEntry;
import io.millrace.core.metadata.ManifestFile;
import io.millrace.core.metadata.ManifestStore;
import io.millrace.core.options.ManifestOptions;
import io.millrace.core.scan.plan.LiveFiles;
import io.millrace.core.value.table.TableSchema;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;

/**
 * Rewrites the small manifests of a list and all that a removal concerns, so that no removal is
 * left. It holds the removals' identities, and the entries of about two manifests.
 */
final class FullManifestMerge {
  /** The manifests after this many removals wait for a later commit. */
  private static final int MAX_REMOVALS = 250_000;

  /** Entries are written once they would fill this many manifests, by an estimate. */
  private static final double FLUSH_FACTOR = 1.25;

  private final ManifestStore store;
  private final TableSchema schema;
  private final ManifestMerger.Output output;
  private final long targetBytes;

  // For each removal, whether its addition has been met and dropped.
  private final Map<ManifestEntry.Identity, Boolean> removals = new HashMap<>();
  private final List<ManifestFile> merged = new ArrayList<>();
  private final List<ManifestEntry> pending = new ArrayList<>();
  private double pendingBytes;

  FullManifestMerge(ManifestStore store, TableSchema schema, ManifestMerger.Output output) {
    this.store = store;
    this.schema = schema;
    this.output = output;
    targetBytes = schema.options().get(ManifestOptions.TARGET_FILE_SIZE);
  }

  boolean isDue(List<ManifestFile> manifests) {
    List<ManifestFile> untidy = manifests.stream().filter(this::isUntidy).toList();
    return manifests.size() > 1
        && (untidy.size() > 1 || untidy.stream().anyMatch(each -> each.deletedCount() > 0))
        && untidy.stream().mapToLong(ManifestFile::length).sum()
            >= schema.options().get(ManifestOptions.FULL_MERGE_SIZE);
  }

  List<ManifestFile> merge(List<ManifestFile> manifests) {
    int end = 0;
    for (long count = 0; end < manifests.size() && count < MAX_REMOVALS; end++) {
      count += manifests.get(end).deletedCount();
    }
    List<ManifestFile> head = manifests.subList(0, end);
    Set<Bucket> buckets = new HashSet<>();
    store.read(
        head.stream().filter(manifest -> manifest.deletedCount() > 0).toList(),
        (kind, bucket) -> kind == ManifestEntry.Kind.DELETE,
        entry -> {
          removals.put(entry.identity(), false);
          buckets.add(entry.bucket());
        });
    Set<ManifestFile> suspects =
        buckets.isEmpty() ? Set.of() : Set.copyOf(LiveFiles.manifestsOf(schema, head, buckets));
    for (ManifestFile manifest : head) {
      if (isUntidy(manifest) || suspects.contains(manifest)) {
        sift(manifest);
      } else {
        merged.add(manifest);
      }
    }
    merged.addAll(output.write(pending));
    merged.addAll(manifests.subList(end, manifests.size()));
    return merged;
  }

  private boolean isUntidy(ManifestFile manifest) {
    return manifest.deletedCount() > 0 || manifest.length() < targetBytes;
  }

  private void sift(ManifestFile manifest) {
    List<ManifestEntry> kept = new ArrayList<>();
    store.read(
        manifest,
        entry -> {
          if (!cancels(entry)) {
            kept.add(entry);
          }
        });
    if (!isUntidy(manifest) && kept.size() == manifest.entryCount()) {
      merged.add(manifest);
      return;
    }
    for (ManifestEntry entry : kept) {
      pending.add(entry);
      pendingBytes += (double) manifest.length() / manifest.entryCount();
      if (pendingBytes >= FLUSH_FACTOR * targetBytes) {
        flush();
      }
    }
  }

  private boolean cancels(ManifestEntry entry) {
    return entry.kind() == ManifestEntry.Kind.ADD
        ? removals.replace(entry.identity(), true) != null
        : Objects.equals(removals.remove(entry.identity()), true);
  }

  /** Keeps only full manifests: a small one in the middle of the list would be merged again. */
  private void flush() {
    List<ManifestFile> written = output.write(pending);
    ManifestFile last = written.get(written.size() - 1);
    boolean isFull = last.length() >= targetBytes;
    merged.addAll(isFull ? written : written.subList(0, written.size() - 1));
    pending.subList(0, pending.size() - (isFull ? 0 : Math.toIntExact(last.entryCount()))).clear();
    pendingBytes = isFull ? 0 : last.length();
    if (!isFull) {
      output.discard(last);
    }
  }
}
