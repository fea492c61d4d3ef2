package io.millrace.core.tier;

import io.millrace.core.MillraceException;
import io.millrace.core.io.Storage;
import io.millrace.core.io.StorageException;
import io.millrace.core.metadata.Snapshot;
import io.millrace.core.options.Options;
import io.millrace.core.options.TierOptions;
import io.millrace.core.runtime.TaskRunner;
import io.millrace.core.store.AtomicDirectory;
import io.millrace.core.store.Hooks;
import io.millrace.core.store.TableStore;
import io.millrace.core.tier.remote.RemoteClaim;
import io.millrace.core.tier.remote.RemoteLink;
import io.millrace.core.value.Location;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import java.util.OptionalLong;
import org.jspecify.annotations.Nullable;

/**
 * Mends a table's damaged files from its remote tier, in place. One that is not whole then is
 * brought back from there, with its commits under their own ids, and is hidden until it is. A
 * restore that fails can be run again.
 *
 * @param remote the table's remote directory, or the catalog's that holds it
 * @param snapshotId the commit of the main branch to stop at; by default the newest
 */
public record Restore(
    Storage storage,
    Location hot,
    String name,
    String remote,
    OptionalLong snapshotId,
    Hooks hooks,
    TaskRunner runner) {

  /** Takes the catalog's settings for tiers. */
  public Result run(Options catalogOptions) {
    Location directory = directory();
    MetadataRepair metadata = new MetadataRepair(storage, hot, directory, hooks);
    boolean isLinked = metadata.run(catalogOptions);
    TableStore copy = open(directory);
    Options options = catalogOptions.with(copy.schema().options().asMap());
    Transfers transfers = new Transfers(storage, options, runner, "Restore files of " + name);
    Optional<TableStore> present =
        isLinked ? TableStore.open(storage, hot, name, hooks) : Optional.empty();
    List<FileRepair> repairs =
        present.map(Tiering::branchesOf).orElse(List.of()).stream()
            .map(branch -> new FileRepair(branch, directory, transfers))
            .toList();
    repairs.forEach(FileRepair::run);

    RestoreSite site = new RestoreSite(storage, hot, name, copy);
    if (present.isEmpty()) {
      site.requireNoOtherTable();
    } else if (site.isDisputed(present.get())) {
      if (snapshotId.isEmpty()) {
        throw refusal(
            "it has made other commits in place of the remote tier's, and would lose them. Save their"
                + " rows, and name the remote tier's commit to go back to: snapshot => "
                + copy.snapshots().lastListed().map(Snapshot::id).orElse(0L));
      }
    } else if (site.isIntact(present.get())) {
      repairs.forEach(this::requireReadable);
      if (metadata.mended().files() + transfers.files() == 0) {
        throw refusal(
            ("it is intact. To go back, call sys.rollback. To replace it all the same, delete %s by"
                    + " other means than DROP TABLE, which cleans the remote tier too")
                .formatted(hot));
      } else if (snapshotId.isEmpty()) {
        Snapshot newest = present.get().latest();
        return result(directory, newest, OptionalLong.empty(), metadata, transfers);
      }
    }
    site.saveLastCommits(new Transfers(storage, options, runner, "Upload files of " + name));
    copy = open(directory);
    Snapshot last = lastCommit(copy);

    site.clear();
    // A new owner stops the passes of the old table, wherever they still run.
    RemoteLink link = RemoteLink.fresh(directory, catalogOptions);
    link.claimFor(storage, hot);
    RemoteLink.NOTE.in(storage, hot).create("", link);

    OptionalLong point = OptionalLong.empty();
    for (TableStore branch : Tiering.branchesOf(copy)) {
      Download download = new Download(branch, branch.at(hot), transfers);
      if (branch.isMain()) {
        point = download.upTo(last);
      } else {
        Snapshot newest = branch.snapshots().lastListed().orElse(null);
        // Otherwise its first upload did not end.
        if (newest == null || newest.schemaId() <= branch.schema().id()) {
          download.upTo(newest);
        }
      }
    }
    if (!link.isClaimed(storage) || !link.isOf(storage, hot)) {
      throw refusal("another restore has begun meanwhile. Wait for that one");
    }
    new AtomicDirectory(storage, hot).unmark(AtomicDirectory.Mark.RESTORING);
    return result(directory, last, point, metadata, transfers);
  }

  private void requireReadable(FileRepair branch) {
    try {
      branch.verify();
    } catch (StorageException e) {
      if (!e.isDamage()) {
        throw e;
      }
      throw new MillraceException(
          "Cannot restore table %s: the remote tier has no good copy of a file. Go back with sys.rollback. %s"
              .formatted(name, e.getMessage()),
          e);
    }
  }

  private static Result result(
      Location directory,
      @Nullable Snapshot last,
      OptionalLong point,
      MetadataRepair metadata,
      Transfers transfers) {
    return new Result(
        directory,
        last == null ? OptionalLong.empty() : OptionalLong.of(last.id()),
        last == null ? OptionalLong.empty() : OptionalLong.of(last.commit().timeMillis()),
        point,
        metadata.mended().files() + transfers.files(),
        metadata.mended().bytes() + transfers.bytes());
  }

  private Location directory() {
    String typed = remote.strip();
    boolean isRelative = !typed.isEmpty() && !typed.startsWith("/") && !typed.contains(":/");
    Location given =
        TierRules.directory(
            isRelative ? Location.of(Path.of(typed)).text() : typed, hot, "restore table " + name);
    return RemoteClaim.find(storage, given).isPresent()
        ? given
        : new RemoteRoot(storage, given)
            .find(hot)
            .orElseThrow(
                () ->
                    refusal(
                        "%s is no table's remote tier, and holds none of that name. Give the '%s' that the table or its catalog had"
                            .formatted(given, TierOptions.REMOTE_DIRECTORY.key())));
  }

  private TableStore open(Location directory) {
    return TableStore.open(storage, directory, name, hooks)
        .orElseThrow(
            () ->
                refusal(
                    "nothing was uploaded to %s. Delete that directory, and create the table anew"
                        .formatted(directory)));
  }

  private @Nullable Snapshot lastCommit(TableStore copy) {
    if (snapshotId.isEmpty()) {
      try {
        return copy.latest();
      } catch (StorageException e) {
        if (!e.isMissing()) {
          throw e;
        }
        throw refusal(
            "the remote tier has lost its newest snapshot. Name an older one of %s with 'snapshot'"
                .formatted(copy.location().child("snapshot")));
      }
    }
    List<Long> ids = copy.snapshots().ids();
    return copy.snapshots()
        .find(snapshotId.getAsLong())
        .orElseThrow(
            () ->
                refusal(
                    "the remote tier has no snapshot %d%s. Choose another, or leave it out"
                        .formatted(
                            snapshotId.getAsLong(),
                            ids.isEmpty()
                                ? ""
                                : ", only %d to %d"
                                    .formatted(ids.get(0), ids.get(ids.size() - 1)))));
  }

  private MillraceException refusal(String cause) {
    return RestoreSite.refusal(name, cause);
  }

  /**
   * The point reached.
   *
   * @param snapshot the main branch's newest commit, if it has one
   * @param timeMillis when that was committed
   * @param recoveryPoint the one that the restore began from, if there was one
   * @param files how many were copied; log files stay remote
   */
  public record Result(
      Location remote,
      OptionalLong snapshot,
      OptionalLong timeMillis,
      OptionalLong recoveryPoint,
      long files,
      long bytes) {}
}
