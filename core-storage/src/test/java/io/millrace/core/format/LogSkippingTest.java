package io.millrace.core.format;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.millrace.core.api.Table;
import io.millrace.core.options.Options;
import io.millrace.core.scan.plan.ScanPlan;
import io.millrace.core.scan.read.ReadMetrics;
import io.millrace.core.scan.read.ReadSpec;
import io.millrace.core.scan.read.SplitOpener;
import io.millrace.core.testing.InMemory;
import io.millrace.core.testing.RandomData;
import io.millrace.core.testing.Rows;
import io.millrace.core.testing.Tables;
import io.millrace.core.value.AtomicType;
import io.millrace.core.value.DataType;
import io.millrace.core.value.Field;
import io.millrace.core.value.TypeKind;
import io.millrace.core.value.Value;
import io.millrace.core.value.predicate.Predicate;
import io.millrace.core.value.table.SchemaChange;
import io.millrace.core.version.TableVersion;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** Skipping batches by their statistics never changes what a table returns. */
class LogSkippingTest {
  private static final int BATCH_ROWS = 4096;

  @TempDir(factory = InMemory.class)
  Path directory;

  static LongStream seeds() {
    return LongStream.range(0, Long.getLong("millrace.seeds", 4));
  }

  @ParameterizedTest
  @MethodSource("seeds")
  void aFilterFindsTheSameRowsUnderEvolvingSchemasAndSettings(long seed) {
    RandomData data = new RandomData(seed);
    List<Field> fields =
        Stream.of(
                AtomicType.INT,
                AtomicType.FLOAT,
                AtomicType.DOUBLE,
                AtomicType.STRING,
                data.oneOf(data.atomicTypes()))
            .map(data::field)
            .toList();
    Table table =
        Tables.create(
            directory,
            fields,
            List.of(),
            Tables.options("table.statistics.columns=*;write-only=true"));
    List<List<SchemaChange>> steps =
        List.of(
            List.of(),
            List.of(
                new SchemaChange.WidenColumn(List.of("c0"), AtomicType.BIGINT),
                new SchemaChange.WidenColumn(List.of("c1"), AtomicType.DOUBLE),
                new SchemaChange.SetProperty("table.statistics.columns", "c1,c2,c3"),
                new SchemaChange.SetProperty("table.log.arrow.compression.type", "lz4_frame")),
            List.of(
                new SchemaChange.RenameColumn(List.of("c2"), "renamed"),
                new SchemaChange.DropColumn(List.of("c4"), false),
                new SchemaChange.AddColumn(
                    List.of("c2"), AtomicType.DOUBLE, null, SchemaChange.Position.FIRST)));
    for (List<SchemaChange> changes : steps) {
      table = changes.isEmpty() ? table : table.alter(changes);
      Tables.write(table, batches(data, table.schema().fields()));
    }

    List<Field> columns = table.schema().fields();
    List<List<Object>> all = Tables.read(table);
    assertThat(all.size()).isEqualTo(steps.size() * 3 * BATCH_ROWS);
    Map<List<Object>, Long> copies = count(all);
    TableVersion version = table.version(Options.EMPTY);
    ReadMetrics metrics = new ReadMetrics();
    for (int query = 0; query < 30; query++) {
      Predicate filter = data.predicate(columns, all);
      ScanPlan plan = version.plan(filter, 1);
      ReadSpec spec = version.readSpec(plan, columns, filter);
      Map<List<Object>, Long> found =
          count(
              plan.splits().stream()
                  .flatMap(split -> Rows.drain(SplitOpener.open(spec, split, metrics)).stream())
                  .toList());
      copies.forEach(
          (row, times) -> {
            if (Rows.matches(filter, columns, row)) {
              assertThat(found.get(row)).as("%s under %s", row, filter).isEqualTo(times);
            }
          });
    }
    assertThat(metrics.batches().skipped()).isPositive();
  }

  private static Map<List<Object>, Long> count(List<List<Object>> rows) {
    return rows.stream().collect(Collectors.groupingBy(row -> row, Collectors.counting()));
  }

  /** Three record batches, each of so few values that its bounds are narrow. */
  private static List<List<Object>> batches(RandomData data, List<Field> fields) {
    List<List<Object>> rows = new ArrayList<>();
    for (int batch = 0; batch < 3; batch++) {
      List<List<Object>> pool =
          Stream.generate(() -> fields.stream().map(field -> cell(data, field.type())).toList())
              .limit(1 + data.random().nextInt(3))
              .toList();
      Stream.generate(() -> data.oneOf(pool)).limit(BATCH_ROWS).forEach(rows::add);
    }
    return rows;
  }

  private static Object cell(RandomData data, DataType type) {
    Object cell = data.cell(type);
    if (type.kind().isFloatingPoint() && data.oneIn(2)) {
      double edge = data.oneOf(List.of(0.0, -0.0, Double.NaN));
      return type.kind() == TypeKind.FLOAT ? Value.ofFloat((float) edge) : Value.ofDouble(edge);
    } else if (type.kind().isString() && cell instanceof Value text && !data.oneIn(3)) {
      // These are cut within a character, or where no greater byte follows.
      byte[] bytes = ("a" + "é".repeat(40) + text.toText(AtomicType.STRING)).getBytes(UTF_8);
      Arrays.fill(bytes, data.oneOf(List.of(0, 60, 70, 70)), 70, (byte) 0xFF);
      return Value.ofBytes(bytes);
    }
    return cell;
  }
}
