package io.millrace.benchmarks;

import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;

/** Makes the data that is missing, then lets the engines take turns. */
final class Benchmark {
  private final Plan plan;
  private final Workspace workspace;
  private final Workers workers;
  private final Consumer<String> progress;

  Benchmark(Plan plan, Workspace workspace, Workers workers, Consumer<String> progress) {
    this.plan = plan;
    this.workspace = workspace;
    this.workers = workers;
    this.progress = progress;
  }

  Results run() throws IOException, InterruptedException {
    Path warehouse = workspace.warehouse(plan.form(), plan.writer());
    String source = workspace.source().toString();
    ensureSource();
    Prepared table = null;
    if (plan.engines().stream().anyMatch(Engine::hasCatalog)) {
      table =
          ensure(
              warehouse,
              "Writing the table with " + plan.writer(),
              () ->
                  workers.run(plan.writer(), warehouse, "load", new LoadJob(plan.form(), source)));
    }

    List<Turn> turns = new ArrayList<>();
    for (int round = 1; round <= plan.method().rounds(); round++) {
      for (Engine engine : plan.engines()) {
        progress.accept("Round %d of %d: %s".formatted(round, plan.method().rounds(), engine));
        QueryJob job = new QueryJob(engine, plan.queries(), plan.method(), source);
        turns.add(workers.run(engine, warehouse, "round-" + round, job));
      }
    }
    return new Results(Machine.describe(), plan, table, turns);
  }

  void ensureSource() throws IOException, InterruptedException {
    Path source = workspace.source();
    GenerateJob job = new GenerateJob(plan.orders(), source.toString());
    ensure(
        source,
        "Generating the orders",
        () -> workers.run(Engine.PARQUET, source, "generate", job));
  }

  private Prepared ensure(Path directory, String activity, Workspace.Maker maker)
      throws IOException, InterruptedException {
    Prepared prepared =
        workspace.ensure(
            directory,
            () -> {
              progress.accept(activity + " in " + directory);
              return maker.make();
            });
    if (prepared.reused()) {
      progress.accept("Reusing " + directory);
    }
    return prepared;
  }
}
