package io.millrace.cli;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.PrintWriter;
import picocli.CommandLine;

/** How every command reads its arguments and reports failure. */
final class Commands {
  private Commands() {}

  /** Its {@code execute} gives 0 for success, 1 for a failure and 2 for wrong arguments. */
  static CommandLine commandLine(Object command) {
    return new CommandLine(command)
        .setOut(new PrintWriter(System.out, true, UTF_8))
        .setErr(new PrintWriter(System.err, true, UTF_8))
        .setExpandAtFiles(false)
        .setParameterExceptionHandler(
            (problem, arguments) -> {
              CommandLine line = problem.getCommandLine();
              line.getErr().println(problem.getMessage());
              line.getErr().println("Usage: " + line.getHelp().synopsis(0).strip());
              return CommandLine.ExitCode.USAGE;
            })
        .setExecutionExceptionHandler(
            (failure, line, arguments) -> {
              line.getErr().println("Error: " + ErrorMessages.explain(failure));
              return CommandLine.ExitCode.SOFTWARE;
            });
  }
}
