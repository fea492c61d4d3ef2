package io.millrace.cli;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.millrace.core.MillraceException;
import java.io.IOException;
import java.io.InputStream;
import java.nio.ByteBuffer;
import java.nio.charset.CharacterCodingException;
import java.nio.file.AccessDeniedException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.Callable;
import org.apache.spark.sql.SparkSession;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.ExitCode;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.ParameterException;
import picocli.CommandLine.Spec;

/** {@code millrace sql}: runs a script, or opens a {@link Prompt}. */
@Command(
    name = "millrace sql",
    sortOptions = false,
    customSynopsis = "millrace sql [OPTION]... [-e SQL | -f FILE]",
    description = {
      "Runs SQL on a local Spark, with Millrace as the default catalog.",
      "Semicolons separate statements, and the first error ends a script. Without -e or -f it"
          + " reads standard input, with a prompt if that is a terminal."
    })
public final class SqlCommand implements Callable<Integer> {
  private static final int PROMPT_ROWS = 1000;

  @Spec private CommandSpec spec;

  @Option(names = "-e", paramLabel = "SQL", description = "Run these statements.")
  private @Nullable String sql;

  @Option(names = "-f", paramLabel = "FILE", description = "Run the statements in this UTF-8 file.")
  private @Nullable Path file;

  @Option(
      names = "--warehouse",
      paramLabel = "URI",
      description = "Where the tables are: a directory or a URI. Default: ~/.millrace/warehouse.")
  private @Nullable String warehouse;

  @Option(
      names = "--conf",
      paramLabel = "KEY=VALUE",
      description = "A Spark setting. May be repeated.")
  private Map<String, String> settings = new LinkedHashMap<>();

  @Option(
      names = "--max-rows",
      paramLabel = "N",
      description =
          "Print at most N rows of a result. Default: "
              + PROMPT_ROWS
              + " at the prompt, otherwise all.")
  private @Nullable Integer maxRows;

  @Option(
      names = {"-h", "--help"},
      usageHelp = true,
      description = "Show this help.")
  boolean help;

  private final InputStream in;
  private final boolean interactive;

  SqlCommand(InputStream in, boolean interactive) {
    this.in = in;
    this.interactive = interactive;
  }

  public static void main(String[] arguments) {
    // Java cannot tell whether standard input alone is a terminal, so the launcher says.
    SqlCommand command = new SqlCommand(System.in, Boolean.getBoolean("millrace.interactive"));
    System.exit(Commands.commandLine(command).execute(arguments));
  }

  @Override
  public Integer call() throws IOException {
    require(sql == null || file == null, "Give -e or -f, not both.");
    require(maxRows == null || maxRows > 0, "--max-rows must be at least 1.");
    require(warehouse == null || !warehouse.isBlank(), "--warehouse must not be empty.");
    String location =
        warehouse != null ? warehouse : userDirectory().resolve("warehouse").toString();
    return sql == null && file == null && interactive ? runPrompt(location) : runScript(location);
  }

  private int runPrompt(String location) throws IOException {
    spec.commandLine().getOut().println("Starting Spark on the warehouse " + location);
    try (LocalSpark spark = new LocalSpark()) {
      SparkSession session = spark.start(location, settings);
      new Prompt(session.sparkContext(), runner(session, PROMPT_ROWS))
          .run(userDirectory().resolve("history"));
    }
    return ExitCode.OK;
  }

  private int runScript(String location) throws IOException {
    List<Statement> statements = Script.parse(sql != null ? sql : readScript()).statements();
    try (LocalSpark spark = new LocalSpark()) {
      StatementRunner runner = runner(spark.start(location, settings), StatementRunner.ALL_ROWS);
      for (int i = 0; i < statements.size(); i++) {
        Statement statement = statements.get(i);
        Optional<String> failure = runner.run(statement);
        if (failure.isPresent()) {
          String place =
              statements.size() == 1
                  ? ""
                  : " in statement %d (line %d)".formatted(i + 1, statement.line());
          spec.commandLine().getErr().println("Error" + place + ": " + failure.get());
          return ExitCode.SOFTWARE;
        }
      }
    }
    return ExitCode.OK;
  }

  private StatementRunner runner(SparkSession session, int defaultRows) {
    return new StatementRunner(
        session, spec.commandLine().getOut(), maxRows != null ? maxRows : defaultRows);
  }

  private String readScript() {
    try {
      byte[] bytes = file != null ? Files.readAllBytes(file) : in.readAllBytes();
      return UTF_8.newDecoder().decode(ByteBuffer.wrap(bytes)).toString();
    } catch (NoSuchFileException e) {
      throw unreadable("there is no such file", e);
    } catch (AccessDeniedException e) {
      throw unreadable("permission denied", e);
    } catch (CharacterCodingException e) {
      throw unreadable("it is not UTF-8 text. Save it as UTF-8", e);
    } catch (IOException e) {
      throw unreadable(String.valueOf(e.getMessage()), e);
    }
  }

  private MillraceException unreadable(String reason, IOException cause) {
    return new MillraceException(
        "Cannot read SQL from %s: %s.".formatted(file != null ? file : "standard input", reason),
        cause);
  }

  private void require(boolean condition, String message) {
    if (!condition) {
      throw new ParameterException(spec.commandLine(), message);
    }
  }

  /** Follows {@code HOME} as the shell's {@code ~} does; Java's {@code user.home} ignores it. */
  private static Path userDirectory() {
    return Path.of(
        System.getenv().getOrDefault("HOME", System.getProperty("user.home")), ".millrace");
  }
}
