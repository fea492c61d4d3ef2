package io.millrace.benchmarks;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import java.io.IOException;
import java.io.PrintWriter;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Iterator;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.function.Consumer;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.ExitCode;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.ParameterException;
import picocli.CommandLine.Spec;
import picocli.CommandLine.TypeConversionException;

/** {@code millrace bench}: reads the arguments, runs the {@link Benchmark} and reports. */
@Command(
    name = "millrace bench",
    sortOptions = false,
    customSynopsis = "millrace bench [OPTION]...",
    description = {
      "Times queries on an upserted table of orders. The engines take turns, each in its own JVM"
          + " with the same settings. Millrace and Paimon read the same files; plain Parquet holds"
          + " the merged result. Fails if any answers differ."
    })
public final class BenchCommand implements Callable<Integer> {
  @Spec private CommandSpec spec;

  @Option(
      names = "--rows",
      paramLabel = "N",
      description = "Orders in the table. Default: ${DEFAULT-VALUE}.")
  private long rows = Orders.FULL_SIZE;

  @Option(
      names = "--rounds",
      paramLabel = "N",
      description = "Turns for each engine. Default: ${DEFAULT-VALUE}.")
  private int rounds = 3;

  @Option(
      names = "--runs",
      paramLabel = "N",
      description = "Timed runs of a query in a turn. Default: ${DEFAULT-VALUE}.")
  private int runs = 5;

  @Option(
      names = "--warmups",
      paramLabel = "N",
      description = "Untimed runs before those. Default: ${DEFAULT-VALUE}.")
  private int warmups = 3;

  @Option(
      names = "--engines",
      paramLabel = "LIST",
      split = ",",
      hideParamSyntax = true,
      description = "Some of ${COMPLETION-CANDIDATES}, separated by commas. Default: all.")
  private List<Engine> engines = List.of(Engine.values());

  @Option(
      names = "--queries",
      paramLabel = "LIST",
      split = ",",
      hideParamSyntax = true,
      completionCandidates = QueryNames.class,
      description = "Some of ${COMPLETION-CANDIDATES}. Default: all.")
  private @Nullable List<String> queryNames;

  @Option(
      names = "--form",
      paramLabel = "FORM",
      description = "How the table is stored: ${COMPLETION-CANDIDATES}.")
  private TableForm form = TableForm.MERGE_ON_READ;

  @Option(
      names = "--writer",
      paramLabel = "ENGINE",
      description = "Who writes the table: paimon (default) or millrace.")
  private Engine writer = Engine.PAIMON;

  @Option(
      names = "--dir",
      paramLabel = "DIR",
      description =
          "Where data and tables are kept for later runs. Default: benchmarks/target/data.")
  private @Nullable Path directory;

  @Option(
      names = "--results",
      paramLabel = "FILE",
      description = "Where to save every sample, as JSON. Default: DIR/orders-N/results.json.")
  private @Nullable Path resultsFile;

  @Option(
      names = "--jfr",
      paramLabel = "ENGINE",
      arity = "0..1",
      fallbackValue = "millrace",
      description = "Profile that engine's JVMs (default: millrace) with Flight Recorder.")
  private @Nullable Engine profiled;

  @Option(
      names = "--planning",
      paramLabel = "N",
      arity = "0..1",
      fallbackValue = "" + Events.FULL_SIZE,
      description = "Time planning instead, on metadata for N files (default: ${FALLBACK-VALUE}).")
  private @Nullable Integer plannedFiles;

  @Option(
      names = "--writes",
      description = "Time loads, upserts, MERGE and compaction instead, by Millrace and Paimon.")
  private boolean writes;

  @Option(
      names = "--streams",
      description = "Time streams instead: catching up, delay and a long history.")
  private boolean streams;

  @Option(
      names = {"-h", "--help"},
      usageHelp = true,
      description = "Show this help.")
  boolean help;

  /** Lets the help list the queries. */
  static final class QueryNames implements Iterable<String> {
    @Override
    public Iterator<String> iterator() {
      return new Orders(Orders.FULL_SIZE).queries().stream().map(Query::name).iterator();
    }
  }

  public static void main(String[] arguments) {
    System.exit(commandLine().execute(arguments));
  }

  static CommandLine commandLine() {
    return new CommandLine(new BenchCommand())
        .setOut(new PrintWriter(System.out, true, UTF_8))
        .setErr(new PrintWriter(System.err, true, UTF_8))
        .registerConverter(
            Engine.class, name -> choose(name, List.of(Engine.values()), Engine::toString))
        .registerConverter(
            TableForm.class, name -> choose(name, List.of(TableForm.values()), TableForm::toString))
        .setParameterExceptionHandler(
            (problem, arguments) -> {
              CommandLine line = problem.getCommandLine();
              line.getErr().println(problem.getMessage());
              line.getErr().println("Usage: " + line.getHelp().synopsis(0).strip());
              return ExitCode.USAGE;
            })
        .setExecutionExceptionHandler(
            (failure, line, arguments) -> {
              line.getErr()
                  .println(
                      "Error: "
                          + (failure instanceof BenchmarkException
                              ? failure.getMessage()
                              : failure));
              return ExitCode.SOFTWARE;
            });
  }

  @Override
  public Integer call() throws IOException, InterruptedException {
    Plan plan = plan();
    PrintWriter out = spec.commandLine().getOut();
    Consumer<String> progress = spec.commandLine().getErr()::println;
    Path target = Path.of(System.getProperty("millrace.target", "target")); // Set by the launcher.
    Path data = directory != null ? directory : target.resolve("data");
    if (plannedFiles != null) {
      Events events = events(plannedFiles);
      try (Workspace workspace = new Workspace(data, Events.TABLE + "-" + events.files())) {
        Workers workers = new Workers(target.resolve("launcher"), workspace, profiled, progress);
        new PlanningBenchmark(events, plan.method(), workspace, workers, progress)
            .run(out::println);
      }
      return ExitCode.OK;
    }
    if (streams) {
      refuseWith(
          "--streams",
          "--rows",
          "--engines",
          "--queries",
          "--form",
          "--writer",
          "--results",
          "--writes");
      try (Workspace workspace = new Workspace(data, "commits-" + StreamJob.COMMITS)) {
        Workers workers = new Workers(target.resolve("launcher"), workspace, profiled, progress);
        new StreamBenchmark(plan.method(), workspace, workers, progress).run(out::println);
      }
      return ExitCode.OK;
    }
    if (writes) {
      refuseWith("--writes", "--engines", "--queries", "--form", "--writer", "--results");
      try (Workspace workspace = new Workspace(data, plan.orders())) {
        Workers workers = new Workers(target.resolve("launcher"), workspace, profiled, progress);
        new Benchmark(plan, workspace, workers, progress).ensureSource();
        new WriteBenchmark(plan.orders(), plan.method(), workspace, workers, progress)
            .run()
            .forEach(out::println);
      }
      return ExitCode.OK;
    }
    try (Workspace workspace = new Workspace(data, plan.orders())) {
      Path file = resultsFile != null ? resultsFile.toAbsolutePath() : workspace.results();
      require(
          !Files.isDirectory(file), "--results must name a file, but " + file + " is a directory.");
      Files.createDirectories(requireNonNull(file.getParent()));

      Workers workers = new Workers(target.resolve("launcher"), workspace, profiled, progress);
      Results results = new Benchmark(plan, workspace, workers, progress).run();
      Report report = new Report(results);
      progress.accept("");
      out.println(report.text());
      report.save(file);
      progress.accept("Every sample is in " + file);
      if (!results.disagreements().isEmpty()) {
        throw new BenchmarkException("The answers differ, so these times mean nothing.");
      }
    }
    return ExitCode.OK;
  }

  private Plan plan() {
    require(rows >= 1, "--rows must be at least 1.");
    require(rounds >= 1, "--rounds must be at least 1.");
    require(runs >= 1, "--runs must be at least 1.");
    require(warmups >= 0, "--warmups must not be negative.");
    require(writer.hasCatalog(), "--writer must be paimon or millrace.");
    require(!engines.isEmpty(), "--engines must name an engine.");
    require(
        profiled == null || profiled == writer || engines.contains(profiled),
        "--jfr is for " + profiled + ", which is not among --engines.");
    Orders orders = new Orders(rows);
    return new Plan(
        orders,
        form,
        writer,
        engines.stream().distinct().toList(),
        queries(orders),
        new Method(rounds, runs, warmups));
  }

  private Events events(int files) {
    require(
        files > 0 && files % Events.FILES_PER_PARTITION == 0,
        "--planning must be a positive multiple of " + Events.FILES_PER_PARTITION + ".");
    refuseWith(
        "--planning",
        "--rows",
        "--engines",
        "--queries",
        "--form",
        "--writer",
        "--results",
        "--writes",
        "--streams");
    return new Events(files);
  }

  private void refuseWith(String mode, String... options) {
    for (String option : options) {
      require(
          !spec.commandLine().getParseResult().hasMatchedOption(option),
          "%s does not go with %s.".formatted(option, mode));
    }
  }

  private List<Query> queries(Orders orders) {
    if (queryNames == null) {
      return orders.queries();
    }
    require(!queryNames.isEmpty(), "--queries must name a query.");
    try {
      return queryNames.stream()
          .map(name -> choose(name, orders.queries(), Query::name))
          .distinct()
          .toList();
    } catch (TypeConversionException e) {
      throw new ParameterException(
          spec.commandLine(), "Invalid value for option '--queries': " + e.getMessage(), e);
    }
  }

  private static <T> T choose(String name, List<T> choices, Function<T, String> nameOf) {
    for (T choice : choices) {
      if (nameOf.apply(choice).equalsIgnoreCase(name.strip())) {
        return choice;
      }
    }
    throw new TypeConversionException(
        "'%s' is not one of %s".formatted(name, choices.stream().map(nameOf).toList()));
  }

  private void require(boolean condition, String message) {
    if (!condition) {
      throw new ParameterException(spec.commandLine(), message);
    }
  }
}
