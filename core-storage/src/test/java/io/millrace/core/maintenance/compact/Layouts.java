package io.millrace.core.maintenance.compact;

import static org.assertj.core.api.Assertions.assertThat;

import io.millrace.core.api.Table;
import io.millrace.core.commit.TableWrite;
import io.millrace.core.metadata.Bucket;
import io.millrace.core.metadata.DataFile;
import io.millrace.core.metadata.ManifestEntry;
import io.millrace.core.options.Options;
import io.millrace.core.runtime.TaskRunner;
import io.millrace.core.testing.Rows;
import io.millrace.core.testing.Tables;
import io.millrace.core.value.Packed;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.IntConsumer;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** What the tests of compaction ask of a table's files. */
final class Layouts {
  private Layouts() {}

  static Map<Bucket, List<DataFile>> buckets(Table table) {
    return ManifestEntry.filesByBucket(table.newestVersion().files());
  }

  static List<DataFile> files(Table table) {
    return table.newestVersion().files().stream().map(ManifestEntry::file).toList();
  }

  /** Rows of {@link PaimonTable#FIELDS}. */
  static List<List<Object>> rows(int partition, int fromKey, int toKey, int value) {
    return IntStream.range(fromKey, toKey).mapToObj(k -> Rows.of(partition, k, value)).toList();
  }

  /** Asserts that the data files on disk are exactly those that some snapshot names. */
  static void assertNoStrayFiles(Table table, Path directory) throws IOException {
    Set<String> named = new HashSet<>();
    for (long id = 1; id <= table.store().commitLog().latest().orElseThrow().id(); id++) {
      table
          .version(new Options(Map.of("scan.snapshot-id", Long.toString(id))))
          .files()
          .forEach(entry -> named.add(entry.file().name()));
    }
    try (Stream<Path> files = Files.walk(directory)) {
      assertThat(
              files
                  .map(file -> file.getFileName().toString())
                  .filter(name -> name.startsWith("data-")))
          .containsExactlyInAnyOrderElementsOf(named);
    }
  }

  /** A runner of several cores that tells {@code before} the number of tasks of each job. */
  static TaskRunner runner(int parallelism, IntConsumer before) {
    return new TaskRunner() {
      @Override
      public <T> List<T> run(String description, List<? extends Task<T>> tasks) {
        before.accept(tasks.size());
        return SEQUENTIAL.run(
            description, tasks.stream().map(task -> new Packed<>(task).unpack()).toList());
      }

      @Override
      public int parallelism() {
        return parallelism;
      }
    };
  }

  static void write(Table table, List<List<Object>> rows, TaskRunner runner) {
    TableWrite write = table.newWrite(Options.EMPTY);
    write.commit(Tables.runTask(write, 0, rows, 500), runner);
  }
}
