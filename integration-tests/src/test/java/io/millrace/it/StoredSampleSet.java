package io.millrace.it;

import static org.assertj.core.api.Assertions.assertThat;

import io.millrace.spark.MillraceCatalog;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.stream.Stream;
import org.apache.commons.io.FileUtils;
import org.apache.spark.sql.SparkSession;
import org.junit.jupiter.api.function.Executable;

/**
 * What a release writes into an archive, and what later releases must then find there. The checks
 * also run on older archives, so a released sample stays as it is: add another. Samples use SQL
 * alone, so that any release can write them.
 */
abstract class StoredSampleSet extends StreamSqlTest {
  static final String WAREHOUSE = "warehouse";
  static final String KEYED = "'primary-key'='id', 'bucket'='1'";
  static final String ARROW = "'table.log.format'='arrow'";
  static final String REMOTE = MovableFileSystem.ADDRESS + "/remote/";

  private Path database = Path.of("");

  /** It has a database of its name to itself. */
  final class Sample {
    private final String name;
    private final Executable write;
    private final Executable check;

    Sample(String name, Executable write, Executable check) {
      this.name = name;
      this.write = write;
      this.check = check;
    }

    String name() {
      return name;
    }

    void write(Path root) throws Throwable {
      enter(root, name);
      write.execute();
    }

    void check(Path root) throws Throwable {
      enter(root, name);
      check.execute();
    }
  }

  abstract List<Sample> samples();

  /** Those that today's code can write. */
  static List<Sample> current() {
    return Stream.of(new StoredSamples(), new InterruptedSamples())
        .flatMap(set -> set.samples().stream())
        .toList();
  }

  static Sample named(String name) {
    List<Sample> known =
        Stream.concat(current().stream(), new RewoundSamples().samples().stream())
            .filter(sample -> sample.name.equals(name))
            .toList();
    assertThat(known).as("the sample '%s'", name).hasSize(1);
    return known.get(0);
  }

  /** Makes a sample's database below {@code root} the current one. */
  private void enter(Path root, String sample) {
    SparkSession.setActiveSession(spark);
    // A session keeps each catalog as it was first set up.
    String catalog = "stored_" + UUID.randomUUID().toString().replace("-", "");
    String key = "spark.sql.catalog." + catalog;
    spark.conf().set(key, MillraceCatalog.class.getName());
    Map.of(
            "warehouse",
            MovableFileSystem.ADDRESS + "/" + WAREHOUSE,
            MovableFileSystem.CLASS_KEY,
            MovableFileSystem.class.getName(),
            MovableFileSystem.DIRECTORY_KEY,
            root.toString(),
            "commit.single-writer",
            "true",
            "remote.log.task-interval-duration",
            "0")
        .forEach((name, value) -> spark.conf().set(key + "." + name, value));
    sql(
        "CREATE NAMESPACE IF NOT EXISTS " + catalog + "." + sample,
        "USE " + catalog + "." + sample);
    database = root.resolve(WAREHOUSE).resolve(sample + ".db");
    checkpoints = root.resolve("checkpoints").resolve(sample);
  }

  @Override
  Path directoryOf(String table) {
    return database.resolve(table);
  }

  void lose(String table) throws IOException {
    FileUtils.deleteDirectory(directoryOf(table).toFile());
  }

  void keepOnlyNewest(String table) {
    sql("CALL sys.expire_snapshots('%s', retain_max => 1, retain_min => 1)".formatted(table));
  }

  /** Keeps a sample from losing its point unnoticed. */
  void assertStored(String table, String glob) {
    assertThat(directoryOf(table)).isDirectoryRecursivelyContaining("glob:**/" + glob);
  }

  /** The files of a table whose paths have the text in them. */
  List<Path> filesWith(String table, String text) throws IOException {
    try (Stream<Path> files = Files.walk(directoryOf(table))) {
      return files
          .filter(Files::isRegularFile)
          .map(database::relativize)
          .filter(file -> file.toString().contains(text))
          .toList();
    }
  }
}
