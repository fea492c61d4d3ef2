package io.millrace.core.commit;

import io.millrace.core.metadata.DataFile;
import io.millrace.core.metadata.ManifestEntry;
import io.millrace.core.options.CompactionOptions;
import io.millrace.core.options.MergeOptions;
import io.millrace.core.options.Options;
import io.millrace.core.options.WriteOptions;
import io.millrace.core.runtime.TaskRunner;
import io.millrace.core.store.TableStore;
import io.millrace.core.value.table.TableSchema;
import io.millrace.core.write.Rewrite;
import java.util.ArrayList;
import java.util.List;

/**
 * Puts an overwrite's files of a key table where a full compaction would leave them. Their rows are
 * then visible without a lookup, and no later compaction reports them as changes.
 */
final class TopLevel {
  private final TableStore target;
  private final PendingFiles owner;
  private final TaskRunner runner;
  private List<ManifestEntry> given = List.of();
  private List<ManifestEntry> raised = List.of();

  TopLevel(TableStore target, PendingFiles owner, TaskRunner runner) {
    this.target = target;
    this.owner = owner;
    this.runner = runner;
  }

  /** Takes one sorted run for each bucket, with nothing beneath it. */
  List<ManifestEntry> raise(List<ManifestEntry> runs) {
    if (!isWanted()) {
      return runs;
    }
    if (!runs.equals(given)) {
      raised = moveOrRewrite(runs);
      given = runs;
    }
    return raised;
  }

  private boolean isWanted() {
    Options options = target.schema().options();
    return target.schema().hasPrimaryKey()
        && (options.get(WriteOptions.OVERWRITE_UPGRADE)
            || MergeOptions.needsLookup(options)
            || options.get(MergeOptions.CHANGELOG_PRODUCER) != MergeOptions.ChangelogProducer.NONE);
  }

  // A retraction makes readers look at every kind in its file, so it goes unless it still acts.
  private List<ManifestEntry> moveOrRewrite(List<ManifestEntry> runs) {
    TableSchema schema = target.schema();
    int level = CompactionOptions.topLevel(schema.options());
    List<ManifestEntry> result = new ArrayList<>();
    List<Rewrite> rewrites = new ArrayList<>();
    boolean keepsRetractions = CompactionOptions.deleteRetention(schema.options()).isPresent();
    long bytes = 0;
    for (ManifestEntry entry : runs) {
      DataFile file = entry.file();
      if (file.mayHaveRetractions() && !keepsRetractions) {
        bytes += file.length();
        rewrites.add(Rewrite.ofNew(target, List.of(entry), Rewrite.Output.fullyCompacted(level)));
      } else {
        result.add(ManifestEntry.add(entry.bucket(), file.atLevel(level)));
      }
    }
    for (List<ManifestEntry> files :
        runner.forBytes(bytes).run("Drop the retractions of new files", rewrites)) {
      owner.adopt(files);
      result.addAll(files);
    }
    return result;
  }
}
