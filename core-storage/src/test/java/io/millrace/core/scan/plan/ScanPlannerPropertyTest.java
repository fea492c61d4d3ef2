package io.millrace.core.scan.plan;

import static org.assertj.core.api.Assertions.assertThat;

import io.millrace.core.metadata.ManifestEntry;
import io.millrace.core.metadata.Snapshot;
import io.millrace.core.options.LayoutOptions;
import io.millrace.core.testing.InMemory;
import io.millrace.core.testing.RandomData;
import io.millrace.core.testing.RemoteRunner;
import io.millrace.core.testing.Rows;
import io.millrace.core.testing.SampleMetadata;
import io.millrace.core.value.Field;
import io.millrace.core.value.Value;
import io.millrace.core.value.predicate.Predicate;
import io.millrace.core.value.table.TableSchema;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class ScanPlannerPropertyTest {
  @TempDir(factory = InMemory.class)
  Path directory;

  @Test
  void aPlanYieldsEveryCurrentMatchingRowOnce() {
    for (int seed = 0; seed < 80; seed++) {
      RandomData random = new RandomData(seed);
      TableSchema schema = schema(random);
      List<Field> fields = schema.fields();
      ModelTable table = new ModelTable(directory, schema);
      Map<Object, List<Object>> current = new LinkedHashMap<>();
      List<List<Object>> written = fill(table, schema, random, current);
      Snapshot snapshot = table.snapshot();

      for (int query = 0; query < 8; query++) {
        Predicate filter =
            query == 0
                ? Predicate.always()
                : Predicate.and(
                    Stream.generate(() -> random.predicate(fields, written))
                        .limit(1 + query % 3)
                        .toList());
        int parallelism = 1 + random.random().nextInt(6);
        ScanPlan plan = table.planner().plan(snapshot, filter, parallelism);
        if (query % 4 == 0) {
          ScanPlan distributed =
              table.planDistributed(snapshot, filter, parallelism, new RemoteRunner());
          assertThat(totals(distributed)).as("seed %d, %s", seed, filter).isEqualTo(totals(plan));
          plan = distributed;
        }
        List<List<Object>> read = table.read(plan);

        assertThat(counts(read, filter, fields))
            .as("seed %d, %s", seed, filter)
            .isEqualTo(counts(current.values(), filter, fields));
        Predicate exact = filter.restrictTo(schema.partitionFields());
        assertThat(read)
            .as("seed %d, %s", seed, exact)
            .allMatch(row -> Rows.matches(exact, fields, row));
      }
    }
  }

  private static List<Object> totals(ScanPlan plan) {
    return List.of(
        plan.fileSchemas(),
        plan.rowCount(),
        plan.bytes(),
        plan.filesRead(),
        plan.filesSkipped(),
        plan.rowsSkipped());
  }

  private static TableSchema schema(RandomData random) {
    List<Field> fields = new ArrayList<>(random.fields(5, 0));
    fields.set(0, fields.get(0).withType(random.oneOf(RandomData.ATOMIC_TYPES)));
    boolean keyed = !random.oneIn(3);
    for (int i = 0; keyed && i < 3; i++) {
      fields.set(i, fields.get(i).withType(fields.get(i).type().notNull()));
    }
    return SampleMetadata.schema(
        fields,
        "partition",
        random.oneOf(List.of("", "c0")),
        "primary-key",
        keyed ? random.oneOf(List.of("c2,c0", "c2,c1,c0")) : "",
        "bucket",
        random.oneOf(List.of("1", "3")),
        "bucket-key",
        keyed ? random.oneOf(List.of("", "c2")) : random.oneOf(List.of("c2", "c1,c2")),
        "partition.legacy-name",
        "false",
        "metadata.stats-mode",
        random.oneOf(List.of("full", "truncate(2)", "counts", "none")),
        "source.split.open-file-cost",
        "1 kb",
        "source.split.target-size",
        random.oneOf(List.of("2 kb", "8 kb", "1 gb")));
  }

  /** Writes overlapping files and stretches of neighbouring keys, and takes some commits back. */
  private static List<List<Object>> fill(
      ModelTable table, TableSchema schema, RandomData random, Map<Object, List<Object>> current) {
    List<Field> fields = schema.fields();
    List<List<Object>> partitions = random.rows(fields, 2);
    List<List<Object>> keys = new ArrayList<>(random.rows(fields, 40));
    keys.sort(
        Comparator.comparing(row -> (Value) row.get(2), Comparator.nullsFirst(Value::compareTo)));
    List<List<Object>> written = new ArrayList<>();
    for (int commit = 0; commit < 8; commit++) {
      int from = random.random().nextInt(keys.size());
      List<List<Object>> rows = new ArrayList<>();
      for (List<Object> key :
          keys.subList(from, Math.min(keys.size(), from + random.oneOf(List.of(1, 4, 10, 40))))) {
        List<Object> row = new ArrayList<>(random.row(fields));
        row.set(0, random.oneOf(partitions).get(0));
        row.set(1, key.get(1));
        row.set(2, key.get(2));
        rows.add(row);
      }
      written.addAll(rows);
      int total =
          schema.hasPrimaryKey()
              ? schema.options().get(LayoutOptions.BUCKET)
              : random.oneOf(List.of(2, 5));
      List<ManifestEntry> added = table.write(total, rows);
      if (random.oneIn(5)) {
        table.commit(
            added.stream()
                .map(entry -> ManifestEntry.delete(entry.bucket(), entry.file()))
                .toList());
      } else {
        rows.forEach(row -> current.put(table.identity(row), row));
      }
    }
    return written;
  }

  private static Map<List<Object>, Long> counts(
      Collection<List<Object>> rows, Predicate filter, List<Field> fields) {
    return rows.stream()
        .filter(row -> Rows.matches(filter, fields, row))
        .collect(Collectors.groupingBy(row -> row, Collectors.counting()));
  }
}
