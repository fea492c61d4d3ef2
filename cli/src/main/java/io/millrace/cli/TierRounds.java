package io.millrace.cli;

import io.millrace.core.MillraceException;
import io.millrace.core.api.Table;
import io.millrace.core.options.Options;
import io.millrace.core.options.TierOptions;
import io.millrace.core.runtime.TaskRunner;
import io.millrace.core.tier.Pass;
import io.millrace.core.tier.Tiering;
import java.io.PrintWriter;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.function.Supplier;

/** Gives each of some tables a pass, and prints what is new since the round before. */
final class TierRounds {
  private static final String LISTING = "";

  private final Supplier<List<Source>> tables;
  private final boolean areNamed;
  private final Options catalogOptions;
  private final PrintWriter out;
  private final PrintWriter err;
  private final Map<String, String> errors = new ConcurrentHashMap<>();
  private final Map<String, OptionalLong> uploaded = new ConcurrentHashMap<>();

  /**
   * Prepares the rounds.
   *
   * @param areNamed whether it is an error for a table to be missing or to have no remote tier
   */
  TierRounds(
      Supplier<List<Source>> tables,
      boolean areNamed,
      Options catalogOptions,
      PrintWriter out,
      PrintWriter err) {
    this.tables = tables;
    this.areNamed = areNamed;
    this.catalogOptions = catalogOptions;
    this.out = out;
    this.err = err;
  }

  /** False if a table failed. Throws if the tables cannot be listed, which is likely a mistake. */
  boolean first() throws InterruptedException {
    tier(tables.get());
    if (errors.isEmpty() && uploaded.isEmpty()) {
      out.println(
          "No table has a remote tier. Set 'remote.data.dir' on one, or with --conf for all.");
    }
    return errors.isEmpty();
  }

  void next() throws InterruptedException {
    try {
      tier(tables.get());
      errors.remove(LISTING);
    } catch (MillraceException e) {
      report(LISTING, e);
    }
  }

  private void tier(List<Source> sources) throws InterruptedException {
    ExecutorService threads =
        Executors.newFixedThreadPool(catalogOptions.get(TierOptions.TABLE_THREADS));
    try {
      threads.invokeAll(
          sources.stream().map(source -> Executors.callable(() -> tier(source))).toList());
    } finally {
      threads.shutdownNow();
    }
  }

  private void tier(Source source) {
    try {
      Tiering tiering =
          source
              .table()
              .get()
              .map(table -> new Tiering(table.store(), catalogOptions))
              .orElse(null);
      if (tiering != null && (areNamed || tiering.isEnabled())) {
        report(source.name(), tiering.pass(TaskRunner.SEQUENTIAL));
      } else if (areNamed) {
        throw new MillraceException(
            "There is no such table. Check the name; if it was lost, call sys.restore.");
      }
    } catch (RuntimeException | OutOfMemoryError | LinkageError e) {
      report(source.name(), e);
    }
  }

  private void report(String name, Pass pass) {
    OptionalLong snapshot = pass.uploadedSnapshot();
    boolean hadFailed = errors.remove(name) != null;
    if (!snapshot.equals(uploaded.put(name, snapshot)) || hadFailed || pass.files() > 0) {
      out.println(
          "%s: %s in %s; copied %d files, %d bytes"
              .formatted(
                  name,
                  snapshot.isPresent()
                      ? "snapshot " + snapshot.getAsLong() + " is"
                      : "its schema is",
                  pass.remote(),
                  pass.files(),
                  pass.bytes()));
    }
  }

  private void report(String name, Throwable failure) {
    String reason = ErrorMessages.explain(failure);
    if (!reason.equals(errors.put(name, reason))) {
      err.println((name.equals(LISTING) ? "Error: " : "Error in " + name + ": ") + reason);
    }
  }

  /** A table that is opened anew for each pass. */
  record Source(String name, Supplier<Optional<Table>> table) {}
}
