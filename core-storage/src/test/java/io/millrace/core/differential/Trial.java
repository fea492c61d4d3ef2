package io.millrace.core.differential;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.millrace.core.fs.LocalStorage;
import io.millrace.core.fs.Location;
import io.millrace.core.fs.Storage;
import io.millrace.core.metadata.Snapshot;
import io.millrace.core.metadata.SnapshotStore;
import io.millrace.core.table.Table;
import io.millrace.core.table.TableDefinition;
import io.millrace.core.testing.RandomData;
import io.millrace.core.types.Field;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.StringJoiner;
import java.util.TreeMap;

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
  private final List<String> log = new ArrayList<>();

  Trial(long seed, Path warehouse) {
    this.seed = seed;
    this.data = new RandomData(seed);
    this.writer = Writer.of(seed);
    this.table = new TableDrawing(data, writer);
    this.history = HistoryDrawing.draw(data, table);
    this.warehouse = warehouse;
    this.paimon = new PaimonDriver(warehouse);
    this.millrace = new MillraceDriver(paimon.directory());
  }

  /** Changes the thread's class loader. A failure leaves the table on disk, with its report. */
  void run() {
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
    Model model = new Model(table.rules(), table.columns());
    data.oneOf(drivers).create(table.definition());
    SnapshotStore store = millrace.open().snapshots();
    long known = 0;
    for (Step step : history) {
      Driver driver = data.oneOf(drivers);
      log.add(driver.getClass().getSimpleName() + ": " + step);
      step.play(driver);
      step.play(model);
      long latest = store.latest().map(Snapshot::id).orElse(0L);
      // A write and the compaction that it sets off show the same rows; a delete goes file by file.
      long first = step instanceof Step.Delete ? Math.max(latest, known + 1) : known + 1;
      for (long id = first; id <= latest; id++) {
        snapshots.put(id, model.state());
        log.add("  = snapshot " + id);
      }
      known = latest;
      if (ASKS_WRITER && !table.hidesRowsFromPaimon()) {
        new Queries(data, Map.of(), model.state()).checkWholeTable("The writer", drivers.get(0));
      }
    }
    return model.state();
  }

  private void query(Model.State newest) throws Exception {
    Queries ofNewest = new Queries(data, Map.of(), newest);

    Table opened = millrace.open();
    checkMillrace(opened, ofNewest, newest);
    snapshots.forEach((id, state) -> checkMillrace(opened, ofSnapshot(id), state));
    if (writer.includesMillrace() && !snapshots.isEmpty()) {
      ofNewest.checkWholeTable("Paimon", paimon);
      ofNewest.checkLookup(paimon);
      long past = data.oneOf(List.copyOf(snapshots.keySet()));
      // Paimon applies today's options to a snapshot's columns, and fails if the names differ.
      if (namedByOptions(snapshots.get(past)).equals(namedByOptions(newest))) {
        ofSnapshot(past).checkLookup(paimon);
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
