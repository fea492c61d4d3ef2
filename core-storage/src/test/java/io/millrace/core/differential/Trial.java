package io.millrace.core.differential;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.millrace.core.api.Table;
import io.millrace.core.io.LocalStorage;
import io.millrace.core.io.Storage;
import io.millrace.core.maintenance.expire.Upkept;
import io.millrace.core.metadata.Snapshot;
import io.millrace.core.options.CompactionOptions;
import io.millrace.core.options.Options;
import io.millrace.core.store.SnapshotStore;
import io.millrace.core.testing.Feeds;
import io.millrace.core.testing.PaimonTable;
import io.millrace.core.testing.RandomData;
import io.millrace.core.value.Field;
import io.millrace.core.value.Location;
import io.millrace.core.value.table.TableDefinition;
import java.io.IOException;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.NavigableSet;
import java.util.Set;
import java.util.StringJoiner;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.stream.LongStream;

/** One seed: a table and a history, played on a writer and on the model, and then queried. */
final class Trial {
  private static final int QUERIES_PER_VERSION = 2;
  private static final boolean ASKS_WRITER = Boolean.getBoolean("millrace.askPaimon");

  private final long seed;
  private final RandomData data;
  private final Writer writer;
  private final TableDrawing table;
  private final List<Step> history;
  private final Path warehouse;
  private final MillraceDriver millrace;
  private final PaimonDriver paimon;
  private final NavigableMap<Long, Model.State> snapshots = new TreeMap<>();
  // With those in the middle of a delete, for which the model has no state.
  private final NavigableSet<Long> unexpired = new TreeSet<>();
  private final List<String> log = new ArrayList<>();
  private final Set<String> covered = new HashSet<>();

  Trial(long seed, Path warehouse) {
    this.seed = seed;
    this.data = new RandomData(seed);
    this.writer = Writer.of(seed);
    RandomData turns = new RandomData(~seed);
    this.table = new TableDrawing(data, turns, writer, TableDrawing.movesKeys(seed));
    this.history = HistoryDrawing.draw(data, turns, table);
    this.warehouse = warehouse;
    this.paimon = new PaimonDriver(warehouse, writer.includesMillrace());
    this.millrace = new MillraceDriver(paimon.directory());
  }

  /**
   * Changes the thread's class loader. A failure leaves the table on disk, with its report.
   *
   * @return what each engine did, if Millrace was among the writers
   */
  Set<String> run() {
    Storage storage = new LocalStorage(false);
    storage.deleteTree(Location.of(warehouse));
    Thread.currentThread().setContextClassLoader(Releases.NEWEST);
    try {
      query(play());
    } catch (Exception | AssertionError | LinkageError e) {
      AssertionError failure = new AssertionError(report(), e);
      StringWriter text = new StringWriter();
      failure.printStackTrace(new PrintWriter(text));
      storage.overwrite(
          Location.of(warehouse.resolve("failure.txt")), text.toString().getBytes(UTF_8));
      storage.overwrite(Location.of(warehouse.resolve("records.txt")), records().getBytes(UTF_8));
      throw failure;
    }
    storage.deleteTree(Location.of(warehouse));
    return covered;
  }

  private Model.State play() throws Exception {
    if (writer.since(Writer.PAIMON)) {
      return play(
          switch (writer) {
            case BOTH -> List.of(paimon, millrace);
            case MILLRACE -> List.of(millrace);
            default -> List.of(paimon);
          });
    }
    ClassLoader release = Releases.old(writer.oldRelease());
    Thread.currentThread().setContextClassLoader(release);
    Model.State newest = play(List.of(Releases.driver(release, warehouse)));
    Thread.currentThread().setContextClassLoader(Releases.NEWEST);
    return newest;
  }

  private Model.State play(List<Driver> drivers) throws Exception {
    Model model = new Model(table);
    data.oneOf(drivers).create(table.definition());
    SnapshotStore store = millrace.open().store().snapshots();
    List<Replay> replays =
        writer.includesMillrace() && table.producer() != Producer.NONE
            ? List.of(
                new Replay("Millrace", millrace::changelog, table),
                new Replay("Paimon", paimon::changelog, table))
            : List.of();
    long known = 0;
    for (Step step : history) {
      Driver drawn = data.oneOf(drivers);
      // Paimon's overwrite leaves a key's row in a partition that stays.
      Driver driver =
          step.needsMillrace() || (table.keysMove() && step instanceof Step.Overwrite)
              ? millrace
              : drawn;
      log.add(driver.getClass().getSimpleName() + ": " + step);
      step.play(driver);
      model.turnOf(driver);
      step.play(model);
      long latest = store.lastListed().map(Snapshot::id).orElse(0L);
      // A write and the compaction that it sets off show the same rows; a delete goes file by file.
      long first = step instanceof Step.Delete ? Math.max(latest, known + 1) : known + 1;
      for (long id = first; id <= latest; id++) {
        snapshots.put(id, model.state());
        log.add("  = snapshot " + id);
      }
      LongStream.rangeClosed(known + 1, latest).forEach(unexpired::add);
      checkFeed(known + 1, latest, store);
      for (Replay replay : replays) {
        replay.follow(driver, step, known + 1, latest);
        if (isLogged(step, latest)) {
          replay.check(model.state());
        }
      }
      known = latest;
      if (writer.includesMillrace()) {
        forgetExpired(step, store);
        noteCoverage(driver, step);
      }
      if (ASKS_WRITER && !table.hidesRowsFromPaimon()) {
        new Queries(data, Map.of(), model.state()).checkWholeTable("The writer", drivers.get(0));
      }
    }
    return model.state();
  }

  /** The states that it is compared with are those that the queries hold to the model. */
  private void checkFeed(long first, long last, SnapshotStore store) {
    Table opened = millrace.open();
    for (long id = first; id <= last; id++) {
      if (store.find(Math.max(1, id - 1)).isPresent()) {
        // A compaction may store a set or a bitmap in other bytes.
        boolean keepsRows =
            store.find(id).orElseThrow().commit().kind() == Snapshot.Kind.COMPACT
                && table.rules().engine() != Rules.Engine.APPEND;
        Feeds.assertExact(
            opened,
            id,
            keepsRows ? List.of() : Feeds.expected(opened, id),
            new RandomData(seed + id));
      }
    }
  }

  /** Whether the changelog must have every change up to this step. */
  private boolean isLogged(Step step, long latest) {
    if (table.producer() == Producer.INPUT || latest == 0 || step.equals(new Step.Compact(true))) {
      return true;
    }
    int top = CompactionOptions.topLevel(new Options(table.definition().options()));
    return millrace.hasReached(table.producer() == Producer.LOOKUP ? 1 : top, latest);
  }

  private void forgetExpired(Step step, SnapshotStore store) throws IOException {
    List<Long> stored = store.all().stream().map(Snapshot::id).toList();
    int kept = unexpired.size();
    if (step instanceof Step.Expire expire) {
      kept = Math.min(kept, expire.kept());
    } else if (table.definition().options().containsKey("snapshot.num-retained.min")) {
      kept = Math.max(stored.size(), Math.min(kept, TableDrawing.RETAINED_SNAPSHOTS));
    }
    while (unexpired.size() > kept) {
      snapshots.remove(unexpired.pollFirst());
    }
    assertThat(stored).as("snapshots").containsExactlyElementsOf(unexpired);
    new Upkept(new PaimonTable(millrace.directory())).assertWhole();
  }

  private void noteCoverage(Driver driver, Step step) {
    String engine = driver == millrace ? "Millrace " : "Paimon ";
    covered.add(engine + step.kind());
    if (step instanceof Step.Write) {
      table.features().forEach(feature -> covered.add(engine + feature));
    }
  }

  private boolean isReadByPaimon(long snapshot) {
    return !table.hidesLevelZeroFromPaimon() || millrace.hasReached(1, snapshot);
  }

  private void query(Model.State newest) throws Exception {
    Queries ofNewest = new Queries(data, Map.of(), newest);

    Table opened = millrace.open();
    checkMillrace(opened, ofNewest, newest);
    if (!unexpired.isEmpty()) {
      // Again, with the columns that the table has in the end.
      checkFeed(unexpired.first(), unexpired.last(), opened.store().snapshots());
    }
    snapshots.forEach((id, state) -> checkMillrace(opened, ofSnapshot(id), state));
    if (writer.includesMillrace() && !snapshots.isEmpty() && isReadByPaimon(snapshots.lastKey())) {
      ofNewest.checkWholeTable("Paimon", paimon);
      ofNewest.checkLookup(paimon, table.formats().contains("orc"));
      long past = data.oneOf(List.copyOf(snapshots.keySet()));
      // Paimon applies today's options to a snapshot's columns, and fails if the names differ.
      if (isReadByPaimon(past)
          && namedByOptions(snapshots.get(past)).equals(namedByOptions(newest))) {
        ofSnapshot(past).checkLookup(paimon, table.formats().contains("orc"));
      }
    }
  }

  private static List<String> namedByOptions(Model.State state) {
    return Column.names(state.columns(), column -> !column.isPlain());
  }

  private Queries ofSnapshot(long id) {
    return new Queries(data, Map.of("scan.snapshot-id", Long.toString(id)), snapshots.get(id));
  }

  private void checkMillrace(Table opened, Queries queries, Model.State state) {
    queries.checkWholeTable(opened);
    List<Field> fields = Column.fields(state.columns());
    List<List<Object>> written = new ArrayList<>();
    for (Step step : history) {
      if (step instanceof Step.Write write && write.fields().equals(fields)) {
        write.events().forEach(event -> written.add(event.row()));
      }
    }
    for (int i = 0; i < QUERIES_PER_VERSION; i++) {
      queries.checkDrawnQuery(opened, written);
    }
  }

  /** Every record of every write; the report shows only the first few. */
  private String records() {
    StringJoiner lines = new StringJoiner("\n");
    for (Step step : history) {
      if (step instanceof Step.Write write) {
        lines.add("write " + Queries.describe(write.fields()));
        write.events().forEach(event -> lines.add(event.toString()));
      } else if (step instanceof Step.Overwrite overwrite) {
        lines.add("overwrite " + overwrite.events());
      } else if (step instanceof Statement merge) {
        lines.add(
            "delete %s%nupdate %s%ninsert %s"
                .formatted(merge.deletes(), merge.updates(), merge.inserts()));
      }
    }
    return lines.toString();
  }

  private String report() {
    TableDefinition definition = table.definition();
    return "Seed %d, written by %s into %s%n%s partitioned by %s%n%s%n%s%n%s"
        .formatted(
            seed,
            writer,
            warehouse,
            Queries.describe(definition.fields()),
            definition.partitionKeys(),
            definition.options(),
            table.rules(),
            String.join("\n", log));
  }
}
