package io.millrace.cli;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import java.io.IOException;
import java.io.PrintWriter;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.Locale;
import java.util.Optional;
import java.util.UUID;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.regex.Pattern;
import org.apache.spark.SparkContext;
import org.jline.reader.EOFError;
import org.jline.reader.EndOfFileException;
import org.jline.reader.LineReader;
import org.jline.reader.LineReaderBuilder;
import org.jline.reader.ParsedLine;
import org.jline.reader.Parser.ParseContext;
import org.jline.reader.UserInterruptException;
import org.jline.reader.impl.DefaultParser;
import org.jline.terminal.Terminal;
import org.jline.terminal.TerminalBuilder;

/** Reads statements from the terminal and runs them, until the user leaves. */
final class Prompt {
  private static final Pattern EXIT =
      Pattern.compile("\\s*(exit|quit)[\\s;]*", Pattern.CASE_INSENSITIVE);

  private final SparkContext spark;
  private final StatementRunner runner;

  Prompt(SparkContext spark, StatementRunner runner) {
    this.spark = spark;
    this.runner = runner;
  }

  void run(Path history) throws IOException {
    try (Terminal terminal =
        TerminalBuilder.builder().system(true).dumb(true).encoding(UTF_8).build()) {
      LineReader reader =
          LineReaderBuilder.builder()
              .terminal(terminal)
              .parser(Prompt::parse)
              .variable(LineReader.SECONDARY_PROMPT_PATTERN, "%P > ")
              // Otherwise JLine rewrites ! and drops backslashes, as a shell would.
              .option(LineReader.Option.DISABLE_EVENT_EXPANSION, true)
              .option(LineReader.Option.INSERT_TAB, true)
              .build();
      keepHistory(reader, history);
      terminal
          .writer()
          .println("End a statement with ';'. Ctrl-C cancels. Ctrl-D or 'exit' leaves.");
      while (readAndRun(reader)) {
        terminal.flush();
      }
    }
  }

  /** Returns false when the user leaves. */
  private boolean readAndRun(LineReader reader) {
    String input;
    try {
      input = reader.readLine("millrace> ");
    } catch (UserInterruptException lineCancelled) {
      return true;
    } catch (EndOfFileException left) {
      return false;
    }
    for (Statement statement : Script.parse(input).statements()) {
      if (EXIT.matcher(statement.sql()).matches()) {
        return false;
      }
      if (!runCancellably(statement, reader.getTerminal())) {
        break;
      }
    }
    return true;
  }

  /** Returns whether to go on with statements that were entered together with this one. */
  private boolean runCancellably(Statement statement, Terminal terminal) {
    String jobs = UUID.randomUUID().toString();
    AtomicBoolean cancelled = new AtomicBoolean();
    spark.setJobGroup(jobs, "SQL from the prompt", true);
    terminal.handle(
        Terminal.Signal.INT,
        signal -> {
          cancelled.set(true);
          spark.cancelJobGroupAndFutureJobs(jobs);
        });
    long start = System.nanoTime();
    Optional<String> failure = runner.run(statement);
    PrintWriter out = terminal.writer();
    if (failure.isEmpty()) {
      out.printf(Locale.ROOT, "Done in %.2f s%n", (System.nanoTime() - start) / 1e9);
    } else {
      out.println(cancelled.get() ? "Cancelled" : "Error: " + failure.get());
    }
    out.flush();
    return failure.isEmpty() && !cancelled.get();
  }

  /** Makes Enter start another line until the statement has its semicolon. */
  private static ParsedLine parse(String input, int cursor, ParseContext context) {
    if (context == ParseContext.ACCEPT_LINE
        && !Script.parse(input).terminated()
        && !EXIT.matcher(input).matches()) {
      throw new EOFError(-1, -1, "Unfinished statement");
    }
    return new DefaultParser().parse(input, cursor, ParseContext.COMPLETE);
  }

  /** The file is for its owner alone, since statements can hold secrets. */
  private static void keepHistory(LineReader reader, Path file) {
    try {
      if (Files.notExists(file)) {
        Files.createDirectories(requireNonNull(file.getParent()));
        Files.createFile(
            file,
            PosixFilePermissions.asFileAttribute(PosixFilePermissions.fromString("rw-------")));
      }
      reader.setVariable(LineReader.HISTORY_FILE, file);
    } catch (IOException e) {
      reader.getTerminal().writer().println("History will not be saved: cannot create " + file);
    }
  }
}
