package io.millrace.spark.table;

import io.millrace.spark.source.SparkTypes;
import java.util.List;
import java.util.Optional;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.apache.spark.sql.AnalysisException;
import org.apache.spark.sql.connector.catalog.Identifier;
import org.apache.spark.sql.connector.expressions.Expressions;

/** Names as SQL writes them: parts joined by dots, in backquotes where they need it. */
public final class Names {
  private static final Pattern PLAIN = Pattern.compile("[a-zA-Z_][a-zA-Z0-9_]*");

  private Names() {}

  public static String quote(String part) {
    return PLAIN.matcher(part).matches() ? part : SparkTypes.quote(part);
  }

  /** Empty if Spark's parser does not take the text as a name. */
  public static Optional<List<String>> parse(String text) {
    try {
      return Optional.of(parseOrThrow(text));
    } catch (AnalysisException e) {
      return Optional.empty();
    }
  }

  public static List<String> parts(Identifier ident) {
    return Stream.concat(Stream.of(ident.namespace()), Stream.of(ident.name())).toList();
  }

  // Declares what the Scala code behind the call throws.
  private static List<String> parseOrThrow(String text) throws AnalysisException {
    return List.of(Expressions.column(text).fieldNames());
  }
}
