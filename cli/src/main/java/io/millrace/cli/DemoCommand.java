package io.millrace.cli;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import java.io.IOException;
import java.io.InputStream;
import java.io.PrintWriter;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.Callable;
import picocli.CommandLine.Command;
import picocli.CommandLine.ExitCode;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.Spec;

/** {@code millrace demo}: plays {@code demo.sql}, whose comments are the narration. */
@Command(
    name = "millrace demo",
    description = {
      "Shows a key table, upserts and time travel on a local Spark.",
      "The warehouse is temporary, and nothing is left behind."
    })
public final class DemoCommand implements Callable<Integer> {
  @Spec private CommandSpec spec;

  @Option(
      names = {"-h", "--help"},
      usageHelp = true,
      description = "Show this help.")
  boolean help;

  public static void main(String[] arguments) {
    System.exit(Commands.commandLine(new DemoCommand()).execute(arguments));
  }

  @Override
  public Integer call() throws IOException {
    PrintWriter out = spec.commandLine().getOut();
    out.println("Starting Spark on a temporary warehouse...");
    try (LocalSpark spark = new LocalSpark()) {
      String warehouse = spark.scratch().resolve("warehouse").toString();
      StatementRunner runner =
          new StatementRunner(spark.start(warehouse, Map.of()), out, StatementRunner.ALL_ROWS);
      for (Statement step : steps()) {
        out.println();
        step.comments().lines().forEach(out::println);
        (step.sql() + ";").lines().forEach(out::println);
        Optional<String> failure = runner.run(step);
        if (failure.isPresent()) {
          spec.commandLine().getErr().println("Error: " + failure.get());
          return ExitCode.SOFTWARE;
        }
      }
    }
    out.println();
    out.println("That is the end of the demo. Try your own SQL with: bin/millrace sql");
    return ExitCode.OK;
  }

  private static List<Statement> steps() throws IOException {
    try (InputStream script = requireNonNull(DemoCommand.class.getResourceAsStream("demo.sql"))) {
      return Script.parse(new String(script.readAllBytes(), UTF_8)).statements();
    }
  }
}
