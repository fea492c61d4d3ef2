package io.millrace.core.maintenance.compact;

import io.millrace.core.metadata.Bucket;
import io.millrace.core.metadata.DataFile;
import io.millrace.core.metadata.ManifestEntry;
import io.millrace.core.runtime.TaskRunner;
import java.util.List;
import java.util.stream.Stream;

/**
 * A part of a compaction that is committed whole or not at all.
 *
 * @param basis the files that the result rests on, and which others must leave as they are
 * @param entries the removals and moves that the tasks do not report
 * @param bytes about how much the tasks read
 */
public record Work(
    Bucket bucket,
    List<DataFile> basis,
    List<ManifestEntry> entries,
    List<TaskRunner.Task<Compacted>> tasks,
    long bytes) {
  /** One task whose output takes the place of all the files. */
  public static Work replacing(
      Bucket bucket, List<DataFile> files, TaskRunner.Task<Compacted> task) {
    return new Work(
        bucket,
        files,
        files.stream().map(file -> ManifestEntry.delete(bucket, file)).toList(),
        List.of(task),
        SortedRun.bytesOf(files));
  }

  /** Additions are of the files that only change level. */
  Stream<ManifestEntry> entries(ManifestEntry.Kind kind) {
    return entries.stream().filter(entry -> entry.kind() == kind);
  }

  boolean isEmpty() {
    return entries.isEmpty() && tasks.isEmpty();
  }

  /** A piece of work with the results of its tasks. */
  record Completed(Work work, List<Compacted> results) {}
}
