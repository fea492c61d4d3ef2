package io.millrace.benchmarks.streams;

import io.millrace.benchmarks.harness.Benchmark;
import io.millrace.benchmarks.harness.Duel;
import io.millrace.benchmarks.harness.Engine;
import io.millrace.benchmarks.harness.Harness;
import io.millrace.benchmarks.harness.Markdown;
import io.millrace.benchmarks.harness.Method;
import io.millrace.benchmarks.harness.Spread;
import io.millrace.benchmarks.harness.Workers;
import io.millrace.benchmarks.harness.Workspace;
import io.millrace.benchmarks.orders.Orders;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.function.Consumer;

/** Has Millrace and Paimon stream the same files, and then Millrace follow a long history. */
public final class StreamBenchmark implements Benchmark {
  @Override
  public String workspaceName() {
    return "commits-" + CatchUpJob.COMMITS;
  }

  @Override
  public void run(Harness harness) throws IOException, InterruptedException {
    Method method = harness.method();
    Workspace workspace = harness.workspace();
    Workers workers = harness.workers();
    Consumer<String> report = harness.report();
    Path warehouse = workspace.source();
    harness.prepare(
        "Committing the upserts",
        Engine.MILLRACE,
        warehouse,
        "load",
        new CatchUpJob.Load(new Orders(Orders.FULL_SIZE)));
    Duel duel = new Duel(harness);
    duel.run(
        "stream",
        (engine, round) ->
            workers.run(engine, warehouse, "stream-" + round, new StreamJob(method)));
    duel.report().forEach(report);

    Path scratch = workspace.emptyWarehouse();
    EnduranceJob.Result result =
        workers.run(Engine.MILLRACE, scratch, "endurance", new EnduranceJob(scratch.toString()));
    workspace.emptyWarehouse();
    report.accept("");
    Markdown.table(
            List.of(
                List.of(
                    "millrace, median of %d, ms".formatted(EnduranceJob.SAMPLE),
                    "after commit " + EnduranceJob.UNTIMED,
                    "up to commit " + EnduranceJob.COMMITS,
                    "late ÷ early"),
                drift("a commit", result.commits()),
                drift("a poll", result.polls())))
        .forEach(report);
  }

  private static List<String> drift(String title, List<Double> millis) {
    double early =
        Spread.of(millis.subList(EnduranceJob.UNTIMED, EnduranceJob.UNTIMED + EnduranceJob.SAMPLE))
            .middle();
    double late =
        Spread.of(millis.subList(millis.size() - EnduranceJob.SAMPLE, millis.size())).middle();
    return List.of(
        title, Markdown.number(early), Markdown.number(late), Markdown.number(late / early));
  }
}
