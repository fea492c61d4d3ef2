package io.millrace.core.tier;

import io.millrace.core.MillraceException;
import io.millrace.core.options.Options;
import io.millrace.core.options.TierOptions;
import io.millrace.core.runtime.TaskRunner;
import io.millrace.core.store.TableStore;
import io.millrace.core.tier.remote.RemoteLink;
import java.time.Clock;
import java.util.List;
import java.util.stream.Stream;

/**
 * Keeps a table's remote tier up to date, with all its branches. Any number of passes may run at
 * once, beside writers.
 *
 * <pre>{@code
 * Tiering tiering = new Tiering(table, catalogOptions);
 * if (tiering.isEnabled()) {
 *   Pass pass = tiering.pass(runner);
 * }
 * }</pre>
 */
public record Tiering(TableStore table, Options catalogOptions, Clock clock) {

  public Tiering(TableStore table, Options catalogOptions) {
    this(table, catalogOptions, Clock.systemUTC());
  }

  /** Whether a remote directory is set, or ever was used: files may be there alone. */
  public boolean isEnabled() {
    return TierOptions.remoteDirectory(catalogOptions).isPresent()
        || RemoteLink.isTiered(table.storage(), table.location(), table.schema().options());
  }

  /** The table's options over the catalog's. */
  public Options options() {
    return catalogOptions.with(table.schema().options().asMap());
  }

  /**
   * Uploads, makes a recovery point if one is due, evicts and cleans. {@link #status} keeps a
   * failure.
   */
  public Pass pass(TaskRunner runner) {
    return run(runner, true);
  }

  /**
   * Deletes from the remote tier what has expired. What holds older files must be there first, so
   * it uploads too. Does nothing to a table without a remote tier.
   */
  public void clean() {
    if (RemoteLink.find(table.storage(), table.location()).isPresent()) {
      run(TaskRunner.SEQUENTIAL, false);
    }
  }

  /** It asks nothing of the remote tier. */
  public TierStatus status() {
    return TierStatus.of(table, clock.millis());
  }

  /** The main branch and those others that have a schema. */
  static List<TableStore> branchesOf(TableStore main) {
    return Stream.concat(
            Stream.of(main),
            main.branches().roots().keySet().stream()
                .skip(1)
                .flatMap(name -> main.findBranch(name).stream()))
        .toList();
  }

  private Pass run(TaskRunner runner, boolean isWhole) {
    String name = table.name();
    TableStore main =
        table
            .openMain()
            .orElseThrow(
                () ->
                    new MillraceException(
                        "Cannot tier table %s: it has been dropped, renamed or lost. If it was lost, call sys.restore."
                            .formatted(name)));
    Tiering current = new Tiering(main, catalogOptions, clock);
    if (!current.isEnabled()) {
      throw new MillraceException(
          "Cannot tier table %s: it has no remote tier. Set '%s' on the table or on the catalog."
              .formatted(name, TierOptions.REMOTE_DIRECTORY.key()));
    }
    return new PassRun(main, current.options(), runner, clock).run(catalogOptions, isWhole);
  }
}
