package io.millrace.benchmarks;

import java.io.IOException;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.function.Consumer;
import java.util.stream.Stream;

/** Lets Millrace and Paimon take turns at writing the orders, with and without deletion vectors. */
record WriteBenchmark(
    Orders orders, Method method, Workspace workspace, Workers workers, Consumer<String> progress) {
  private static final List<TableForm> FORMS =
      List.of(TableForm.MERGE_ON_READ, TableForm.DELETION_VECTORS);

  /** The lines of the report. */
  List<String> run() throws IOException, InterruptedException {
    List<List<String>> table = new ArrayList<>();
    table.add(List.of("in the median round", "millrace", "paimon", "paimon ÷ millrace"));
    Set<Answer> answers = new LinkedHashSet<>();
    for (TableForm form : FORMS) {
      List<WriteJob.Result> ours = new ArrayList<>();
      List<WriteJob.Result> theirs = new ArrayList<>();
      for (int round = 1; round <= method.rounds(); round++) {
        ours.add(turn(Engine.MILLRACE, form, round));
        theirs.add(turn(Engine.PAIMON, form, round));
      }
      Stream.concat(ours.stream(), theirs.stream()).forEach(result -> answers.add(result.answer()));
      for (String title : ours.get(0).figures().keySet()) {
        double own = median(ours, title);
        double peer = median(theirs, title);
        table.add(List.of(form + ": " + title, number(own), number(peer), number(peer / own)));
      }
    }
    workspace.emptyWarehouse();
    if (answers.size() > 1) {
      throw new BenchmarkException(
          "The tables end with different rows, so the times mean nothing: " + answers);
    }
    List<String> lines = new ArrayList<>();
    lines.add(
        String.format(
            Locale.ROOT, "Orders: %,d rows. Machine: %s%n", orders.rows(), Machine.describe()));
    lines.addAll(Markdown.table(table));
    lines.add("");
    lines.add("All tables ended with the same sums.");
    return lines;
  }

  private WriteJob.Result turn(Engine engine, TableForm form, int round)
      throws IOException, InterruptedException {
    progress.accept("Round %d of %d: %s writes %s".formatted(round, method.rounds(), engine, form));
    WriteJob job = new WriteJob(orders, form, method, workspace.source().toString());
    return workers.run(engine, workspace.emptyWarehouse(), "writes-" + form + "-" + round, job);
  }

  private static double median(List<WriteJob.Result> rounds, String title) {
    return Spread.of(rounds.stream().map(result -> result.figures().get(title)).toList()).middle();
  }

  private static String number(double figure) {
    return String.format(Locale.ROOT, "%.2f", figure);
  }
}
