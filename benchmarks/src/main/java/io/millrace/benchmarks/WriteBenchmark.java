package io.millrace.benchmarks;

import java.io.IOException;
import java.util.List;
import java.util.function.Consumer;

/** Has Millrace and Paimon write the orders, with and without deletion vectors. */
record WriteBenchmark(
    Orders orders, Method method, Workspace workspace, Workers workers, Consumer<String> progress) {
  /** The lines of the report. */
  List<String> run() throws IOException, InterruptedException {
    Duel duel = new Duel(method.rounds(), progress);
    for (TableForm form : List.of(TableForm.MERGE_ON_READ, TableForm.DELETION_VECTORS)) {
      WriteJob job = new WriteJob(orders, form, method, workspace.source().toString());
      duel.run(
          form.toString(),
          (engine, round) ->
              workers.run(engine, workspace.emptyWarehouse(), "writes-" + form + "-" + round, job));
    }
    workspace.emptyWarehouse();
    return duel.report();
  }
}
