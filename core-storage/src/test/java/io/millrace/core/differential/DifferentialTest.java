package io.millrace.core.differential;

import static org.junit.jupiter.api.DynamicTest.dynamicTest;

import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.stream.LongStream;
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
    long first = Long.getLong("millrace.firstSeed", 0);
    return LongStream.range(first, first + Long.getLong("millrace.tables", 40))
        .mapToObj(this::start)
        .toList();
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
