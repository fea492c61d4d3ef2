package io.millrace.cli;

import java.io.PrintWriter;
import java.io.StringWriter;

/** What a command printed and returned, when run in this JVM. */
record Outcome(int status, String out, String err) {
  static Outcome of(Object command, String... arguments) {
    StringWriter out = new StringWriter();
    StringWriter err = new StringWriter();
    int status =
        Commands.commandLine(command)
            .setOut(new PrintWriter(out, true))
            .setErr(new PrintWriter(err, true))
            .execute(arguments);
    return new Outcome(status, out.toString(), err.toString());
  }
}
