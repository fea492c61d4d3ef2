package io.millrace.benchmarks;

import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.EnumMap;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.Function;

/** Times the planning of {@link Events}: one partition by each engine, and then the whole table. */
record PlanningBenchmark(
    Events events, Method method, Workspace workspace, Workers workers, Consumer<String> progress) {
  private static final List<Engine> ENGINES = List.of(Engine.MILLRACE, Engine.PAIMON);
  private static final int MEGABYTE = 1 << 20;

  /** Hands over each part of the report as soon as it is known. */
  void run(Consumer<String> report) throws IOException, InterruptedException {
    Path warehouse = workspace.source();
    workspace.ensure(
        warehouse,
        () ->
            workers.run(
                Engine.MILLRACE, warehouse, "write", new EventsJob(events, warehouse.toString())));
    report.accept(Machine.describe());
    report.accept(onePartition(warehouse));
    report.accept(wholeTable(warehouse));
  }

  private String onePartition(Path warehouse) throws IOException, InterruptedException {
    Map<Engine, List<PartitionJob.Result>> results = new EnumMap<>(Engine.class);
    Set<Set<String>> answers = new HashSet<>();
    for (int round = 1; round <= method.rounds(); round++) {
      for (Engine engine : ENGINES) {
        progress.accept("Round %d: %s plans one partition".formatted(round, engine));
        PartitionJob job = new PartitionJob(engine, events, warehouse.toString(), method);
        PartitionJob.Result result = workers.run(engine, warehouse, "partition-" + round, job);
        results.computeIfAbsent(engine, unused -> new ArrayList<>()).add(result);
        answers.addAll(result.answers());
      }
    }
    if (answers.size() != 1 || answers.iterator().next().size() != Events.FILES_PER_PARTITION) {
      throw new BenchmarkException("The plans name different files, so their times mean nothing.");
    }

    StringBuilder text =
        new StringBuilder(
            String.format(
                Locale.ROOT,
                "%nOne partition, %,d of %,d files, in ms: the median round (fastest to slowest)%n",
                Events.FILES_PER_PARTITION,
                events.files()));
    text.append(
        String.format(
            Locale.ROOT, "%-10s%26s%26s%26s%n", "", "first in its JVM", "cache off", "cache warm"));
    results.forEach(
        (engine, rounds) ->
            text.append(
                String.format(
                    Locale.ROOT,
                    "%-10s%26s%26s%26s%n",
                    engine,
                    spread(rounds, PartitionJob.Result::first),
                    spread(rounds, PartitionJob.Result::uncached),
                    spread(rounds, PartitionJob.Result::cached))));
    return text.toString();
  }

  private String wholeTable(Path warehouse) throws IOException, InterruptedException {
    progress.accept("Millrace plans the whole table on executors");
    WholeTableJob.Result result =
        workers.run(Engine.MILLRACE, warehouse, "table", new WholeTableJob());
    if (result.files() != events.files()) {
      throw new BenchmarkException(
          String.format(
              Locale.ROOT,
              "The plan has %,d files instead of %,d.",
              result.files(),
              events.files()));
    }
    return String.format(
        Locale.ROOT,
        "The whole table, on %d executors: %,d files in %,d splits in %.1f s%n"
            + "The driver's heap of %d MB: %d MB at its peak, %d MB after a collection",
        LocalCluster.EXECUTORS,
        result.files(),
        result.splits(),
        result.seconds(),
        result.limit() / MEGABYTE,
        result.peak() / MEGABYTE,
        result.retained() / MEGABYTE);
  }

  private static String spread(
      List<PartitionJob.Result> rounds, Function<PartitionJob.Result, Double> figure) {
    Spread spread = Spread.of(rounds.stream().map(figure).toList());
    return String.format(
        Locale.ROOT, "%.1f (%.1f to %.1f)", spread.middle(), spread.least(), spread.most());
  }
}
