package io.millrace.core.differential;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.DynamicTest.dynamicTest;

import java.nio.file.Path;
import java.util.List;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.DynamicTest;
import org.junit.jupiter.api.TestFactory;

/** Draws tables, histories and queries; every answer must be the model's. See docs/testing.md. */
class DifferentialTest {
  private static final Path WAREHOUSES = Path.of("target/differential").toAbsolutePath();

  private static final List<String> OF_BOTH_ENGINES =
      List.of(
          "Write",
          "Overwrite",
          "Minor",
          "Full",
          "Expire",
          "INPUT",
          "LOOKUP",
          "FULL_COMPACTION",
          "vectors",
          "hash index",
          "moving keys");

  /** A seed where both engines write dynamic buckets. */
  private static final long SHARED_HASH_INDEX = 164;

  /** A seed where one commit has several changelog files for a key. */
  private static final long REPEATED_LOOKUP = 1394;

  private final Set<String> covered = ConcurrentHashMap.newKeySet();
  private final ExecutorService threads =
      Executors.newFixedThreadPool(Math.min(4, Runtime.getRuntime().availableProcessors()));

  @AfterEach
  void stopThreads() {
    threads.shutdownNow();
  }

  @TestFactory
  List<DynamicTest> everyAnswerIsTheModels() {
    if (Stream.of("seeds", "firstSeed", "tables", "onlyMillrace")
        .anyMatch(name -> System.getProperty("millrace." + name) != null)) {
      return seeds().mapToObj(this::start).toList();
    }
    Stream<DynamicTest> quick =
        LongStream.concat(
                LongStream.range(-8, 100), LongStream.of(SHARED_HASH_INDEX, REPEATED_LOOKUP))
            .filter(seed -> seed < 40 || Writer.of(seed).includesMillrace())
            .mapToObj(this::start);
    return Stream.concat(quick, Stream.of(dynamicTest("every operation", this::checkCoverage)))
        .toList();
  }

  private void checkCoverage() {
    assertThat(covered).contains("Millrace Statement", "Millrace Rescale");
    OF_BOTH_ENGINES.forEach(
        each -> assertThat(covered).contains("Millrace " + each, "Paimon " + each));
  }

  private static LongStream seeds() {
    String listed = System.getProperty("millrace.seeds");
    if (listed != null) {
      return Stream.of(listed.split(",")).map(String::strip).mapToLong(Long::parseLong);
    }
    long first = Long.getLong("millrace.firstSeed", 0);
    boolean onlyMillrace = Boolean.getBoolean("millrace.onlyMillrace");
    return LongStream.iterate(first, seed -> seed + 1)
        .filter(seed -> !onlyMillrace || Writer.of(seed).includesMillrace())
        .limit(Long.getLong("millrace.tables", 40));
  }

  private DynamicTest start(long seed) {
    Future<?> trial =
        threads.submit(
            () -> covered.addAll(new Trial(seed, WAREHOUSES.resolve("seed-" + seed)).run()));
    return dynamicTest(
        "seed %d, %s".formatted(seed, Writer.of(seed)),
        () -> {
          try {
            trial.get();
          } catch (ExecutionException e) {
            throw e.getCause();
          }
        });
  }
}
