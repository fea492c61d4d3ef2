package io.millrace.core.commit;

import io.millrace.core.metadata.BinaryRow;
import io.millrace.core.metadata.ManifestEntry;
import io.millrace.core.metadata.Snapshot;
import io.millrace.core.metadata.TableSchema;
import io.millrace.core.plan.LiveFiles;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.UUID;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** One change on its way into a table: builds its snapshot anew on each base that it meets. */
final class PendingCommit {
  static final String WRITER = "millrace";

  /** The format's mark of a batch job, whose user is never seen again. */
  private static final long BATCH_IDENTIFIER = Long.MAX_VALUE;

  private final CommitTarget target;
  private final Change change;
  private final CommitFiles files;
  private final String user = UUID.randomUUID().toString();
  private final List<ManifestEntry> replaced = new ArrayList<>();
  private final List<ManifestEntry> rewritten = new ArrayList<>();
  private List<ManifestEntry> entries;

  PendingCommit(CommitTarget target, Change change) {
    this.target = target;
    this.change = change;
    files = new CommitFiles(target);
    entries = change.entries();
  }

  /** Checks the change against {@code base}, and writes everything but the snapshot file. */
  Snapshot prepare(@Nullable Snapshot base, TableSchema currentSchema) {
    Map<String, String> properties = Map.of();
    if (target.schema().hasPrimaryKey()) {
      LiveSummary summary = LiveSummary.of(target, base);
      reconcileKeyed(base, summary);
      properties = summary.with(entries).toProperties();
    } else {
      reconcileUnkeyed(base);
    }
    String index = base == null ? null : nextIndex(base, currentSchema);
    Snapshot.ListFile delta = files.writeDelta(entries);
    return new Snapshot(
        base == null ? 1 : base.id() + 1,
        UUID.randomUUID().toString(),
        currentSchema.id(),
        new Snapshot.Manifests(files.writeBase(base), delta, null, index),
        new Snapshot.Commit(
            user,
            BATCH_IDENTIFIER,
            change.kind(),
            Math.max(System.currentTimeMillis(), base == null ? 0 : base.commit().timeMillis()),
            change.operation(),
            WRITER),
        counts(base),
        inherited(base, currentSchema),
        properties);
  }

  /** To be called once the outcome is sure. */
  void deleteUnusedFiles(boolean isCommitted) {
    if (!isCommitted) {
      files.deleteManifests();
      files.deleteDataFiles(rewritten, change.entries());
    } else if (!replaced.isEmpty()) {
      files.deleteDataFiles(replaced, entries);
    }
  }

  /** The base's index manifest, less the deletion vectors of the files that are removed. */
  private @Nullable String nextIndex(Snapshot base, TableSchema currentSchema) {
    String index = base.manifests().index();
    if (isAppend()) {
      return index;
    }
    new VectorCheck(target, change).check(base, currentSchema);
    Set<String> removed = fileNames(ManifestEntry.Kind.DELETE);
    removed.removeAll(fileNames(ManifestEntry.Kind.ADD));
    return index == null ? null : files.writeIndex(index, removed).orElse(null);
  }

  private Set<String> fileNames(ManifestEntry.Kind kind) {
    return entries.stream()
        .filter(entry -> entry.kind() == kind)
        .map(entry -> entry.file().name())
        .collect(Collectors.toCollection(HashSet::new));
  }

  private void reconcileKeyed(@Nullable Snapshot base, LiveSummary summary) {
    if (!isAppend()) {
      checkedLiveFiles(base);
    } else if (!entries.stream().allMatch(summary::admits)) {
      List<ManifestEntry> overtaken = new Sequencing(checkedLiveFiles(base)).overtaken(entries);
      if (!overtaken.isEmpty()) {
        renumber(overtaken, summary.maxSequence() + 1);
      }
    }
  }

  private void reconcileUnkeyed(@Nullable Snapshot base) {
    if (!isAppend()) {
      checkedLiveFiles(base);
    } else if (entries.stream().anyMatch(entry -> entry.bucket().total() > 0)) {
      entries = new Sequencing(checkedLiveFiles(base)).numbered(entries);
    }
  }

  private void renumber(List<ManifestEntry> overtaken, long sequenceNumber) {
    List<ManifestEntry> raised = change.renumberer().renumber(overtaken, sequenceNumber);
    rewritten.addAll(raised);
    replaced.addAll(overtaken);
    Set<ManifestEntry> gone = Set.copyOf(overtaken);
    entries =
        Stream.concat(entries.stream().filter(entry -> !gone.contains(entry)), raised.stream())
            .toList();
  }

  /** The live files of the touched partitions, once they prove not to conflict with the change. */
  private List<ManifestEntry> checkedLiveFiles(@Nullable Snapshot base) {
    Set<BinaryRow> partitions =
        entries.stream().map(entry -> entry.bucket().partition()).collect(Collectors.toSet());
    List<ManifestEntry> live =
        base == null
            ? List.of()
            : LiveFiles.inPartitions(target.manifests(), target.schema(), base, partitions);
    new ConflictCheck(target.name(), target.schema()).check(live, entries);
    return live;
  }

  private boolean isAppend() {
    return change.kind() == Snapshot.Kind.APPEND;
  }

  private Snapshot.Counts counts(@Nullable Snapshot base) {
    long delta = 0;
    for (ManifestEntry entry : entries) {
      delta += (entry.kind() == ManifestEntry.Kind.ADD ? 1 : -1) * entry.file().rowCount();
    }
    return new Snapshot.Counts((base == null ? 0 : totalRecords(base)) + delta, delta, null);
  }

  private long totalRecords(Snapshot snapshot) {
    if (snapshot.counts().total() != null) {
      return snapshot.counts().total();
    }
    AtomicLong total = new AtomicLong();
    target.forEachLive(snapshot, entry -> total.addAndGet(entry.file().rowCount()));
    return total.get();
  }

  private static Snapshot.Inherited inherited(@Nullable Snapshot base, TableSchema currentSchema) {
    if (base == null) {
      return Snapshot.Inherited.NONE;
    }
    // Statistics describe the columns of one schema.
    Snapshot.Inherited all = base.inherited();
    return base.schemaId() == currentSchema.id()
        ? all
        : new Snapshot.Inherited(all.watermark(), null, all.nextRowId());
  }
}
