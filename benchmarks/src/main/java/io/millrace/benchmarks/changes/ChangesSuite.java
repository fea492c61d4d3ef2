package io.millrace.benchmarks.changes;

import io.millrace.benchmarks.harness.Comparison;
import io.millrace.benchmarks.harness.Contest;
import io.millrace.benchmarks.harness.Engine;
import io.millrace.benchmarks.harness.Harness;
import io.millrace.benchmarks.harness.Job;
import io.millrace.benchmarks.harness.Measurement;
import io.millrace.benchmarks.harness.Samples;
import io.millrace.benchmarks.harness.Suite;
import io.millrace.benchmarks.harness.Target;
import io.millrace.benchmarks.harness.Timings;
import io.millrace.benchmarks.harness.Workspace;
import io.millrace.benchmarks.orders.GenerateJob;
import io.millrace.benchmarks.orders.Orders;
import io.millrace.benchmarks.streams.CatchUpJob;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.EnumMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.function.Function;
import java.util.stream.Stream;

/**
 * What it costs to have a table's changes: beside the peers, as it grows, and in a plain stream.
 */
public record ChangesSuite(Orders orders, List<String> cases, List<Engine> engines)
    implements Suite {
  private static final String UPSERTS = "upserts-and-read";
  private static final String SMALL_COMMIT = "small-commit";
  private static final String PLAIN_STREAM = "plain-stream";

  public static List<String> caseNames() {
    return List.of(UPSERTS, SMALL_COMMIT, PLAIN_STREAM);
  }

  @Override
  public String name() {
    return "changes";
  }

  @Override
  public String workspaceName() {
    return orders.workspaceName();
  }

  @Override
  public String describe() {
    return String.format(
        Locale.ROOT,
        "In %s, a new JVM upserts 5%% of %,d loaded orders four times, and then sums every column"
            + " of all the changes; each step runs once in a round, with no warm-up. Paimon has a"
            + " lookup changelog, and Delta its change feed and deletion vectors. In %s, Millrace"
            + " reads the changes of %d scattered rows in the upserted table, and in one of %d"
            + " times the size. In %s, each engine catches up on the same %d commits.",
        UPSERTS,
        orders.rows(),
        SMALL_COMMIT,
        SmallCommitJob.ROWS,
        SmallCommitJob.FACTOR,
        PLAIN_STREAM,
        CatchUpJob.COMMITS);
  }

  @Override
  public void prepare(Harness harness) throws IOException, InterruptedException {
    if (cases.contains(UPSERTS)) {
      String source = GenerateJob.ensureSource(orders, harness);
      for (FeedTable table : tables()) {
        harness.prepare(
            "Loading the orders",
            table.engine,
            harness.workspace().resolve(table.fileName()),
            "load-" + table.fileName(),
            new FeedTable.Load(table, source));
      }
    }
    if (cases.contains(SMALL_COMMIT)) {
      prepare(harness, SMALL_COMMIT, new SmallCommitJob.Load(orders));
    }
    if (cases.contains(PLAIN_STREAM)) {
      prepare(harness, PLAIN_STREAM, new CatchUpJob.Load(orders));
    }
  }

  private static void prepare(Harness harness, String name, Job<Timings> load)
      throws IOException, InterruptedException {
    harness.prepare(
        "Writing with Millrace", Engine.MILLRACE, warehouse(harness, name), "load-" + name, load);
  }

  @Override
  public List<Comparison> measure(Harness harness) throws IOException, InterruptedException {
    List<Comparison> comparisons = new ArrayList<>();
    if (cases.contains(UPSERTS)) {
      comparisons.addAll(upserts(harness));
    }
    if (cases.contains(SMALL_COMMIT)) {
      comparisons.add(smallCommit(harness));
    }
    if (cases.contains(PLAIN_STREAM)) {
      comparisons.add(plainStream(harness));
    }
    return comparisons;
  }

  private List<Comparison> upserts(Harness harness) throws IOException, InterruptedException {
    Workspace workspace = harness.workspace();
    Map<FeedTable, List<UpsertsJob.Result>> rounds = new EnumMap<>(FeedTable.class);
    harness.takeTurns(
        tables(),
        (table, round) -> {
          Path copy = workspace.warehouseLike(workspace.resolve(table.fileName()));
          UpsertsJob job = new UpsertsJob(table, workspace.source().toString());
          rounds
              .computeIfAbsent(table, first -> new ArrayList<>())
              .add(harness.workers().run(table.engine, copy, table.fileName() + "-" + round, job));
        });
    workspace.emptyWarehouse();
    return compare(rounds);
  }

  /** The target is on the sum of the two parts, so they stand in a comparison of their own. */
  static List<Comparison> compare(Map<FeedTable, List<UpsertsJob.Result>> rounds) {
    Contest whole = new Contest(UPSERTS, List.of());
    Contest parts = new Contest("its parts", List.of());
    rounds.forEach(
        (table, results) -> {
          for (UpsertsJob.Result result : results) {
            Function<Double, Measurement> once =
                millis -> new Measurement(List.of(millis), result.changes());
            whole.add(
                table.title,
                Map.of("together", once.apply(result.writeMillis() + result.readMillis())));
            Map<String, Measurement> steps = new LinkedHashMap<>();
            steps.put("four upserts", once.apply(result.writeMillis()));
            steps.put("read", once.apply(result.readMillis()));
            parts.add(table.title, steps);
          }
        });
    String[] peers =
        rounds.keySet().stream()
            .filter(table -> table.engine != Engine.MILLRACE)
            .map(table -> table.title)
            .toArray(String[]::new);
    Target[] targets =
        rounds.keySet().stream()
            .filter(table -> table.engine == Engine.MILLRACE && peers.length > 0)
            .map(table -> Target.timeAtMost(table.title, 0.5, peers))
            .toArray(Target[]::new);
    return List.of(whole.result(targets), parts.result());
  }

  private Comparison smallCommit(Harness harness) throws IOException, InterruptedException {
    List<Map<String, List<Double>>> smallRounds = new ArrayList<>();
    List<Map<String, List<Double>>> largeRounds = new ArrayList<>();
    SmallCommitJob job = new SmallCommitJob(orders, harness.method());
    harness.takeTurns(
        List.of(Engine.MILLRACE),
        (engine, round) -> {
          SmallCommitJob.Millis millis =
              harness
                  .workers()
                  .run(engine, warehouse(harness, SMALL_COMMIT), SMALL_COMMIT + "-" + round, job);
          smallRounds.add(Map.of("read", millis.small()));
          largeRounds.add(Map.of("read", millis.large()));
        });
    String small = String.format(Locale.ROOT, "%,d rows", orders.rows());
    String large = String.format(Locale.ROOT, "%,d rows", orders.rows() * SmallCommitJob.FACTOR);
    Map<String, Samples> samples = new LinkedHashMap<>();
    samples.put(large, new Samples(largeRounds));
    samples.put(small, new Samples(smallRounds));
    return new Comparison(SMALL_COMMIT, "ms", samples, List.of(Target.timeAtMost(large, 2, small)));
  }

  private Comparison plainStream(Harness harness) throws IOException, InterruptedException {
    Contest contest = new Contest(PLAIN_STREAM, List.of());
    CatchUpJob job = new CatchUpJob(harness.method());
    harness.takeTurns(
        engines.stream().filter(Engine::hasPaimonFormat).distinct().toList(),
        (engine, round) -> {
          Measurement stream =
              harness
                  .workers()
                  .run(engine, warehouse(harness, PLAIN_STREAM), PLAIN_STREAM + "-" + round, job);
          contest.add(
              engine == Engine.MILLRACE ? "Millrace" : "Paimon", Map.of("catching up", stream));
        });
    return contest.result();
  }

  private List<FeedTable> tables() {
    return Stream.of(FeedTable.values()).filter(table -> engines.contains(table.engine)).toList();
  }

  private static Path warehouse(Harness harness, String name) {
    return harness.workspace().resolve("changes-" + name);
  }
}
