package io.millrace.core.log;

import io.millrace.core.metadata.DataFile;
import io.millrace.core.metadata.ManifestEntry;
import io.millrace.core.options.LogOptions;
import io.millrace.core.options.Options;
import io.millrace.core.runtime.TaskRunner;
import io.millrace.core.scan.plan.Sections;
import io.millrace.core.scan.read.RewriteInput;
import io.millrace.core.store.TableStore;
import io.millrace.core.value.vector.BatchReader;
import io.millrace.core.write.FileSizes;
import io.millrace.core.write.NewFiles;
import io.millrace.core.write.RollingWriter;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;

/**
 * Leaves one log file in each bucket of a small commit, however many tasks wrote to it. The files
 * of a large one stay as they are, so that it is not written twice.
 */
final class SmallCommit {
  private static final long MAX_BYTES = 16L << 20;

  private final TableStore target;
  private final TaskRunner runner;
  private final Consumer<List<ManifestEntry>> created;
  // Kept for later attempts to commit.
  private final Map<List<ManifestEntry>, List<ManifestEntry>> joined = new HashMap<>();

  /** {@code created} is told of every new file, whether the commit comes to use it or not. */
  SmallCommit(TableStore target, TaskRunner runner, Consumer<List<ManifestEntry>> created) {

    this.target = target;
    this.runner = runner;
    this.created = created;
  }

  NewFiles join(NewFiles files) {
    Options options = target.schema().options();
    return new NewFiles(
        LogOptions.isLogTable(options) ? join(files.data(), false) : files.data(),
        LogOptions.hasLoggedChangelog(options) ? join(files.changelog(), true) : files.changelog());
  }

  private List<ManifestEntry> join(List<ManifestEntry> files, boolean isChangelog) {
    if (length(files) > MAX_BYTES) {
      return files;
    }
    long fileSize = FileSizes.of(target, isChangelog);
    Collection<List<ManifestEntry>> buckets = ManifestEntry.byBucket(files).values();
    List<Concatenation> tasks =
        buckets.stream()
            .filter(
                each -> each.size() > 1 && length(each) <= fileSize && !joined.containsKey(each))
            .map(each -> new Concatenation(target, each, isChangelog))
            .toList();
    if (!tasks.isEmpty()) {
      List<List<ManifestEntry>> results =
          runner.forBytes(length(files)).run("Join the new files of " + target.name(), tasks);
      for (int i = 0; i < tasks.size(); i++) {
        created.accept(results.get(i));
        joined.put(tasks.get(i).files(), results.get(i));
      }
    }
    return buckets.stream().flatMap(each -> joined.getOrDefault(each, each).stream()).toList();
  }

  private static long length(List<ManifestEntry> files) {
    return files.stream().mapToLong(entry -> entry.file().length()).sum();
  }

  /**
   * A task that writes the records of one bucket's uncommitted files again, as they come, in one.
   */
  private record Concatenation(TableStore target, List<ManifestEntry> files, boolean isChangelog)
      implements TaskRunner.Task<List<ManifestEntry>> {
    @Override
    public List<ManifestEntry> call() {
      RewriteInput input = RewriteInput.ofNew(target, Sections.eachAlone(target, files));
      try (BatchReader reader = input.open(target.schema().recordFields(), true);
          RollingWriter writer =
              isChangelog
                  ? RollingWriter.ofChangelog(target)
                  : new RollingWriter(target, 0, DataFile.Source.APPEND)) {
        writer.writeAll(input.bucket(), reader);
        return writer.finish();
      }
    }
  }
}
