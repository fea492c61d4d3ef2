package io.millrace.core.api;

import static org.assertj.core.api.Assertions.assertThat;

import io.millrace.core.metadata.Snapshot;
import io.millrace.core.options.LayoutOptions;
import io.millrace.core.options.LogOptions;
import io.millrace.core.options.Options;
import io.millrace.core.runtime.TaskRunner;
import io.millrace.core.schema.ColumnTree;
import io.millrace.core.testing.InMemory;
import io.millrace.core.testing.PaimonEngine;
import io.millrace.core.testing.RandomData;
import io.millrace.core.testing.Rows;
import io.millrace.core.testing.Tables;
import io.millrace.core.value.ArrayType;
import io.millrace.core.value.AtomicType;
import io.millrace.core.value.DataType;
import io.millrace.core.value.Field;
import io.millrace.core.value.Layout;
import io.millrace.core.value.MapType;
import io.millrace.core.value.RowType;
import io.millrace.core.value.TypeKind;
import io.millrace.core.value.Value;
import io.millrace.core.value.cast.Widening;
import io.millrace.core.value.predicate.Predicate;
import io.millrace.core.value.table.SchemaChange;
import io.millrace.core.value.table.SchemaChange.Position;
import io.millrace.core.version.TableVersion;
import java.math.BigDecimal;
import java.nio.file.Path;
import java.time.temporal.ChronoField;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** Draws changes of the schema between writes, and compares every answer with that of a map. */
class EvolutionModelTest {
  /** So few that names are dropped and used again, and pass from one column to another. */
  private static final List<String> NAMES = List.of("a", "b", "c", "d", "e", "f", "g", "h");

  private static final int KEY_ID = 0;
  private static final int PARTITION_ID = 1;

  @TempDir(factory = InMemory.class)
  Path directory;

  private RandomData data;
  private Table table;
  private final Map<Object, List<Object>> state = new HashMap<>();
  private final Map<Long, Version> history = new TreeMap<>();

  static LongStream seeds() {
    return LongStream.range(0, Long.getLong("millrace.seeds", 20));
  }

  @ParameterizedTest(name = "seed {0}")
  @MethodSource("seeds")
  void alteredTablesAgreeWithTheModel(long seed) throws Exception {
    data = new RandomData(seed);
    String format = data.oneOf(List.of("parquet", "parquet", "orc", "avro"));
    data = data.storableIn(format);
    table = drawTable(format);
    for (int step = 0; step < 5; step++) {
      write();
      for (int i = data.random().nextInt(5); i > 0; i--) {
        alter(drawChange());
      }
      if (data.oneIn(5)) {
        table.compact(TaskRunner.SEQUENTIAL).ifPresent(this::remember);
      }
      check(Map.of(), new Version(fields(), List.copyOf(state.values())));
    }
    history.forEach((id, version) -> check(Map.of("scan.snapshot-id", id.toString()), version));
    if (seed % 3 == 0 && !LogOptions.isLogTable(table.schema().options())) {
      Tables.assertSameRows(
          "Paimon",
          Rows.withSortedMaps(fields(), PaimonEngine.read(table)),
          Rows.withSortedMaps(fields(), List.copyOf(state.values())));
    }
  }

  private Table drawTable(String format) {
    List<Field> fields = new ArrayList<>();
    fields.add(data.field(AtomicType.INT.notNull()));
    fields.add(data.field(AtomicType.BOOLEAN.notNull()));
    fields.addAll(data.fields(4, 2));
    Map<String, String> options =
        new HashMap<>(
            data.oneOf(
                List.of(
                    Map.<String, String>of(),
                    Map.of("bucket", "2", "bucket-key", "c0"),
                    Map.of("bucket", "1", "primary-key", "c0,c1"),
                    Map.of("bucket", "3", "primary-key", "c0,c1", "bucket-key", "c0"))));
    boolean isLog = data.oneIn(3);
    if (isLog) {
      String listed =
          "table.statistics.columns=c0,%s,%s".formatted(fields.get(2).name(), fields.get(3).name());
      options.putAll(Tables.options(data.oneOf(List.of("table.log.format=indexed", listed))));
    }
    if (!isLog || options.containsKey("primary-key")) {
      options.put("file.format", format);
    }
    options.put("parquet.page.row.count.limit", "8");
    return Tables.create(directory, fields, data.oneIn(2) ? List.of("c1") : List.of(), options);
  }

  private void write() {
    int key = Field.indexOf(fields(), KEY_ID);
    int partition = Field.indexOf(fields(), PARTITION_ID);
    List<List<Object>> rows = new ArrayList<>();
    for (int i = data.random().nextInt(data.oneOf(List.of(2, 40))); i >= 0; i--) {
      List<Object> row = new ArrayList<>(data.row(fields()));
      row.set(key, Value.ofLong(data.random().nextInt(30)));
      rows.add(row);
      boolean isKeyed = table.schema().hasPrimaryKey();
      state.put(isKeyed ? List.of(row.get(key), row.get(partition)) : new Object(), row);
    }
    Tables.write(table, rows, 1 + data.random().nextInt(2), 16).ifPresent(this::remember);
  }

  private void remember(Snapshot snapshot) {
    history.put(snapshot.id(), new Version(fields(), List.copyOf(state.values())));
  }

  private void alter(SchemaChange change) {
    List<Field> before = fields();
    table = table.alter(List.of(change));
    state.replaceAll((key, row) -> evolve(row, before, fields()));
  }

  private SchemaChange drawChange() {
    List<String> path = new ArrayList<>();
    List<Field> siblings = fields();
    Field field = data.oneOf(siblings);
    while (true) {
      path.add(field.name());
      List<String> leaf = new ArrayList<>(path);
      DataType type = field.type();
      while (type.layout() == Layout.LIST) {
        Field part = ColumnTree.parts(type).get(0);
        leaf.add(part.name());
        type = part.type();
      }
      if (!(type instanceof RowType struct) || data.oneIn(4)) {
        return drawChange(path, field, siblings, leaf, type);
      }
      path = leaf;
      siblings = struct.fields();
      field = data.oneOf(siblings);
    }
  }

  /** The leaf is what the field holds within any arrays and maps. */
  private SchemaChange drawChange(
      List<String> path, Field field, List<Field> siblings, List<String> leaf, DataType leafType) {
    String freeName =
        Stream.concat(NAMES.stream(), Stream.of("n" + table.schema().id()))
            .filter(name -> Field.named(siblings, name).isEmpty())
            .findFirst()
            .orElseThrow();
    String other = data.oneOf(siblings).name();
    Position position = other.equals(field.name()) ? Position.FIRST : Position.behind(other);
    boolean isFixed = field.id() <= PARTITION_ID;
    int choice = data.random().nextInt(10);
    // Paimon takes a struct for null once all the members that a file has of it are gone.
    if (choice < 2 && !isFixed && siblings.stream().anyMatch(each -> each.id() < field.id())) {
      return new SchemaChange.DropColumn(path, false);
    } else if (choice < 3 && field.id() != PARTITION_ID) {
      return new SchemaChange.RenameColumn(path, freeName);
    } else if (choice < 4) {
      return new SchemaChange.MoveColumn(path, position);
    } else if (choice < 5 && !isFixed) {
      return new SchemaChange.SetNullable(leaf, true);
    } else if (choice < 8 && !isFixed && leafType instanceof AtomicType old) {
      return new SchemaChange.WidenColumn(
          leaf,
          data.oneOf(
              data.atomicTypes().stream()
                  .filter(type -> Widening.between(old, type).isPresent())
                  .toList()));
    } else if (choice < 8 && table.schema().options().get(LayoutOptions.BUCKET) > 0) {
      return new SchemaChange.SetProperty("bucket", data.oneOf(List.of("1", "2", "5")));
    }
    List<String> added = new ArrayList<>(path);
    added.set(path.size() - 1, freeName);
    return new SchemaChange.AddColumn(added, data.type(1).withNullable(true), null, position);
  }

  private void check(Map<String, String> options, Version expected) {
    TableVersion version = table.version(new Options(options));
    List<Field> fields = expected.fields();
    assertThat(version.schema().fields()).isEqualTo(fields);
    for (int query = 0; query < 4; query++) {
      Predicate filter = query == 0 ? Predicate.always() : data.predicate(fields, expected.rows());
      List<Field> columns = fields.stream().map(f -> f.withType(pruned(f.type()))).toList();
      Tables.assertSameRows(
          options + " " + filter,
          Tables.read(version, columns, filter, 2),
          expected.rows().stream()
              .filter(row -> Rows.matches(filter, fields, row))
              .map(row -> evolve(row, fields, columns))
              .toList());
    }
  }

  private DataType pruned(DataType type) {
    if (type instanceof RowType struct && data.oneIn(2)) {
      Field member = data.oneOf(struct.fields());
      return new RowType(List.of(member.withType(pruned(member.type()))), type.nullable());
    }
    return type instanceof ArrayType array
        ? new ArrayType(pruned(array.element()), type.nullable())
        : type;
  }

  private static List<Object> evolve(List<?> row, List<Field> from, List<Field> to) {
    return to.stream()
        .map(
            field -> {
              int at = Field.indexOf(from, field.id());
              return at < 0 ? null : evolve(row.get(at), from.get(at).type(), field.type());
            })
        .toList();
  }

  private static Object evolve(Object cell, DataType from, DataType to) {
    if (cell == null || from.notNull().equals(to.notNull())) {
      return cell;
    } else if (to instanceof AtomicType type) {
      return widen((Value) cell, (AtomicType) from, type);
    } else if (to instanceof RowType struct) {
      return evolve((List<?>) cell, ((RowType) from).fields(), struct.fields());
    }
    return ((List<?>) cell).stream().map(each -> evolve(each, element(from), element(to))).toList();
  }

  private static DataType element(DataType list) {
    return list instanceof MapType map ? map.entry() : ((ArrayType) list).element();
  }

  private static Value widen(Value value, AtomicType from, AtomicType to) {
    String text = value.toText(from);
    return switch (to.kind()) {
      case FLOAT -> Value.ofFloat(Float.parseFloat(text));
      case DOUBLE ->
          Value.ofDouble(
              from.kind() == TypeKind.FLOAT ? Float.parseFloat(text) : Double.parseDouble(text));
      case DECIMAL ->
          Value.ofDecimal(to, new BigDecimal(text).setScale(to.scale()).unscaledValue());
      case TIMESTAMP, TIMESTAMP_LTZ ->
          from.kind() == TypeKind.DATE
              ? Value.ofTimestamp(to, value.asLong() * 86_400_000, 0)
              : Value.ofTimestamp(
                  to,
                  value.asInstant().toEpochMilli(),
                  value.asInstant().get(ChronoField.NANO_OF_SECOND) % 1_000_000);
      default -> value;
    };
  }

  private List<Field> fields() {
    return table.schema().fields();
  }

  private record Version(List<Field> fields, List<List<Object>> rows) {}
}
