package io.millrace.core.compact;

import io.millrace.core.commit.Change;
import io.millrace.core.commit.CommitUnknownException;
import io.millrace.core.commit.Committer;
import io.millrace.core.commit.IndexChange;
import io.millrace.core.deletion.DeletionVector;
import io.millrace.core.deletion.Mask;
import io.millrace.core.metadata.Bucket;
import io.millrace.core.metadata.DataFile;
import io.millrace.core.metadata.ManifestEntry;
import io.millrace.core.metadata.ManifestStore;
import io.millrace.core.metadata.Snapshot;
import io.millrace.core.metadata.TableSchema;
import io.millrace.core.options.CompactionOptions;
import io.millrace.core.options.MergeOptions;
import io.millrace.core.options.Options;
import io.millrace.core.task.TaskRunner;
import io.millrace.core.write.FileTarget;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.IdentityHashMap;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.Set;
import java.util.function.LongFunction;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * One attempt to compact some buckets: plans, runs the tasks, and commits in one snapshot all the
 * work that others have not overtaken meanwhile.
 */
public final class Compaction {
  private final FileTarget target;
  private final ManifestStore store;
  private final LiveBuckets read;
  private final Map<Long, TableSchema> fileSchemas = new HashMap<>();
  private final List<Done> done = new ArrayList<>();
  private List<Done> kept = List.of();

  public Compaction(
      FileTarget target,
      ManifestStore store,
      LiveBuckets read,
      LongFunction<TableSchema> schemasById) {
    this.target = target;
    this.store = store;
    this.read = read;
    read.files().values().stream()
        .flatMap(List::stream)
        .forEach(file -> fileSchemas.computeIfAbsent(file.schemaId(), schemasById::apply));
  }

  /** Gives the new snapshot; empty if there was nothing to do, or all of it was {@link #lost}. */
  public Optional<Snapshot> run(
      Strategy strategy, String tableName, TaskRunner runner, Committer committer) {
    CompactionInput input = new CompactionInput(target, fileSchemas, read.vectors());
    List<Work> plan = new Planner(input, strategy, runner.parallelism()).plan(read.files());
    if (plan.isEmpty()) {
      return Optional.empty();
    }
    Iterator<Compacted> results =
        new TidyRun(target, runner.forBytes(plan.stream().mapToLong(Work::bytes).sum()))
            .run(
                "Compact " + tableName,
                plan.stream().flatMap(work -> work.tasks().stream()).toList())
            .iterator();
    for (Work work : plan) {
      done.add(new Done(work, work.tasks().stream().map(task -> results.next()).toList()));
    }
    Optional<Snapshot> committed;
    try {
      committed = committer.commit(this::on);
    } catch (CommitUnknownException e) {
      throw e;
    } catch (RuntimeException e) {
      done.forEach(each -> each.discard(target));
      throw e;
    }
    dropped().forEach(each -> each.discard(target));
    return committed;
  }

  /** The buckets whose work was thrown away, because another commit changed their files. */
  public Set<Bucket> lost() {
    return dropped().map(each -> each.work().bucket()).collect(Collectors.toSet());
  }

  /**
   * Whether a writer must try a lost bucket again. Otherwise the winner, or the next write, will
   * do.
   */
  public boolean isStillUrgent(Bucket bucket, List<DataFile> filesNow) {
    Options options = target.schema().options();
    if (!target.schema().hasPrimaryKey()) {
      return false;
    } else if (MergeOptions.needsLookup(options) || Planner.writesCompactFully(target.schema())) {
      Set<DataFile> before = Set.copyOf(read.of(bucket));
      return filesNow.stream().anyMatch(file -> file.level() == 0 && before.contains(file));
    }
    return SortedRun.of(filesNow).size() > CompactionOptions.stopTrigger(options);
  }

  private Stream<Done> dropped() {
    Set<Done> committed = Collections.newSetFromMap(new IdentityHashMap<>());
    committed.addAll(kept);
    return done.stream().filter(each -> !committed.contains(each));
  }

  private Change on(@Nullable Snapshot base) {
    if (base == null) {
      kept = List.of();
    } else if (base.equals(read.snapshot())) {
      kept = done;
    } else {
      Set<Bucket> buckets =
          done.stream().map(each -> each.work().bucket()).collect(Collectors.toSet());
      LiveBuckets now = LiveBuckets.read(target, store, base, store.dataManifests(base), buckets);
      kept = done.stream().filter(each -> holds(each.work(), now)).toList();
    }
    List<ManifestEntry> entries = new ArrayList<>();
    List<ManifestEntry> changelog = new ArrayList<>();
    List<Mask> masks = new ArrayList<>();
    for (Done each : kept) {
      entries.addAll(each.work().entries());
      for (Compacted result : each.results()) {
        entries.addAll(result.entries());
        changelog.addAll(result.changelog());
        masks.addAll(result.masks());
      }
    }
    return Change.compaction(entries, read.vectors())
        .withChangelog(changelog)
        .withIndex(IndexChange.rewriting(read.vectors(), masks));
  }

  /** Whether all that has happened to the work's files is the arrival of newer ones. */
  private boolean holds(Work work, LiveBuckets now) {
    Set<ManifestEntry.Identity> basis = identities(work.bucket(), work.basis().stream());
    List<DataFile> files = now.of(work.bucket());
    return identities(work.bucket(), files.stream()).containsAll(basis)
        && (!target.schema().hasPrimaryKey()
            || basis.containsAll(
                identities(work.bucket(), files.stream().filter(file -> file.level() > 0))))
        && work.basis().stream()
            .allMatch(file -> deletedRows(read, file).equals(deletedRows(now, file)));
  }

  private static Set<ManifestEntry.Identity> identities(Bucket bucket, Stream<DataFile> files) {
    return files
        .map(file -> ManifestEntry.add(bucket, file).identity())
        .collect(Collectors.toSet());
  }

  // Vectors only grow. The committer compares the positions themselves.
  private static Optional<OptionalLong> deletedRows(LiveBuckets state, DataFile file) {
    return state.vectors().find(file).map(DeletionVector::cardinality);
  }

  private record Done(Work work, List<Compacted> results) {
    void discard(FileTarget target) {
      results.forEach(result -> target.discard(result.written()));
    }
  }
}
