package io.millrace.core.commit;

import io.millrace.core.metadata.Bucket;
import io.millrace.core.metadata.DataFile;
import io.millrace.core.metadata.ManifestEntry;
import io.millrace.core.options.CompactionOptions;
import io.millrace.core.options.MergeOptions;
import io.millrace.core.options.Options;
import io.millrace.core.options.WriteOptions;
import io.millrace.core.runtime.TaskRunner;
import io.millrace.core.scan.plan.Sections;
import io.millrace.core.store.TableStore;
import io.millrace.core.value.table.TableSchema;
import io.millrace.core.write.Rewrite;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;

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

  /** Takes one sorted run for each bucket and layer, with nothing beneath them. */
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
    Rewrite.Output output =
        new Rewrite.Output(level, DataFile.Source.COMPACT, keepsRetractions, null);
    for (Map.Entry<Bucket, List<DataFile>> bucket : ManifestEntry.filesByBucket(runs).entrySet()) {
      for (List<DataFile> section : Sections.of(schema.keyFields(), bucket.getValue())) {
        DataFile first = section.get(0);
        if (section.size() > 1 || (first.mayHaveRetractions() && !keepsRetractions)) {
          bytes += section.stream().mapToLong(DataFile::length).sum();
          rewrites.add(
              Rewrite.ofNew(
                  target,
                  section.stream().map(file -> ManifestEntry.add(bucket.getKey(), file)).toList(),
                  output));
        } else {
          result.add(ManifestEntry.add(bucket.getKey(), first.atLevel(level)));
        }
      }
    }
    for (List<ManifestEntry> files :
        runner.forBytes(bytes).run("Raise new files to the top level", rewrites)) {
      owner.adopt(files);
      result.addAll(files);
    }
    return result;
  }
}
