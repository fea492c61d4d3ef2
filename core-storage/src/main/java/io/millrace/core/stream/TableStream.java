package io.millrace.core.stream;

import io.millrace.core.MillraceException;
import io.millrace.core.metadata.Snapshot;
import io.millrace.core.metadata.TableSchema;
import io.millrace.core.options.Options;
import io.millrace.core.options.StreamOptions;
import io.millrace.core.plan.ScanPlan;
import io.millrace.core.plan.Section;
import io.millrace.core.plan.StreamPlanner;
import io.millrace.core.predicate.Predicate;
import io.millrace.core.read.ReadSpec;
import io.millrace.core.table.Table;
import io.millrace.core.table.TableVersion;
import io.millrace.core.task.TaskRunner;
import io.millrace.core.types.Field;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Follows a table for one query: finds where each micro-batch ends, and plans what lies between two
 * positions. Unless it must take all that is available, a batch holds either state or changes.
 */
public final class TableStream {
  private static final Logger LOG = LoggerFactory.getLogger(TableStream.class);

  private final Table table;
  private final TableSchema schema;
  private final Options startOptions;
  private final TaskRunner runner;
  private final Commits commits;
  private final StreamPlanner planner;
  private final Readings readings;
  private final Optional<ConsumerMark> consumer;
  // By the position at their beginning, the snapshots that the stream has met and not yet left.
  private final Map<Position, Reading> known = new HashMap<>();
  private long lastSnapshot = Long.MAX_VALUE;
  private @Nullable Long heldSinceNanos;
  private @Nullable Position newest;

  /** Follows the columns of {@code analyzed}, the schema that the query was defined on. */
  public TableStream(Table source, TableSchema analyzed, Options options, TaskRunner runner) {
    Map<String, String> ofReading = new HashMap<>(options.asMap());
    ofReading.keySet().removeIf(StreamOptions::isOfStart);
    TableVersion now = source.version(new Options(ofReading));
    this.table = now.table();
    this.schema = analyzed.withOptions(now.schema().options());
    this.runner = runner;
    startOptions = options.asMap().size() > ofReading.size() ? options : schema.options();
    consumer =
        schema
            .options()
            .find(StreamOptions.CONSUMER)
            .map(id -> new ConsumerMark(now.table().consumers(), id.strip()));
    commits = new Commits(table);
    Table sent = table;
    planner = new StreamPlanner(table.storage(), table.location(), schema, sent::fileSchema);
    readings = new Readings(table, schema, commits, planner);
    if (schema.options().find(StreamOptions.MIN_ROWS).isPresent()
        != schema.options().find(StreamOptions.MAX_DELAY).isPresent()) {
      throw commits.stopped(
          "only one of '%s' and '%s' is set"
              .formatted(StreamOptions.MIN_ROWS.key(), StreamOptions.MAX_DELAY.key()),
          "Set both, or neither.");
    }
    if (consumer.isEmpty()) {
      LOG.warn(
          "The stream of table {} has no '{}', so snapshots can expire before it has read them, which stops it.",
          table.name(),
          StreamOptions.CONSUMER.key());
    }
  }

  /** Where a query without a checkpoint begins. */
  public Position start() {
    Start start = new Start(commits, startOptions);
    Position position =
        consumer
            .filter(id -> !schema.options().get(StreamOptions.IGNORE_CONSUMER))
            .flatMap(ConsumerMark::find)
            .map(start::resuming)
            .orElseGet(start::byMode);
    acknowledge(position);
    return position;
  }

  /** Has the stream end with the snapshot that is the newest now. */
  public void endAtNewest() {
    lastSnapshot = commits.latest().map(Snapshot::id).orElse(0L);
  }

  /**
   * The end of the batch that begins at {@code from}, which is itself if there is nothing to read.
   */
  public Position advance(Position from, boolean withinLimits) {
    consumer.ifPresent(mark -> mark.keepAlive(from));
    known.keySet().removeIf(begin -> begin.snapshot() < from.nextSnapshot());
    Budget budget = new Budget(withinLimits ? schema.options() : Options.EMPTY);
    Position end = from.isComplete() ? from : take(from, budget, reading(from));
    boolean isCaughtUp = false;
    while (end.isComplete()
        && (from.isComplete() || !from.isFull() || !withinLimits)
        && !isCaughtUp) {
      Optional<Position> further;
      try {
        further = takeNextCommit(end, budget);
      } catch (MillraceException e) {
        if (end.equals(from)) {
          throw e;
        }
        // What came before is delivered first. The next batch meets the cause again.
        break;
      }
      isCaughtUp = further.isEmpty();
      if (further.filter(position -> position.pieces() == 0).isPresent()) {
        break;
      }
      end = further.orElse(end);
    }
    newest =
        isCaughtUp && lastSnapshot == Long.MAX_VALUE
            ? end
            : commits.latest().map(commits::endOf).orElse(end);
    return isCaughtUp && withinLimits && isHeldBack(budget) ? from : end;
  }

  /** The end of the newest commit that {@link #advance} has seen. */
  public Optional<Position> newest() {
    return Optional.ofNullable(newest);
  }

  /** The same positions give the same rows, for as long as their snapshots are kept. */
  public ScanPlan plan(Position from, Position to, Predicate filter, int parallelism) {
    if (from.equals(to)) {
      return ScanPlan.EMPTY;
    }
    Snapshot last = commits.at(to);
    if (to.isFull() && from.pieces() == 0 && to.isComplete()) {
      return readings.planState(last, filter, parallelism, runner);
    }
    List<Section> sections = new ArrayList<>();
    for (long id = from.nextSnapshot(); id <= to.snapshot(); id++) {
      Reading reading =
          reading(
                  id == from.snapshot()
                      ? from
                      : id == to.snapshot() ? to : commits.before(commits.changesOf(id), false))
              .get();
      int first = id == from.snapshot() ? from.pieces() : 0;
      int end = id == to.snapshot() && !to.isComplete() ? to.pieces() : reading.pieceCount();
      sections.addAll(
          reading.sections(
              Math.min(first, reading.pieceCount()), Math.min(end, reading.pieceCount()), filter));
    }
    return planner.pack(sections, schema.hasPrimaryKey() && !to.isFull(), parallelism);
  }

  /** What tasks need to read a plan. Without {@code withRetractions}, those are left out. */
  public ReadSpec readSpec(
      ScanPlan plan, List<Field> columns, Predicate filter, boolean withRetractions) {
    return new ReadSpec(
        table.storage(), schema, plan.fileSchemas(), columns, filter, withRetractions);
  }

  /** Lets the table expire what lies before a position. */
  public void acknowledge(Position position) {
    consumer.ifPresent(mark -> mark.moveTo(position));
  }

  private Optional<Position> takeNextCommit(Position end, Budget budget) {
    return commits
        .after(end)
        .filter(commit -> commit.id() <= lastSnapshot)
        .map(
            commit -> {
              Position begin = commits.before(commit, false);
              Supplier<Reading> changes = readings.changes(commit);
              return take(
                  begin, budget, () -> known.computeIfAbsent(begin, unknown -> changes.get()));
            });
  }

  private static Position take(Position from, Budget budget, Supplier<Reading> source) {
    if (!budget.isCounted()) {
      return from.after(Position.ALL);
    }
    Reading reading = source.get();
    int done = from.pieces();
    while (done < reading.pieceCount() && budget.admits(reading.piece(done))) {
      done++;
    }
    return from.after(done < reading.pieceCount() ? done : Position.ALL);
  }

  private Supplier<Reading> reading(Position within) {
    Snapshot snapshot = commits.at(within);
    Supplier<Reading> fresh =
        within.isFull() ? () -> readings.state(snapshot, runner) : readings.changes(snapshot);
    return () -> known.computeIfAbsent(within.after(0), unknown -> fresh.get());
  }

  private boolean isHeldBack(Budget budget) {
    int minRows = schema.options().find(StreamOptions.MIN_ROWS).orElse(0);
    if (budget.rows() > 0 && budget.rows() < minRows && lastSnapshot == Long.MAX_VALUE) {
      heldSinceNanos = Objects.requireNonNullElse(heldSinceNanos, System.nanoTime());
      if (System.nanoTime() - heldSinceNanos
          < schema.options().find(StreamOptions.MAX_DELAY).orElseThrow().toNanos()) {
        return true;
      }
    }
    heldSinceNanos = null;
    return false;
  }
}
