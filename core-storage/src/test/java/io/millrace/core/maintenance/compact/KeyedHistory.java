package io.millrace.core.maintenance.compact;

import static org.assertj.core.api.Assertions.assertThat;

import io.millrace.core.api.Table;
import io.millrace.core.api.TableView;
import io.millrace.core.commit.TableWrite;
import io.millrace.core.metadata.Snapshot;
import io.millrace.core.options.Options;
import io.millrace.core.runtime.TaskRunner;
import io.millrace.core.testing.PaimonRows;
import io.millrace.core.testing.PaimonTable;
import io.millrace.core.testing.Rows;
import io.millrace.core.testing.Tables;
import io.millrace.core.value.AtomicType;
import io.millrace.core.value.Field;
import io.millrace.core.value.RowKind;
import io.millrace.core.value.Value;
import io.millrace.core.value.predicate.Predicate;
import io.millrace.core.value.table.SystemFields;
import io.millrace.core.version.TableVersion;
import io.millrace.core.write.NewFiles;
import io.millrace.core.write.TaskWriter;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.paimon.table.source.ReadBuilder;
import org.apache.paimon.table.source.StreamTableScan;
import org.apache.paimon.table.system.AuditLogTable;

/**
 * A table with a key, the columns {@code v} and {@code s}, and a plain map of what it must hold.
 */
final class KeyedHistory {
  private static final List<List<Field>> KEYS =
      List.of(
          List.of(new Field(0, "k", AtomicType.INT.notNull())),
          List.of(new Field(0, "name", AtomicType.STRING.notNull())),
          List.of(
              new Field(0, "g", AtomicType.INT.notNull()),
              new Field(1, "name", AtomicType.STRING.notNull())));

  private final Path directory;
  private final Engine engine;
  private final Random random;
  private final List<Field> keys;
  private final List<Field> fields;
  private final Map<Integer, Cells> state = new HashMap<>();
  // Paimon's compaction forgets a delete, so no later record of its key is older.
  private final Map<Integer, Integer> deletedAt = new HashMap<>();

  /** Takes options as {@code key=value;key=value}. */
  KeyedHistory(Path directory, Engine engine, String options, long seed) {
    this.directory = directory;
    this.engine = engine;
    random = new Random(seed);
    keys = KEYS.get(Math.floorMod(seed, KEYS.size()));
    List<Field> columns = new ArrayList<>(keys);
    columns.add(new Field(2, "v", AtomicType.INT));
    columns.add(new Field(3, "s", AtomicType.INT));
    Map<String, String> all = new HashMap<>(Map.of("bucket", "1"));
    all.put("primary-key", keys.stream().map(Field::name).collect(Collectors.joining(",")));
    Stream.of((engine.options + options).split(";"))
        .filter(pair -> !pair.isEmpty())
        .forEach(pair -> all.put(pair.split("=")[0], pair.split("=")[1]));
    fields = Tables.create(directory, columns, List.of(), all).schema().fields();
  }

  Table table() {
    return Tables.open(directory);
  }

  PaimonTable paimon() {
    return new PaimonTable(directory);
  }

  List<List<Object>> expected() {
    return state.entrySet().stream().map(each -> row(each.getKey(), each.getValue())).toList();
  }

  /** Draws records for the keys {@code [from, to)}, and takes them into the model. */
  List<Input> draw(int count, int from, int to, boolean withRetractions) {
    List<Input> inputs = new ArrayList<>();
    // Paimon's flush folds a delete and a later row into that row, and so loses the delete.
    Set<Integer> closed = new HashSet<>();
    for (int i = 0; i < count; i++) {
      int key = random.nextInt(from, to);
      // Paimon's lookup makes a row of a retraction from no sum, and ours does not.
      boolean retracts =
          withRetractions
              && random.nextInt(5) == 0
              && (engine != Engine.SUM || state.containsKey(key));
      RowKind kind = retracts ? engine.retraction : RowKind.INSERT;
      // Under partial-update, the values of a delete would seed the next row.
      Integer value =
          engine == Engine.PARTIAL_UPDATE && (kind == RowKind.DELETE || random.nextBoolean())
              ? null
              : random.nextInt(3);
      Cells cells = new Cells(value, deletedAt.getOrDefault(key, 0) + random.nextInt(4));
      if (closed.contains(key)) {
        continue;
      }
      inputs.add(new Input(kind, row(key, cells)));
      state.compute(key, (each, old) -> merge(old, kind, cells));
      if (kind == RowKind.DELETE) {
        deletedAt.put(key, cells.s());
        if (engine == Engine.PARTIAL_UPDATE) {
          closed.add(key);
        }
      }
    }
    return inputs;
  }

  void write(List<Input> inputs, int taskCount, Map<String, String> options, TaskRunner runner) {
    TableWrite write = table().newWrite(new Options(options));
    List<Field> columns =
        Stream.concat(fields.stream(), Stream.of(SystemFields.VALUE_KIND)).toList();
    List<NewFiles> files = new ArrayList<>();
    for (int task = 0; task < taskCount; task++) {
      int end = inputs.size() * (task + 1) / taskCount;
      try (TaskWriter writer = write.newTaskWriter(task)) {
        for (int from = inputs.size() * task / taskCount; from < end; from += 100) {
          writer.writeWithKinds(
              Rows.toBatch(
                  columns,
                  inputs.subList(from, Math.min(end, from + 100)).stream()
                      .map(Input::withKind)
                      .toList()));
        }
        files.add(writer.finish());
      }
    }
    write.commit(NewFiles.concat(files), runner);
  }

  void write(List<Input> inputs) {
    write(inputs, 1, Map.of(), TaskRunner.SEQUENTIAL);
  }

  void writeInPaimon(List<Input> inputs, String options) throws Exception {
    paimon()
        .write(
            options,
            write -> {
              for (Input input : inputs) {
                org.apache.paimon.data.GenericRow row = PaimonRows.toRow(fields, input.row());
                row.setRowKind(
                    org.apache.paimon.types.RowKind.fromShortString(input.kind().symbol()));
                write.write(row);
              }
            });
  }

  void assertRows(String when) throws Exception {
    Tables.assertSameRows(when, Tables.read(table()), expected());
    Tables.assertSameRows(when + ", in Paimon", drain(paimon().inPaimon(), fields), expected());
  }

  /**
   * The kind and the columns of each changelog record after a snapshot, by key. Paimon must agree.
   */
  Map<List<Object>, List<List<Object>>> changelogAfter(long snapshot) throws Exception {
    long last = lastSnapshot();
    if (last == snapshot) {
      return Map.of();
    }
    Map<String, String> range =
        Map.of(
            "incremental-between",
            snapshot + "," + last,
            "incremental-between-scan-mode",
            "changelog");
    Options inPieces =
        new Options(range)
            .with(Map.of("source.split.open-file-cost", "1 b", "read.batch-size", "7"));
    TableVersion version = TableView.AUDIT_LOG.of(table().version(inPieces));
    List<Field> columns = TableView.AUDIT_LOG.columns(version.schema());
    List<List<Object>> log = Tables.read(version, columns, Predicate.always(), 3);
    assertThat(byKey(streamInPaimon(snapshot, columns)))
        .as("Paimon's stream")
        .isEqualTo(byKey(log));
    assertThat(Tables.read(table().version(inPieces), fields, Predicate.always(), 2))
        .isEqualTo(
            log.stream()
                .filter(record -> ((Value) record.get(0)).asBytes()[0] == '+')
                .map(KeyedHistory::withoutKind)
                .toList());
    return byKey(log);
  }

  Map<List<Object>, List<List<Object>>> byKey(List<List<Object>> log) {
    return log.stream().collect(Collectors.groupingBy(record -> keyOf(withoutKind(record))));
  }

  List<Object> keyOf(List<Object> row) {
    return row.subList(0, keys.size());
  }

  long lastSnapshot() {
    return table().store().commitLog().latest().map(Snapshot::id).orElse(0L);
  }

  static List<Object> withoutKind(List<Object> record) {
    return record.subList(1, record.size());
  }

  static List<Object> logged(RowKind kind, List<Object> row) {
    return Stream.concat(Stream.of(Value.ofString(kind.symbol())), row.stream()).toList();
  }

  /** Its incremental batch reads would return overlapping files in no fixed order. */
  private List<List<Object>> streamInPaimon(long after, List<Field> columns) throws IOException {
    Map<String, String> start = Map.of("scan.snapshot-id", Long.toString(after + 1));
    ReadBuilder builder = new AuditLogTable(paimon().inPaimon().copy(start)).newReadBuilder();
    StreamTableScan scan = builder.newStreamScan();
    List<List<Object>> log = new ArrayList<>();
    long last = lastSnapshot();
    do {
      log.addAll(PaimonRows.drain(columns, builder.newRead().createReader(scan.plan())));
    } while (scan.checkpoint() <= last);
    return log;
  }

  private static List<List<Object>> drain(org.apache.paimon.table.Table table, List<Field> columns)
      throws IOException {
    ReadBuilder builder = table.newReadBuilder();
    return PaimonRows.drain(columns, builder.newRead().createReader(builder.newScan().plan()));
  }

  private Cells merge(Cells old, RowKind kind, Cells next) {
    Cells whole = kind == RowKind.DELETE ? null : next;
    int sign = kind == RowKind.INSERT ? 1 : -1;
    return switch (engine) {
      case DEDUPLICATE -> whole;
      case SEQUENCED -> old != null && old.s() > next.s() ? old : whole;
      case FIRST_ROW -> old == null ? next : old;
      case PARTIAL_UPDATE ->
          whole == null || old == null || next.v() != null ? whole : new Cells(old.v(), next.s());
      case SUM ->
          new Cells(
              (old == null ? 0 : old.v()) + sign * next.v(),
              (old == null ? 0 : old.s()) + sign * next.s());
      case SEQUENCED_SUM ->
          old == null ? next : new Cells(old.v() + next.v(), Math.max(old.s(), next.s()));
    };
  }

  private List<Object> row(int key, Cells cells) {
    String name = "a long common prefix %05d".formatted(key);
    return keys.size() == 2
        ? Rows.of(key / 40, name, cells.v(), cells.s())
        : Rows.of(keys.get(0).name().equals("k") ? key : name, cells.v(), cells.s());
  }

  enum Engine {
    DEDUPLICATE("", RowKind.DELETE),
    SEQUENCED("sequence.field=s;", RowKind.DELETE),
    FIRST_ROW("merge-engine=first-row;", RowKind.INSERT),
    PARTIAL_UPDATE(
        "merge-engine=partial-update;partial-update.remove-record-on-delete=true;", RowKind.DELETE),
    SUM("merge-engine=aggregation;fields.default-aggregate-function=sum;", RowKind.UPDATE_BEFORE),
    SEQUENCED_SUM(
        "merge-engine=aggregation;fields.v.aggregate-function=sum;sequence.field=s;",
        RowKind.INSERT);

    private final String options;
    private final RowKind retraction;

    Engine(String options, RowKind retraction) {
      this.options = options;
      this.retraction = retraction;
    }
  }

  record Input(RowKind kind, List<Object> row) {
    List<Object> withKind() {
      return Stream.concat(row.stream(), Stream.of(Value.ofLong(kind.code()))).toList();
    }
  }

  private record Cells(Integer v, int s) {}
}
