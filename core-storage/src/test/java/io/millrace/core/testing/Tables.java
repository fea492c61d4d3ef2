package io.millrace.core.testing;

import static org.assertj.core.api.Assertions.assertThat;

import io.millrace.core.api.Table;
import io.millrace.core.commit.TableWrite;
import io.millrace.core.io.LocalStorage;
import io.millrace.core.io.Storage;
import io.millrace.core.metadata.Snapshot;
import io.millrace.core.options.Options;
import io.millrace.core.runtime.TaskRunner;
import io.millrace.core.scan.plan.ScanPlan;
import io.millrace.core.scan.read.ReadMetrics;
import io.millrace.core.scan.read.ReadSpec;
import io.millrace.core.scan.read.SplitOpener;
import io.millrace.core.store.TableStore;
import io.millrace.core.value.Field;
import io.millrace.core.value.Location;
import io.millrace.core.value.predicate.Predicate;
import io.millrace.core.value.table.TableDefinition;
import io.millrace.core.version.TableVersion;
import io.millrace.core.write.NewFiles;
import io.millrace.core.write.TaskWriter;
import java.lang.reflect.InvocationHandler;
import java.lang.reflect.Proxy;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;

/** Writes and reads whole tables through the engine, as Spark's tasks would. */
public final class Tables {
  private static final Storage STORAGE = new LocalStorage(false);

  private Tables() {}

  public static Table create(
      Path directory, List<Field> fields, List<String> partitionKeys, Map<String, String> options) {
    TableDefinition definition = new TableDefinition(fields, partitionKeys, options, null);
    return Table.create(STORAGE, Location.of(directory), "test", definition).orElseThrow();
  }

  /** Options written as {@code a=1;b=2}. */
  public static Map<String, String> options(String text) {
    Map<String, String> options = new LinkedHashMap<>();
    Stream.of(text.split(";"))
        .filter(pair -> !pair.isEmpty())
        .map(pair -> pair.split("=", 2))
        .forEach(pair -> options.put(pair[0], pair[1]));
    return options;
  }

  public static Table open(Path directory) {
    return Table.open(STORAGE, Location.of(directory), "test").orElseThrow();
  }

  public static Optional<Snapshot> write(Table table, List<List<Object>> rows) {
    return write(table, rows, 1, 1000);
  }

  /** One commit of rows that are divided, in order, among tasks and then into batches. */
  public static Optional<Snapshot> write(
      Table table, List<List<Object>> rows, int taskCount, int batchRows) {
    TableWrite write = table.newWrite(Options.EMPTY);
    List<NewFiles> files = new ArrayList<>();
    for (int task = 0; task < taskCount; task++) {
      List<List<Object>> part =
          rows.subList(rows.size() * task / taskCount, rows.size() * (task + 1) / taskCount);
      files.add(runTask(write, task, part, batchRows));
    }
    return write.commit(NewFiles.concat(files), TaskRunner.SEQUENTIAL);
  }

  public static NewFiles runTask(
      TableWrite write, int task, List<List<Object>> rows, int batchRows) {
    try (TaskWriter writer = write.newTaskWriter(task)) {
      for (int from = 0; from < rows.size(); from += batchRows) {
        int to = Math.min(rows.size(), from + batchRows);
        writer.write(Rows.toBatch(write.fields(), rows.subList(from, to)));
      }
      return writer.finish();
    }
  }

  public static List<List<Object>> read(Table table) {
    TableVersion version = table.version(Options.EMPTY);
    return read(version, version.schema().fields(), Predicate.always(), 1);
  }

  /** The rows that match, where {@code columns} includes those that the filter tests. */
  public static List<List<Object>> read(
      TableVersion version, List<Field> columns, Predicate filter, int parallelism) {
    ScanPlan plan = version.plan(filter, parallelism);
    ReadSpec spec = version.readSpec(plan, columns, filter);
    return plan.splits().stream()
        .flatMap(split -> Rows.drain(SplitOpener.open(spec, split, new ReadMetrics())).stream())
        .filter(row -> Rows.matches(filter, columns, row))
        .toList();
  }

  /** Asserts that two lists hold the same rows equally often, quickly even when they are long. */
  public static void assertSameRows(
      String what, List<List<Object>> actual, List<List<Object>> expected) {
    Map<List<Object>, Integer> surplus = new HashMap<>();
    actual.forEach(row -> surplus.merge(row, 1, Integer::sum));
    expected.forEach(row -> surplus.merge(row, -1, Integer::sum));
    assertThat(surplus.entrySet().stream().filter(row -> row.getValue() != 0).limit(8))
        .as("%s: rows too many (+) or too few (-)", what)
        .isEmpty();
  }

  /** The table as if each Parquet file existed, for commits of entries that a test has made up. */
  public static TableStore withAnyFile(Table table) {
    Storage real = table.store().storage();
    InvocationHandler handler =
        (proxy, method, arguments) ->
            method.getName().equals("status") && arguments[0].toString().endsWith(".parquet")
                ? Optional.of(new Storage.Entry("", false, 1, System.currentTimeMillis()))
                : method.invoke(real, arguments);
    return table
        .store()
        .withStorage(
            (Storage)
                Proxy.newProxyInstance(
                    Storage.class.getClassLoader(), new Class<?>[] {Storage.class}, handler));
  }
}
