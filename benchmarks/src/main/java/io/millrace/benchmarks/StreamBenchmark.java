package io.millrace.benchmarks;

import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.function.Consumer;

/** Has Millrace and Paimon stream the same files, and then Millrace follow a long history. */
record StreamBenchmark(
    Method method, Workspace workspace, Workers workers, Consumer<String> progress) {
  /** Hands over each line of the report as soon as it is known. */
  void run(Consumer<String> report) throws IOException, InterruptedException {
    Path warehouse = workspace.source();
    workspace.ensure(
        warehouse, () -> workers.run(Engine.MILLRACE, warehouse, "load", new StreamJob.Load()));
    Duel duel = new Duel(method.rounds(), progress);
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
    return List.of(title, Duel.number(early), Duel.number(late), Duel.number(late / early));
  }
}
