package io.millrace.cli;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import java.io.IOException;
import java.io.InputStream;
import java.io.PrintWriter;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.Callable;
import java.util.concurrent.TimeoutException;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.streaming.StreamingQueryException;
import picocli.CommandLine.Command;
import picocli.CommandLine.ExitCode;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.Spec;

/** {@code millrace demo}: plays {@code demo.sql}, whose comments are the narration. */
@Command(
    name = "millrace demo",
    description = {
      "Shows upserts, time travel, changes, a stream, tiering and a restore in Spark.",
      "The warehouse is temporary, and nothing is left behind."
    })
public final class DemoCommand implements Callable<Integer> {
  private static final String WAREHOUSE = "warehouse";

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
  public Integer call() throws IOException, TimeoutException, StreamingQueryException {
    PrintWriter out = spec.commandLine().getOut();
    out.println("Starting Spark on a temporary warehouse...");
    try (LocalSpark spark = new LocalSpark()) {
      String warehouse = spark.scratch().resolve(WAREHOUSE).toString();
      SparkSession session = spark.start(warehouse, Map.of());
      StatementRunner runner = new StatementRunner(session, out, StatementRunner.ALL_ROWS);
      if (!play(steps(), runner)) {
        return ExitCode.SOFTWARE;
      }
      out.println();
      DemoStream.TEXT.lines().forEach(out::println);
      DemoStream.run(session, spark.scratch().resolve("checkpoint"));
      if (!play(DemoStream.RESULT, runner) || !playRecovery(spark.scratch(), runner)) {
        return ExitCode.SOFTWARE;
      }
    }
    out.println();
    out.println("That is the end of the demo. Try your own SQL with: bin/millrace sql");
    return ExitCode.OK;
  }

  private boolean playRecovery(Path scratch, StatementRunner runner) throws IOException {
    DemoRecovery recovery =
        new DemoRecovery(
            scratch.resolve(WAREHOUSE).resolve("default.db/orders"),
            scratch.resolve("remote/orders"));
    if (!play(recovery.tiering(), runner)) {
      return false;
    }
    PrintWriter out = spec.commandLine().getOut();
    out.println();
    recovery.loss().lines().forEach(out::println);
    recovery.loseHotTier();
    return play(recovery.restoring(), runner);
  }

  private boolean play(List<Statement> steps, StatementRunner runner) {
    return steps.stream().allMatch(step -> play(step, runner));
  }

  /** False if the statement failed. */
  private boolean play(Statement step, StatementRunner runner) {
    PrintWriter out = spec.commandLine().getOut();
    out.println();
    step.comments().lines().forEach(out::println);
    (step.sql() + ";").lines().forEach(out::println);
    Optional<String> failure = runner.run(step);
    failure.ifPresent(reason -> spec.commandLine().getErr().println("Error: " + reason));
    return failure.isEmpty();
  }

  private static List<Statement> steps() throws IOException {
    try (InputStream script = requireNonNull(DemoCommand.class.getResourceAsStream("demo.sql"))) {
      return Script.parse(new String(script.readAllBytes(), UTF_8)).statements();
    }
  }
}
