package io.millrace.core.api;

import static org.assertj.core.api.Assertions.assertThat;

import io.millrace.core.MillraceException;
import io.millrace.core.maintenance.Tags;
import io.millrace.core.options.LayoutOptions;
import io.millrace.core.options.Options;
import io.millrace.core.options.TimeTravelOptions;
import io.millrace.core.runtime.TaskRunner;
import io.millrace.core.testing.InMemory;
import io.millrace.core.testing.PaimonRows;
import io.millrace.core.testing.PaimonTable;
import io.millrace.core.testing.Rows;
import io.millrace.core.testing.Tables;
import io.millrace.core.value.AtomicType;
import io.millrace.core.value.Field;
import io.millrace.core.value.table.SchemaChange;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.stream.IntStream;
import org.apache.paimon.table.BucketMode;
import org.apache.paimon.table.FileStoreTable;
import org.apache.paimon.table.source.ReadBuilder;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/**
 * Whatever properties CREATE and ALTER accept, Paimon opens, reads and writes the table. For a long
 * run, set {@code millrace.tables}, and {@code millrace.firstSeed} for the first of them.
 */
class RandomDefinitionTest {
  private static final List<Field> COLUMNS =
      List.of(
          new Field(0, "p", AtomicType.STRING),
          new Field(1, "k", AtomicType.INT),
          new Field(2, "v", AtomicType.INT),
          new Field(3, "w", AtomicType.INT),
          new Field(4, "s", AtomicType.STRING));
  private static final int OPTIONS_PER_STEP = 8;

  @TempDir(factory = InMemory.class)
  Path directory;

  @Test
  void paimonUsesEveryTableThatIsAccepted() {
    int first = Integer.getInteger("millrace.firstSeed", 0);
    int count = Integer.getInteger("millrace.tables", 25);
    List<String> failures = new ArrayList<>();
    int accepted = 0;
    for (int seed = first; seed < first + count; seed++) {
      Path place = directory.resolve("t" + seed);
      OptionDraw draw = new OptionDraw(new Random(new Random(seed).nextLong() * 31));
      try {
        if (create(place, draw)) {
          accepted++;
          exercise(place, 0);
          alter(place, draw);
          exercise(place, 1);
        }
      } catch (Exception | AssertionError | LinkageError e) {
        Throwable cause = e;
        while (cause.getCause() != null) {
          cause = cause.getCause();
        }
        failures.add(
            "seed %d, %s: %s"
                .formatted(seed, Files.exists(place) ? storedOptions(place).asMap() : "", cause));
      }
    }
    assertThat(failures).isEmpty();
    assertThat(accepted).isGreaterThan(count / 2);
  }

  /** Keeps each drawn option with which the definition is still accepted. */
  private static boolean create(Path place, OptionDraw draw) {
    Options options = new Options(draw.definition());
    for (int i = 0; i < OPTIONS_PER_STEP; i++) {
      Options more = options.with(Map.ofEntries(draw.option()));
      if (isCreated(place.resolveSibling(place.getFileName() + "-" + i), more)) {
        options = more;
      }
    }
    return isCreated(place, options);
  }

  private static boolean isCreated(Path place, Options options) {
    try {
      Tables.create(place, COLUMNS, List.of(), options.asMap());
      return true;
    } catch (MillraceException refused) {
      assertThat(place).doesNotExist();
      return false;
    }
  }

  private static void alter(Path place, OptionDraw draw) {
    for (int i = 0; i <= OPTIONS_PER_STEP; i++) {
      Map.Entry<String, String> option = draw.option();
      Options before = storedOptions(place);
      List<String> keys = List.copyOf(before.asMap().keySet());
      SchemaChange change = new SchemaChange.SetProperty(option.getKey(), option.getValue());
      if (i == 0 && !keys.isEmpty()) {
        change = new SchemaChange.UnsetProperty(keys.get(draw.random().nextInt(keys.size())));
      } else if (i == OPTIONS_PER_STEP) {
        change =
            new SchemaChange.RenameColumn(List.of(draw.pick("k|v|w|s")), draw.pick("New|a.b|a b"));
      }
      try {
        Tables.open(place).alter(List.of(change));
      } catch (MillraceException refused) {
        assertThat(storedOptions(place)).isEqualTo(before);
      }
    }
  }

  private static void exercise(Path place, int round) throws Exception {
    Table table = Tables.open(place);
    PaimonTable paimon = new PaimonTable(place);
    Tables.write(table, rows(2 * round));
    if (round == 0) {
      new Tags(table.store()).create("first", null, null);
    }
    // Paimon checks the options of a table when it copies it, as its connectors always do.
    FileStoreTable opened = paimon.inPaimon().copy(Map.of());
    // A property that names a version ties reads to it, and it may expire or never have been.
    if (TimeTravelOptions.OF_VERSIONS.stream()
        .anyMatch(option -> table.schema().options().find(option).isPresent())) {
      return;
    }
    assertReadAlike(place);
    // After a change of the count, Paimon writes only partitions that have been rescaled.
    int buckets = table.schema().options().get(LayoutOptions.BUCKET);
    if (table.newestVersion().files().stream()
        .anyMatch(file -> buckets > 0 && file.bucket().total() != buckets)) {
      return;
    }
    paimon.write(
        "",
        write -> {
          for (List<Object> row : rows(2 * round + 1)) {
            // A connector chooses dynamic buckets itself. Keys that no bucket has can go to any.
            if (opened.bucketMode() != BucketMode.HASH_DYNAMIC) {
              write.write(PaimonRows.toRow(COLUMNS, row));
            } else if (row.equals(rows(2 * round + 1).get(3))) {
              write.write(PaimonRows.toRow(COLUMNS, row), 0);
            }
          }
        });
    assertReadAlike(place);
  }

  private static void assertReadAlike(Path place) throws Exception {
    Table table = Tables.open(place);
    // Paimon hides level 0 of some tables.
    table.compact(TaskRunner.SEQUENTIAL);
    ReadBuilder read = new PaimonTable(place).inPaimon().copy(Map.of()).newReadBuilder();
    List<List<Object>> theirs =
        PaimonRows.drain(COLUMNS, read.newRead().createReader(read.newScan().plan()));
    Tables.assertSameRows("Paimon's rows", theirs, Tables.read(table));
  }

  private static List<List<Object>> rows(int version) {
    return IntStream.range(version, version + 4)
        .mapToObj(k -> Rows.of("2999010" + (1 + k % 2), k, version, k + version, "+I"))
        .toList();
  }

  private static Options storedOptions(Path place) {
    return Tables.open(place).schema().options();
  }
}
