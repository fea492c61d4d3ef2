package io.millrace.core.commit;

import static java.util.Objects.requireNonNull;

import io.millrace.core.io.Storage;
import io.millrace.core.metadata.Snapshot;
import io.millrace.core.store.SideState;
import io.millrace.core.store.SnapshotStore;
import io.millrace.core.store.TableStore;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * Tells which versions of an application a table has. The snapshots are the record. So that it
 * outlives them, and need not be searched far, each application's last commit is also kept as a
 * receipt: a copy of the snapshot, in a directory named by the application's hash.
 */
public record TransactionLog(TableStore table) {
  private static final String DIRECTORY = "applications";

  /** The last commit of the transaction's application, as of {@code base}. */
  Optional<Snapshot> lastCommit(Transaction transaction, @Nullable Snapshot base) {
    SnapshotStore snapshots = table.snapshots();
    Optional<Snapshot> last = receipt(transaction, snapshots);
    long known = last.map(Snapshot::id).orElse(0L);
    for (long id = base == null ? 0 : base.id(); id > known; id--) {
      Optional<Snapshot> snapshot =
          id == requireNonNull(base).id() ? Optional.of(base) : snapshots.find(id);
      if (snapshot.isEmpty()) {
        // Expiry leaves a receipt first, perhaps just now.
        last = receipt(transaction, snapshots);
        break;
      } else if (snapshot.get().commit().user().equals(transaction.user())) {
        last = snapshot;
        break;
      }
    }
    return last;
  }

  /** Makes sure that the log will know of a commit once its snapshot has expired. */
  public void remember(Snapshot snapshot) {
    Transaction.of(snapshot)
        .ifPresent(
            transaction -> {
              SideState.Notes<Snapshot> receipts = receipts(transaction);
              List<Long> ids = receipts.ids();
              if (ids.stream().allMatch(id -> id < snapshot.id())) {
                receipts.create(snapshot.id(), snapshot);
                ids.forEach(receipts::delete);
              }
            });
  }

  /** Each application's newest receipt. */
  public List<Snapshot> receipts() {
    return table.storage().list(SideState.directory(table.branchRoot()).child(DIRECTORY)).stream()
        .flatMap(application -> receipts(application.name()).last().stream())
        .toList();
  }

  /** Forgets the commits that a rollback is about to undo. */
  public void forgetAfter(long snapshotId) {
    for (Storage.Entry application :
        table.storage().list(SideState.directory(table.branchRoot()).child(DIRECTORY))) {
      SideState.Notes<Snapshot> receipts = receipts(application.name());
      receipts.ids().stream().filter(id -> id > snapshotId).forEach(receipts::delete);
    }
  }

  /** Passes over the receipts of commits that another engine's rollback has undone. */
  private Optional<Snapshot> receipt(Transaction transaction, SnapshotStore snapshots) {
    SideState.Notes<Snapshot> receipts = receipts(transaction);
    while (true) {
      Optional<Snapshot> newest = receipts.last();
      if (newest.isEmpty() || stands(newest.get(), snapshots)) {
        return newest;
      }
      receipts.delete(newest.get().id());
    }
  }

  private boolean stands(Snapshot receipt, SnapshotStore snapshots) {
    return snapshots
        .find(receipt.id())
        .map(receipt::isSame)
        .orElseGet(
            () ->
                table
                    .commitLog()
                    .latest()
                    .filter(latest -> latest.id() > receipt.id())
                    .isPresent());
  }

  private SideState.Notes<Snapshot> receipts(Transaction transaction) {
    return receipts(transaction.key());
  }

  private SideState.Notes<Snapshot> receipts(String hash) {
    return new SideState<>(
            DIRECTORY + "/" + hash + "/snapshot-", Snapshot.class, SideState.Keeping.BACKED_UP)
        .in(table);
  }
}
