package io.millrace.core.differential;

import static org.junit.jupiter.api.DynamicTest.dynamicTest;

import java.nio.file.Path;
import java.util.List;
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

  private final ExecutorService threads =
      Executors.newFixedThreadPool(Math.min(4, Runtime.getRuntime().availableProcessors()));

  @AfterEach
  void stopThreads() {
    threads.shutdownNow();
  }

  @TestFactory
  List<DynamicTest> everyAnswerIsTheModels() {
    return seeds().mapToObj(this::start).toList();
  }

  private static LongStream seeds() {
    String listed = System.getProperty("millrace.seeds");
    if (listed != null) {
      return Stream.of(listed.split(",")).map(String::strip).mapToLong(Long::parseLong);
    }
    long first = Long.getLong("millrace.firstSeed", 0);
    return LongStream.range(first, first + Long.getLong("millrace.tables", 40));
  }

  private DynamicTest start(long seed) {
    Future<?> trial =
        threads.submit(() -> new Trial(seed, WAREHOUSES.resolve("seed-" + seed)).run());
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
