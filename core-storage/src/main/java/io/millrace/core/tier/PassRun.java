package io.millrace.core.tier;

import io.millrace.core.MillraceException;
import io.millrace.core.io.Storage;
import io.millrace.core.metadata.Snapshot;
import io.millrace.core.options.Options;
import io.millrace.core.runtime.TaskRunner;
import io.millrace.core.store.TableStore;
import io.millrace.core.tier.remote.RemoteLink;
import java.time.Clock;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** The steps of one pass over a table. */
final class PassRun {
  private final TableStore table;
  private final Storage storage;
  private final Options options;
  private final TaskRunner runner;
  private final Clock clock;
  private final Linking linking;
  private final Transfers transfers;
  private List<TableStore> branches = List.of();
  private @Nullable RemoteLink claimed;

  PassRun(TableStore table, Options options, TaskRunner runner, Clock clock) {
    this.table = table;
    this.options = options;
    this.runner = runner;
    this.clock = clock;
    storage = table.storage();
    linking = new Linking(table);
    transfers = new Transfers(storage, options, runner, "Upload files of " + table.name());
  }

  /**
   * @param isWhole false to leave out the recovery point and the eviction
   */
  Pass run(Options catalogOptions, boolean isWhole) {
    try {
      RemoteLink link = linking.link(catalogOptions);
      linking.claim(link);
      claimed = link;
      return steps(link, isWhole);
    } catch (RuntimeException e) {
      record(e);
      throw e;
    } finally {
      new AbandonedPass(storage, table.location())
          .remove(branches.stream().map(TableStore::branchRoot).toList(), claimed);
    }
  }

  private Pass steps(RemoteLink link, boolean isWhole) {
    branches = Tiering.branchesOf(table);
    Cleaning cleaning = new Cleaning(table, branches, link.directory());
    Optional<Snapshot> head = upload(table, link);
    branches.stream().skip(1).forEach(branch -> uploadUnlessDeleted(branch, link));
    TierProgress before = TierProgress.of(storage, table.location());
    TierProgress progress = before.withError(null);
    if (isWhole) {
      if (table.schema().hasPrimaryKey() && head.isPresent()) {
        BranchCopy copy = BranchCopy.of(table, link.directory(), transfers::make);
        progress = new RecoveryPoints(copy, options).keepUp(head.get(), progress, clock.millis());
      }
      new Eviction(table, options, link).run();
    }
    linking.requireStanding(link);
    progress = cleaning.run(progress, runner, clock.millis());
    if (!progress.equals(before)) {
      linking.requireLinked(link);
      TierProgress.NOTE.in(table).put(progress);
    }
    return new Pass(
        link.directory(),
        head.stream().mapToLong(Snapshot::id).findFirst(),
        transfers.files(),
        transfers.bytes());
  }

  private void uploadUnlessDeleted(TableStore branch, RemoteLink link) {
    try {
      upload(branch, link);
    } catch (MillraceException e) {
      if (branch.schemas().exists()) {
        throw e;
      }
    }
    if (!branch.schemas().exists()) {
      new AbandonedPass(storage, table.location()).removeMark(branch.branchRoot());
    }
  }

  private Optional<Snapshot> upload(TableStore branch, RemoteLink link) {
    Optional<Snapshot> head =
        new Upload(branch, link.directory(), transfers, () -> linking.requireStanding(link)).run();
    if (head.isPresent()
        && UploadMark.NOTE
            .in(branch)
            .find()
            .filter(mark -> mark.snapshot() >= head.get().id() && mark.standsIn(branch.snapshots()))
            .isEmpty()) {
      linking.requireStanding(link);
      UploadMark.NOTE.in(branch).put(UploadMark.of(head.get(), clock.millis()));
    }
    return head;
  }

  private void record(RuntimeException failure) {
    try {
      if (table.schemas().exists()) {
        String message =
            failure instanceof MillraceException ? failure.getMessage() : failure.toString();
        TierProgress.NOTE
            .in(table)
            .put(TierProgress.of(storage, table.location()).withError(message));
      }
    } catch (RuntimeException e) {
      failure.addSuppressed(e);
    }
  }
}
