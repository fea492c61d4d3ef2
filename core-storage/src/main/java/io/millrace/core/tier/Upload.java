package io.millrace.core.tier;

import io.millrace.core.metadata.Snapshot;
import io.millrace.core.metadata.Tag;
import io.millrace.core.options.WriteOptions;
import io.millrace.core.store.CommitLog;
import io.millrace.core.store.FileCommitLog;
import io.millrace.core.store.MissingFiles;
import io.millrace.core.store.TableStore;
import io.millrace.core.value.Location;
import io.millrace.core.value.table.TableSchema;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Supplier;
import java.util.stream.LongStream;
import org.jspecify.annotations.Nullable;

/**
 * Brings one branch of the remote tier up to the hot one. Every step leaves a valid table there.
 */
final class Upload {

  private final BranchCopy copy;
  private final TableStore hot;
  private final TableStore remote;
  private final Runnable fence;

  /**
   * @param fence fails unless the two directories still belong together
   */
  Upload(TableStore hot, Location remoteRoot, Transfers transfers, Runnable fence) {
    this.hot = hot;
    this.fence = fence;

    copy = BranchCopy.of(hot, remoteRoot, transfers::make);
    remote = copy.to();
  }

  /** Gives the newest commit, if there is one, once the remote tier has it and all else. */
  Optional<Snapshot> run() {
    return MissingFiles.retried(() -> attempt(hot.commitLog()::latest));
  }

  /** The same for a table that may have lost its newest snapshots. */
  void salvage() {
    MissingFiles.retried(() -> attempt(hot.snapshots()::lastListed));
  }

  private Optional<Snapshot> attempt(Supplier<Optional<Snapshot>> newest) {
    new Rewind(hot, copy, fence).runIfUndone(newest);
    Optional<Snapshot> head = newest.get();
    long headId = head.map(Snapshot::id).orElse(0L);
    // It settles a staged schema too.
    TableSchema schema = hot.currentSchema();
    fence.run();
    // Whatever the remote tier has lost is uploaded again.
    remote.snapshots().forgetLost();
    mendSchemas();
    copy.notes(headId);
    commitsUpTo(headId);
    // That of a replacement must wait for its snapshot.
    if (WriteOptions.firstSchemaId(schema.options()) <= head.map(Snapshot::schemaId).orElse(0L)) {
      copy.schemas(schema.id());
    }
    tags(headId);
    copy.consumers(Long.MAX_VALUE);
    if (head.isPresent() && !remote.snapshots().has(head.get()) && !isOvertaken(headId)) {
      throw BranchCopy.missing(hot, headId);
    }
    return head;
  }

  /** Whether later passes have uploaded more, and have cleaned this snapshot away. */
  private boolean isOvertaken(long id) {
    return remote.snapshots().earliest().filter(earliest -> earliest.id() > id).isPresent()
        && hot.snapshots().find(id).isEmpty();
  }

  private void commitsUpTo(long headId) {
    Set<Long> present = Set.copyOf(remote.snapshots().ids());
    List<Long> ids = hot.snapshots().ids().stream().filter(id -> id <= headId).toList();
    if (!ids.isEmpty() && !present.contains(ids.get(0)) && !present.contains(ids.get(0) - 1)) {
      // Otherwise the remote tier's own expiry makes them from the snapshots.
      copy.changelogs(ids.get(0));
    }
    Snapshot previous = null;
    for (long id : ids) {
      if (!present.contains(id)) {
        Snapshot commit = hot.snapshots().find(id).orElseThrow(() -> BranchCopy.missing(hot, id));
        if (!commit.follows(previous)) {
          previous = remote.snapshots().find(id - 1).orElse(null);
        }
        if (previous != null && !commit.follows(previous)) {
          // A rollback under this pass: the next attempt rewinds.
          throw BranchCopy.missing(hot, previous.id());
        }
        previous = uploadUnlessUndone(commit, previous) ? commit : null;
      }
    }
  }

  /** A commit that has lost files would hold up all later ones, even after a rollback of it. */
  private boolean uploadUnlessUndone(Snapshot commit, @Nullable Snapshot parent) {
    return MissingFiles.attempt(
        e ->
            e.isMissingOrDamaged()
                && hot.snapshots().has(commit)
                && hot.snapshots().all().stream()
                    .anyMatch(later -> later.id() > commit.id() && later.restores()),
        () -> upload(commit, parent));
  }

  private void upload(Snapshot commit, @Nullable Snapshot parent) {
    copy.filesOf(commit, parent);
    fence.run();
    if (parent != null && parent.schemaId() == commit.schemaId()) {
      publish(commit, List.of());
      return;
    }
    // Its files may have been written with any of them, and a listing passes over one that is lost.
    LongStream.range(parent == null ? 0 : parent.schemaId() + 1, commit.schemaId())
        .forEach(hot.schemas()::read);
    TableSchema schema = hot.schemas().read(commit.schemaId());
    long firstSchemaId = WriteOptions.firstSchemaId(schema.options());
    if (parent != null && firstSchemaId > parent.schemaId() && commit.uuid() != null) {
      // The rows before a replacement must never be read with its schema.
      copy.schemas(commit.schemaId() - 2);
      publish(commit, List.of(schema));
    } else if (hot.isMain() || remote.schemas().exists()) {
      copy.schemas(commit.schemaId());
      remote.schemas().read(commit.schemaId());
      publish(commit, List.of());
    } else {
      // Its schemas make a branch exist, and it must not pass for an empty one.
      publish(commit, List.of());
      copy.schemas(commit.schemaId());
    }
  }

  private void publish(Snapshot commit, List<TableSchema> schemas) {
    CommitLog log = remote.commitLog();
    if (schemas.isEmpty() ? log.publish(commit) : log.publish(commit, schemas)) {
      return;
    } else if (hot.snapshots().has(commit)) {
      // One below the remote tier's oldest is taken for expired, which this one is not.
      new FileCommitLog(remote).copy(commit);
    }
    if (!remote.snapshots().has(commit)) {
      throw BranchCopy.missing(hot, commit.id());
    }
  }

  /**
   * Paimon's fast-forward puts other schemas under the same ids. An earlier pass may have left some
   * out.
   */
  private void mendSchemas() {
    remote.snapshots().lastListed().ifPresent(top -> copy.schemas(top.schemaId()));
    List<Long> shared = new ArrayList<>(remote.schemas().ids());
    shared.retainAll(hot.schemas().ids());
    int first = shared.size();
    while (first > 0 && differs(shared.get(first - 1))) {
      first--;
    }
    // From the bottom up, so that the newest tells of an interrupted run.
    for (long id : shared.subList(first, shared.size())) {
      fence.run();
      new FileCommitLog(remote).replaceSchema(hot, id);
    }
  }

  private boolean differs(long schemaId) {
    TableSchema own = hot.schemas().read(schemaId);
    TableSchema uploaded = remote.schemas().read(schemaId);
    if (own.timeMillis() == uploaded.timeMillis() && !own.equals(uploaded)) {
      // Another schema would have been made at another time.
      throw Copy.undecided(hot.schemas().file(schemaId), remote.schemas().file(schemaId));
    }
    return !own.equals(uploaded);
  }

  private void tags(long headId) {
    List<Tag> tags = hot.tags().all();
    Set<Tag> present = tags.isEmpty() ? Set.of() : Set.copyOf(remote.tags().all());
    for (Tag tag : tags) {
      if (tag.snapshot().id() <= headId && !present.contains(tag)) {
        copy.tag(tag);
      }
    }
  }
}
