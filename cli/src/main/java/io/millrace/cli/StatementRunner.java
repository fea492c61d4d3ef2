package io.millrace.cli;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.ByteArrayOutputStream;
import java.io.PrintStream;
import java.io.PrintWriter;
import java.util.Optional;
import java.util.regex.Pattern;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;
import scala.Console;

/**
 * Runs statements and prints their results as Spark's {@code show} does, with no value cut short.
 */
final class StatementRunner {
  static final int ALL_ROWS = Integer.MAX_VALUE;

  /** Statements whose one value is several lines of text, which a table would make unreadable. */
  private static final Pattern TEXT_RESULT =
      Pattern.compile("(EXPLAIN|SHOW\\s+CREATE)\\b", Pattern.CASE_INSENSITIVE);

  private final SparkSession spark;
  private final PrintWriter out;
  private final int maxRows;

  StatementRunner(SparkSession spark, PrintWriter out, int maxRows) {
    this.spark = spark;
    this.out = out;
    this.maxRows = maxRows;
  }

  /** Runs one statement. If it fails, nothing is printed and the result is the reason. */
  Optional<String> run(Statement statement) {
    try {
      out.print(format(statement, spark.sql(statement.sql())));
      out.flush();
      return Optional.empty();
    } catch (Exception | LinkageError | VirtualMachineError failure) {
      return Optional.of(ErrorMessages.explain(failure));
    }
  }

  private String format(Statement statement, Dataset<Row> result) {
    if (result.schema().isEmpty()) {
      return "";
    }
    String text =
        TEXT_RESULT.matcher(statement.sql()).lookingAt()
            ? result.first().getString(0)
            : table(result);
    return text.stripTrailing() + "\n";
  }

  private String table(Dataset<Row> result) {
    ByteArrayOutputStream shown = new ByteArrayOutputStream();
    return Console.withOut(
        new PrintStream(shown, true, UTF_8),
        () -> {
          result.show(maxRows, false);
          return shown.toString(UTF_8);
        });
  }
}
