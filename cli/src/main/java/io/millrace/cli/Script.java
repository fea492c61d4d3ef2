package io.millrace.cli;

import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;

/**
 * SQL text, split at the semicolons that are outside Spark SQL's quotes and comments.
 *
 * @param terminated false if the last statement lacks its semicolon
 */
record Script(List<Statement> statements, boolean terminated) {
  private static final String BYTE_ORDER_MARK = "\uFEFF";
  private static final int NONE = -1;

  Script {
    statements = List.copyOf(statements);
  }

  static Script parse(String source) {
    String text = source.startsWith(BYTE_ORDER_MARK) ? source.substring(1) : source;
    List<Statement> statements = new ArrayList<>();
    int line = 1;
    int at = 0;
    boolean terminated = true;
    while (at < text.length()) {
      int start = skipBlanksAndComments(text, at);
      int end = findSemicolon(text, start);
      line += countLineBreaks(text, at, start);
      if (start < end) {
        statements.add(
            new Statement(
                line, text.substring(at, start).strip(), text.substring(start, end).strip()));
        terminated = end < text.length();
      }
      line += countLineBreaks(text, start, end);
      at = end + 1;
    }
    return new Script(statements, terminated);
  }

  /** Stops at a comment that is never closed, so that Spark gets to report it. */
  private static int skipBlanksAndComments(String text, int from) {
    int at = from;
    while (at < text.length()) {
      int next = Character.isWhitespace(text.charAt(at)) ? at + 1 : endOfComment(text, at);
      if (next == NONE || next == at) {
        break;
      }
      at = next;
    }
    return at;
  }

  /** The position of the next separator, or the text's length. */
  private static int findSemicolon(String text, int from) {
    int at = from;
    while (at < text.length() && text.charAt(at) != ';') {
      int next =
          "'\"`".indexOf(text.charAt(at)) >= 0 ? endOfQuote(text, at) : endOfComment(text, at);
      if (next == NONE) {
        return text.length();
      }
      at = Math.max(next, at + 1);
    }
    return at;
  }

  /** Just past the comment at {@code start}; {@code start} if none is there; NONE if unclosed. */
  private static int endOfComment(String text, int start) {
    int at = start;
    if (text.startsWith("--", start)) {
      while (at < text.length() && text.charAt(at) != '\n' && text.charAt(at) != '\r') {
        at += text.startsWith("\\\n", at) ? 2 : 1; // As in Spark, a backslash continues it.
      }
      return at;
    }
    if (!text.startsWith("/*", start)) {
      return start;
    }
    int depth = 0;
    while (at < text.length()) {
      if (text.startsWith("/*", at) && (depth == 0 || !text.startsWith("/*+", at))) {
        depth++;
        at += 2;
      } else if (text.startsWith("*/", at)) {
        at += 2;
        if (--depth == 0) {
          return at;
        }
      } else {
        at++;
      }
    }
    return NONE;
  }

  /** Just past the closing quote, or NONE. A doubled quote reads as two quoted texts in a row. */
  private static int endOfQuote(String text, int start) {
    char quote = text.charAt(start);
    boolean escapes = quote != '`' && !isRawLiteral(text, start);
    for (int at = start + 1; at < text.length(); at++) {
      if (text.charAt(at) == quote) {
        return at + 1;
      }
      if (escapes && text.charAt(at) == '\\') {
        at++;
      }
    }
    return NONE;
  }

  /** True for {@code r'...'}, but not for a word that ends in r, as in {@code OR'...'}. */
  private static boolean isRawLiteral(String text, int quote) {
    return text.regionMatches(true, quote - 1, "r", 0, 1)
        && (quote == 1 || !Character.isUnicodeIdentifierPart(text.charAt(quote - 2)));
  }

  private static int countLineBreaks(String text, int from, int to) {
    return (int) IntStream.range(from, to).filter(i -> text.charAt(i) == '\n').count();
  }
}
