package io.millrace.core.commit;

import io.millrace.core.metadata.ManifestEntry;
import io.millrace.core.metadata.ManifestFile;
import io.millrace.core.metadata.ManifestStore;
import io.millrace.core.options.ManifestOptions;
import io.millrace.core.options.Options;
import io.millrace.core.value.table.TableSchema;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** Rewrites neighbouring small manifests as large ones, so that a snapshot's list stays short. */
record ManifestMerger(ManifestStore store, TableSchema schema, Output output) {
  List<ManifestFile> merge(List<ManifestFile> manifests) {
    FullManifestMerge full = new FullManifestMerge(store, schema, output);
    if (full.isDue(manifests)) {
      return full.merge(manifests);
    }
    Options options = schema.options();
    long targetBytes = options.get(ManifestOptions.TARGET_FILE_SIZE);
    List<ManifestFile> merged = new ArrayList<>();
    List<ManifestFile> group = new ArrayList<>();
    long groupBytes = 0;
    for (ManifestFile manifest : manifests) {
      group.add(manifest);
      groupBytes += manifest.length();
      if (groupBytes >= targetBytes) {
        merged.addAll(rewrite(group));
        group = new ArrayList<>();
        groupBytes = 0;
      }
    }
    boolean isWorthIt = group.size() >= options.get(ManifestOptions.MERGE_MIN_COUNT);
    merged.addAll(isWorthIt ? rewrite(group) : group);
    return merged;
  }

  /**
   * A removal cancels an addition in the group. Otherwise it stays, for one in an earlier group.
   */
  private List<ManifestFile> rewrite(List<ManifestFile> group) {
    if (group.size() == 1) {
      return group;
    }
    Map<Key, ManifestEntry> entries = new LinkedHashMap<>();
    for (ManifestFile manifest : group) {
      store.read(
          manifest,
          entry -> {
            if (entry.kind() == ManifestEntry.Kind.ADD
                || entries.remove(new Key(ManifestEntry.Kind.ADD, entry.identity())) == null) {
              entries.put(new Key(entry.kind(), entry.identity()), entry);
            }
          });
    }
    return output.write(List.copyOf(entries.values()));
  }

  /** Takes charge of the new manifests. */
  interface Output {
    List<ManifestFile> write(List<ManifestEntry> entries);

    void discard(ManifestFile written);
  }

  private record Key(ManifestEntry.Kind kind, ManifestEntry.Identity identity) {}
}
