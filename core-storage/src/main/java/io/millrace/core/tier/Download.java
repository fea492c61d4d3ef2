package io.millrace.core.tier;

import io.millrace.core.commit.TransactionLog;
import io.millrace.core.io.StorageException;
import io.millrace.core.metadata.Snapshot;
import io.millrace.core.metadata.Tag;
import io.millrace.core.options.WriteOptions;
import io.millrace.core.store.FileCommitLog;
import io.millrace.core.store.TableStore;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.OptionalLong;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Copies one branch from the remote tier to a hot directory that has none of its metadata. */
record Download(TableStore remote, TableStore hot, Transfers transfers) {
  private static final Logger LOG = LoggerFactory.getLogger(Download.class);

  /** Gives the recovery point that it began from. */
  OptionalLong upTo(@Nullable Snapshot last) {
    long lastId = last == null ? 0 : last.id();
    List<Long> ids = remote.snapshots().ids();
    long first = lastId;
    for (int i = ids.indexOf(lastId); i > 0 && ids.get(i - 1) == first - 1; i--) {
      first--;
    }
    long oldest = first;
    OptionalLong point =
        RecoveryPoints.of(remote).stream()
            .filter(id -> id >= oldest && id <= lastId)
            .mapToLong(id -> id)
            .max();
    if (last != null) {
      commits(first, point.orElse(lastId), lastId);
      copy().changelogs(hot.snapshots().earliest().orElse(last).id() - 1);
    }
    for (Tag tag : remote.tags().all()) {
      if (tag.snapshot().id() <= lastId) {
        ifWhole("tag " + tag.name(), () -> copy().tag(tag));
      }
    }
    copy().notes(lastId);
    copy().consumers(lastId + 1);
    hot.hooks().all().forEach(hook -> hook.afterDiscard(hot, last));
    List<Snapshot> undone =
        ids.stream()
            .filter(id -> id > lastId)
            .flatMap(id -> remote.snapshots().find(id).stream())
            .toList();
    new TransactionLog(hot).restoredTo(lastId, undone);
    // They stay in the remote tier until the next pass, so the restore can be repeated till then.
    UndoneCommits.record(hot, undone.stream().map(Snapshot::fingerprint));
    if (last != null) {
      UploadMark.NOTE.in(hot).put(UploadMark.of(last, System.currentTimeMillis()));
    }
    boolean awaitsSnapshot =
        last != null && WriteOptions.firstSchemaId(remote.schema().options()) > last.schemaId();
    copy()
        .schemas(
            last != null && (awaitsSnapshot || !undone.isEmpty())
                ? last.schemaId()
                : Long.MAX_VALUE);
    return point;
  }

  /** From {@code start} on, each must be whole. Older ones are kept as far back as they are. */
  private void commits(long first, long start, long last) {
    List<Snapshot> whole = new ArrayList<>();
    for (long id = first; id <= last; id++) {
      long wanted = id;
      Optional<Snapshot> found = remote.snapshots().find(id);
      Snapshot previous = whole.isEmpty() ? null : whole.get(whole.size() - 1);
      Runnable step =
          () -> {
            Snapshot commit = found.orElseThrow(() -> BranchCopy.missing(remote, wanted));
            copy().filesOf(commit, previous);
            if (!commit.follows(previous)) {
              whole.clear();
            }
            whole.add(commit);
          };
      if (id >= start) {
        step.run();
      } else if (!ifWhole("snapshot " + id, step)) {
        whole.clear();
      }
    }
    FileCommitLog log = new FileCommitLog(hot);
    whole.forEach(log::copy);
    log.rewindTo(whole.get(whole.size() - 1));
    hot.snapshots().hintEarliest(whole.get(0).id());
  }

  private boolean ifWhole(String version, Runnable download) {
    try {
      download.run();
      return true;
    } catch (StorageException e) {
      if (!e.isMissingOrDamaged()) {
        throw e;
      }
      LOG.warn(
          "Restoring table {} without its {}, which is not whole in the remote tier",
          remote.name(),
          version,
          e);
      return false;
    }
  }

  private BranchCopy copy() {
    return new BranchCopy(remote, hot, this::fetch);
  }

  /** Log files stay remote, as if they had been evicted. */
  private void fetch(List<Copy> copies) {
    transfers.make(
        copies.stream()
            .map(
                each ->
                    each.isOfLog() && !hot.storage().exists(each.to())
                        ? each.inPlace()
                        : each.trustingSource())
            .toList());
  }
}
