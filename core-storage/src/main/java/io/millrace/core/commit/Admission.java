package io.millrace.core.commit;

import io.millrace.core.MillraceException;
import io.millrace.core.io.StorageException;
import io.millrace.core.metadata.Snapshot;
import io.millrace.core.options.WriteOptions;
import io.millrace.core.store.SideState;
import io.millrace.core.store.TableStore;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Decides whether a table takes a transaction, skips it as a replay, or must stop its writer. */
record Admission(TableStore table, Transaction next) {
  static final SideState<Restore> RESTORED =
      new SideState<>("tier/restored", Restore.class, SideState.Keeping.LOCAL);

  /**
   * An application's newest run of versions that needed no commit, and so cannot have been lost.
   */
  static final SideState<Receipt.Range> EMPTY =
      new SideState<>("tier/empty-", Receipt.Range.class, SideState.Keeping.BACKED_UP);

  private static final Logger LOG = LoggerFactory.getLogger(Admission.class);

  /** Empty for a replay. */
  Optional<Admitted> to(@Nullable Snapshot base) {
    TransactionLog log = new TransactionLog(table);
    Receipt last = log.current(next.application(), base);
    if (next.version() <= last.version()) {
      requireReplay(
          last,
          next.version() == last.version()
              ? Optional.of(last)
              : log.find(next.application(), base, next.version()));
      LOG.warn(
          "Skipped a write to table {}, which has had version {} of application '{}' or a later one",
          table.name(),
          next.version(),
          next.application());
      return Optional.empty();
    }
    Optional<String> gap = gapAfter(last);
    if (gap.isPresent() && !next.acceptsGap()) {
      throw new MillraceException(
          "Cannot write %s %d of '%s' to table %s: %s To go on without those rows, or if there were none, set the option '%s' to %d."
              .formatted(
                  next.isBatch() ? "batch" : "version",
                  next.version(),
                  next.application(),
                  table.name(),
                  gap.get(),
                  WriteOptions.RESUME_AT_BATCH.key(),
                  next.version()));
    }
    return Optional.of(
        new Admitted(
            last.after(next, base == null ? 1 : base.id() + 1),
            gap.isPresent()
                || last.missing().stream().anyMatch(lost -> lost.contains(next.version()))));
  }

  /** False only if the version, were it without rows, could neither leave a gap nor close one. */
  boolean mayMeetGap() {
    return next.acceptsGap()
        || new TransactionLog(table).hasLosses(next.application())
        || RESTORED.in(table).find().isPresent();
  }

  /** Takes the place of the commit of a version without rows, in a table that may be restored. */
  void noteEmpty() {
    long version = next.version();
    if (table.hooks().of(CommitHook.class).anyMatch(hook -> hook.mayLoseCommits(table))) {
      long first =
          emptyRun()
              .filter(run -> run.contains(version - 1) || run.contains(version))
              .map(Receipt.Range::first)
              .orElse(version);
      try {
        EMPTY
            .in(table)
            .put(TransactionLog.key(next.application()), new Receipt.Range(first, version));
      } catch (StorageException e) {
        LOG.warn("Could not note in table {} that version {} was empty", table.name(), version, e);
      }
    }
  }

  /**
   * Where the version's own receipt is gone, a writer that describes its statement in full must
   * match the last.
   */
  private void requireReplay(Receipt last, Optional<Receipt> own) {
    String statement = next.statement();
    String stored =
        own.map(Receipt::statement).orElse(statement.contains(" ") ? last.statement() : "");
    if (!next.isReplayable() || !(stored.startsWith(statement) || statement.startsWith(stored))) {
      throw new MillraceException(
          ("Cannot write version %d of '%s' to table %s: another statement has used that version, so this one may be no replay."
                  + " Nothing was written. If it is one, leave it out. Otherwise give each statement an application of its own, as by the name `t$txn_APP_VERSION`,"
                  + " and RESET the settings '%s' and '%s' after their statement.")
              .formatted(
                  next.version(),
                  next.application(),
                  table.name(),
                  WriteOptions.APPLICATION.key(),
                  WriteOptions.APPLICATION_VERSION.key()));
    }
  }

  /** Says which earlier versions the table lacks, if it does. */
  private Optional<String> gapAfter(Receipt last) {
    if (!last.missing().isEmpty()) {
      long first = last.missing().get(0).first();
      if (first > next.version() && !last.isSure()) {
        return Optional.of(
            "it went back to a snapshot of which it is not known which versions below %d it has."
                .formatted(first));
      }
      return last.missing().stream()
          .filter(lost -> lost.first() < next.version())
          .reduce((earlier, later) -> later)
          .map(
              lost ->
                  lacks(
                      "it was rolled back, fast-forwarded or restored",
                      first,
                      Math.min(lost.last(), next.version() - 1)));
    } else if (last.version() == Receipt.NONE
        ? !next.isBatch()
        : next.version() == last.version() + 1) {
      return Optional.empty();
    }
    // What a restore has lost is unknown, so each version since the last must have been empty.
    return RESTORED
        .in(table)
        .find()
        .filter(restore -> last.origin() <= restore.snapshot)
        .flatMap(
            restore -> {
              long following = last.version() == Receipt.NONE ? 0 : last.version() + 1;
              long first =
                  emptyRun()
                      .filter(run -> run.contains(following))
                      .map(run -> run.last() + 1)
                      .orElse(following);
              return first < next.version()
                  ? Optional.of(
                      lacks(
                          "it was restored to snapshot " + restore.snapshot,
                          first,
                          next.version() - 1))
                  : Optional.empty();
            });
  }

  private String lacks(String cause, long first, long last) {
    if (first == last) {
      return (next.isBatch()
              ? "%s, and lacks this query's batch %d, which the checkpoint counts as written. Write its rows again, as by a query with a new checkpoint that begins where it did."
              : "%s, and lacks version %d. Write it again.")
          .formatted(cause, first);
    }
    return (next.isBatch()
            ? "%s, and lacks this query's batches %d to %d, which the checkpoint counts as written. Write their rows again, as by a query with a new checkpoint that begins where the first of them did."
            : "%s, and lacks the versions %d to %d. Write them again, in order.")
        .formatted(cause, first, last);
  }

  private Optional<Receipt.Range> emptyRun() {
    return EMPTY.in(table).find(TransactionLog.key(next.application()));
  }

  /**
   * @param receipt what the commit is to record
   * @param closesGap whether it has to, even if it changes no row
   */
  record Admitted(Receipt receipt, boolean closesGap) {}

  /** The commit that the last restore reached, or 0. */
  record Restore(long snapshot) {}
}
