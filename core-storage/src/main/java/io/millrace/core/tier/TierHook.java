package io.millrace.core.tier;

import io.millrace.core.commit.CommitHook;
import io.millrace.core.commit.TransactionLog;
import io.millrace.core.io.Storage;
import io.millrace.core.maintenance.expire.ExpiryHook;
import io.millrace.core.metadata.Snapshot;
import io.millrace.core.options.Options;
import io.millrace.core.schema.SchemaHook;
import io.millrace.core.schema.SchemaRules;
import io.millrace.core.store.SideState;
import io.millrace.core.store.SnapshotStore;
import io.millrace.core.store.TableStore;
import io.millrace.core.tier.remote.RemoteLink;
import io.millrace.core.tier.remote.TieredStorage;
import io.millrace.core.value.Location;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/** All the places where a table with a remote tier differs from others. */
public record TierHook() implements SchemaHook, CommitHook, ExpiryHook {
  @Override
  public List<SideState<?>> sideState() {
    return Stream.concat(
            Stream.of(RemoteLink.NOTE, TierProgress.NOTE, UploadMark.NOTE, UndoneCommits.NOTE),
            TransactionLog.OF_BACKUPS.stream())
        .toList();
  }

  @Override
  public Storage wrap(Storage storage, Location root, Options options) {
    return new TieredStorage(storage, root, options);
  }

  @Override
  public Optional<SnapshotStore.Witness> newestKnown(TableStore branch) {
    SideState.Notes<UploadMark> note = UploadMark.NOTE.in(branch);
    return note.find().map(mark -> new SnapshotStore.Witness(note.file(""), mark.snapshot()));
  }

  @Override
  public void afterChange(TableStore branch) {
    TableEvents.changed(branch);
  }

  /** It asks nothing of the remote tier unless the hot one cannot name those commits itself. */
  @Override
  public void beforeDiscard(TableStore branch, long firstId) {
    RemoteLink link = RemoteLink.find(branch.storage(), branch.location()).orElse(null);
    if (link == null) {
      return;
    }
    Optional<UploadMark> mark =
        UploadMark.NOTE.in(branch).find().filter(last -> last.snapshot() >= firstId);
    if (firstId == 0) {
      UndoneCommits.record(
          branch,
          Stream.concat(
              branch.snapshots().all().stream().map(Snapshot::fingerprint),
              mark.map(UploadMark::fingerprint).stream()));
    } else {
      UndoneCommits.announce(branch, link.directory(), firstId);
    }
    mark.ifPresent(undone -> UploadMark.NOTE.in(branch).delete());
  }

  @Override
  public void requireStorable(TableStore next, Options before, SchemaRules rules) {
    TierRules.check(next.storage(), next.location(), before, next.options(), rules);
  }

  @Override
  public boolean mayLoseCommits(TableStore table) {
    return RemoteLink.isTiered(table.storage(), table.location(), table.options());
  }

  /**
   * The last that was uploaded, with which the next pass begins. Before the first upload, or after
   * another engine's rollback below the last, tiering needs them all.
   */
  @Override
  public long firstNeeded(TableStore branch) {
    return mayLoseCommits(branch)
        ? UploadMark.findStanding(branch).map(UploadMark::snapshot).orElse(0L)
        : Long.MAX_VALUE;
  }
}
