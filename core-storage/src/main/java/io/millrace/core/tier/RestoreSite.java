package io.millrace.core.tier;

import io.millrace.core.MillraceException;
import io.millrace.core.io.Storage;
import io.millrace.core.io.StorageException;
import io.millrace.core.metadata.Snapshot;
import io.millrace.core.options.Options;
import io.millrace.core.store.AtomicDirectory;
import io.millrace.core.store.MissingFiles;
import io.millrace.core.store.SchemaStore;
import io.millrace.core.store.TableStore;
import io.millrace.core.tier.remote.RemoteClaim;
import io.millrace.core.tier.remote.RemoteLink;
import io.millrace.core.value.Location;
import java.util.List;
import java.util.Optional;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * The directory that a table is restored to, and what is left in it.
 *
 * @param copy the table in the remote tier
 */
record RestoreSite(Storage storage, Location hot, String name, TableStore copy) {
  private static final Logger LOG = LoggerFactory.getLogger(RestoreSite.class);

  /** Data files and manifests stay: those that are right need not be fetched. */
  private static final List<String> METADATA =
      List.of("snapshot", "changelog", "tag", "consumer", "branch", "millrace");

  static MillraceException refusal(String table, String cause) {
    return new MillraceException("Cannot restore table %s: %s.".formatted(table, cause));
  }

  void requireNoOtherTable() {
    RemoteClaim claim =
        RemoteClaim.find(storage, copy.location())
            .orElseThrow(() -> refusal(name, "it has been dropped meanwhile"));
    RemoteLink owner = new RemoteLink(copy.location(), claim.owner(), Options.EMPTY);
    TableStore present = TableStore.open(storage, hot, name, copy.hooks()).orElse(null);
    if (present != null && isAnotherInUse(present)) {
      throw refusal(
          name,
          "another table has that name now. Rename or drop that one first; it does not own %s"
              .formatted(copy.location()));
    }
    if (!claim.table().isSameAs(hot) && isAlive(claim.table(), owner)) {
      throw refusal(
          name,
          "%s is the remote tier of the table at %s, which still exists. Restore it there, or delete that directory first"
              .formatted(copy.location(), claim.table()));
    }
  }

  /**
   * Uploads the commits that a partly lost table has beyond the remote ones, as far as they are
   * whole.
   */
  void saveLastCommits(Transfers transfers) {
    Optional<TableStore> present =
        TableStore.open(storage, hot, name, copy.hooks())
            .filter(this::isOriginal)
            .filter(table -> !isSuperseded());
    for (TableStore branch : present.map(Tiering::branchesOf).orElse(List.of())) {
      try {
        new Upload(branch, copy.location(), transfers, () -> {}).salvage();
      } catch (MillraceException e) {
        if (e instanceof StorageException failure && !failure.isMissingOrDamaged()) {
          throw e;
        }
        LOG.info(
            "Restoring {} without some of the commits that were not uploaded", branch.name(), e);
      }
    }
  }

  /** Hides the table, and deletes its metadata. */
  void clear() {
    new AtomicDirectory(storage, hot).hide(AtomicDirectory.Mark.RESTORING);
    METADATA.forEach(directory -> storage.deleteTree(hot.child(directory)));
  }

  /** Whether a restore elsewhere has taken the remote tier over since, and has its own history. */
  private boolean isSuperseded() {
    Optional<String> owner = RemoteLink.find(storage, hot).map(RemoteLink::owner);
    return RemoteClaim.find(storage, copy.location())
        .filter(claim -> owner.map(claim.owner()::equals).orElse(claim.table().isSameAs(hot)))
        .isEmpty();
  }

  /** Schemas hold the time at which they were made, so no other table has one of the same. */
  private boolean isOriginal(TableStore present) {
    return present.schemas().all().stream()
        .anyMatch(schema -> copy.schemas().find(schema.id()).equals(Optional.of(schema)));
  }

  /** One without its first schema is remains, and one without a commit or a link holds nothing. */
  private boolean isAnotherInUse(TableStore present) {
    return !isOriginal(present)
        && (RemoteLink.find(storage, hot).isPresent()
            || (present.schemas().find(0).isPresent() && present.snapshots().exists()));
  }

  private boolean isAlive(Location table, RemoteLink owner) {
    try {
      return new SchemaStore(storage, table).exists() && owner.isOf(storage, table);
    } catch (MillraceException unreachable) {
      // Its store may be what was lost.
      return false;
    }
  }

  /** Whether it lacks no file, and no commit that the remote tier keeps for it. */
  boolean isIntact(TableStore present) {
    return Tiering.branchesOf(present).stream()
            .allMatch(
                branch -> MissingFiles.holds(StorageException::isDamage, () -> hasAll(branch)))
        && !RemoteDeletions.hasLostBranch(present, copy.location());
  }

  /** Whether the table has commits that a restore would replace by the remote tier's. */
  boolean isDisputed(TableStore present) {
    return Tiering.branchesOf(present).stream()
        .map(
            branch ->
                new Rewind(branch, BranchCopy.of(branch, copy.location(), copies -> {}), () -> {}))
        .anyMatch(rewind -> MissingFiles.holds(StorageException::isDamage, rewind::isDisputed));
  }

  private boolean hasAll(TableStore branch) {
    long headId = branch.snapshots().lastListed().map(Snapshot::id).orElse(0L);
    Optional<Snapshot> uploaded = branch.at(copy.location()).snapshots().lastListed();
    return uploaded
            .filter(top -> top.id() > headId && !UndoneCommits.include(branch, top))
            .isEmpty()
        && IntegrityCheck.isWhole(branch, copy.location());
  }
}
