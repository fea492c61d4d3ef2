package io.millrace.core.log;

import io.millrace.core.format.deletion.DeletionVectors;
import io.millrace.core.metadata.Snapshot;
import io.millrace.core.scan.plan.BucketFilter;
import io.millrace.core.scan.plan.FileFilter;
import io.millrace.core.scan.plan.LiveFiles;
import io.millrace.core.scan.plan.Section;
import io.millrace.core.store.TableStore;
import io.millrace.core.value.predicate.Predicate;
import java.util.List;

/** Finds the files of a log table, and plans ranges of offsets from them. */
public record LogPlanner(TableStore log) {
  /** The files with the rows that a commit added. */
  public LogFiles addedBy(Snapshot commit) {
    return new LogFiles(
        log.storage(),
        log.paths(),
        LogOverwrite.freshFiles(commit, log.manifests()),
        DeletionVectors.NONE);
  }

  public LogFiles liveIn(Snapshot snapshot, boolean appliesVectors) {
    return new LogFiles(
        log.storage(),
        log.paths(),
        LiveFiles.all(log, snapshot),
        appliesVectors
            ? log.withSchema(log.fileSchema(snapshot.schemaId())).vectors(snapshot)
            : DeletionVectors.NONE);
  }

  /** The sections of the offsets {@code [from, to)} that may match. */
  public List<Section> inRange(LogFiles files, long from, long to, Predicate filter) {
    FileFilter rows = new FileFilter(log, filter);
    BucketFilter buckets = BucketFilter.of(log, filter);
    return files.sections(
        from, to, entry -> buckets.mayMatch(entry.bucket()) && rows.mayMatch(entry));
  }
}
