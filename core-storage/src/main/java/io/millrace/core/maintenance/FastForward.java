package io.millrace.core.maintenance;

import io.millrace.core.MillraceException;
import io.millrace.core.maintenance.expire.Pins;
import io.millrace.core.metadata.ManifestEntry;
import io.millrace.core.metadata.Snapshot;
import io.millrace.core.metadata.Tag;
import io.millrace.core.scan.plan.LiveFiles;
import io.millrace.core.schema.WriteGuards;
import io.millrace.core.store.BranchStore;
import io.millrace.core.store.CommitUnknownException;
import io.millrace.core.store.TableStore;
import io.millrace.core.value.table.Operation;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Gives the main branch the rows and columns of another, by one commit. */
public final class FastForward {

  private final TableStore main;
  private final TableStore source;
  private final Snapshot target;
  // The source's snapshots, expired ones that it has tagged included, by their fingerprints.
  private final Map<String, Snapshot> known = new HashMap<>();

  public FastForward(TableStore table, String branch) {
    if (branch.equals(BranchStore.MAIN) || !table.isMain()) {
      throw new MillraceException(
          "Cannot fast-forward %s to branch '%s'. Name the table itself, and a branch other than '%s'."
              .formatted(table.name(), branch, BranchStore.MAIN));
    }
    main = table.reopened();
    // The snapshot comes first, so that the schema is never the older of the two.
    Optional<Snapshot> newest = table.onBranch(branch).commitLog().latest();
    source = table.onBranch(branch);
    target = newest.orElseThrow(() -> refusal("the branch has no snapshot. Write to it first"));
  }

  /**
   * Gives the new snapshot.
   *
   * @param isForced whether to give up what the main branch has changed since the two parted
   */
  public Snapshot run(boolean isForced) {
    WriteGuards.requireWritable(main);
    // The branch's own expiry, by any engine, must leave these files to the main one.
    Tag pin = new Pins(source).addForGood(target);
    return CommitUnknownException.undoingIfFailed(
        () -> commit(isForced), () -> source.discard(source.tags().file(pin.name())));
  }

  private Snapshot commit(boolean isForced) {
    versionsOf(source).forEach(version -> known.put(version.fingerprint(), version));
    List<ManifestEntry> files = LiveFiles.all(source, target);
    BranchSchemas schemas = new BranchSchemas(main, source, files, this::refusal);
    List<Snapshot> common =
        versionsOf(main)
            .filter(own -> counterpart(own).isPresent())
            .distinct()
            .sorted(Comparator.comparingLong(Snapshot::id).reversed())
            .toList();
    Snapshot shared = common.isEmpty() ? null : common.get(0);
    return new StateRestore(
            schemas.committer(), source, target, files.stream().map(schemas::renumbered).toList())
        .commit(
            Operation.FAST_FORWARD,
            shared,
            holders(common, files),
            base -> {
              boolean isUnchanged = base == null || isUnchanged(shared, base);
              if (!isUnchanged && !isForced) {
                throw refusal(
                    "the table has %s, which would be lost. Apply them to the branch, or pass force => true"
                        .formatted(
                            shared == null
                                ? "rows of its own"
                                : "had changes since snapshot " + shared.id()));
              }
              return Optional.ofNullable(isUnchanged ? shared : null).flatMap(this::counterpart);
            });
  }

  /** The newest that the two have had in common, and each older one with a further of the files. */
  private List<Snapshot> holders(List<Snapshot> common, List<ManifestEntry> files) {
    Set<String> names =
        files.stream().map(entry -> entry.file().name()).collect(Collectors.toSet());
    List<Snapshot> holders = new ArrayList<>();
    // What they had in common may have expired, and have left its files to the oldest snapshot.
    for (Snapshot version :
        Stream.concat(common.stream(), main.snapshots().earliest().stream()).toList()) {
      if (LiveFiles.any(main, version, entry -> names.remove(entry.file().name()))
          || holders.isEmpty()) {
        holders.add(version);
      }
    }
    return holders;
  }

  /** The branch's snapshot that has the same rows as one of the table's. */
  private Optional<Snapshot> counterpart(Snapshot own) {
    String link = own.restores() ? Snapshot.RESTORES : own.mayChangeRows() ? "" : Snapshot.PARENT;
    return Optional.ofNullable(
        known.getOrDefault(own.fingerprint(), known.get(own.properties().get(link))));
  }

  /** A commit that has expired unseen counts as a change. */
  private boolean isUnchanged(@Nullable Snapshot shared, Snapshot base) {
    return shared == null
        ? !LiveFiles.any(main, base, entry -> true)
        : LongStream.rangeClosed(shared.id() + 1, base.id())
            .mapToObj(main.snapshots()::find)
            .allMatch(found -> found.filter(commit -> !commit.mayChangeRows()).isPresent());
  }

  private static Stream<Snapshot> versionsOf(TableStore branch) {
    return Stream.concat(branch.snapshots().all().stream(), branch.tags().byId().values().stream());
  }

  private MillraceException refusal(String cause) {
    return new MillraceException(
        "Cannot fast-forward table %s to branch '%s': %s."
            .formatted(main.name(), source.branch(), cause));
  }
}
