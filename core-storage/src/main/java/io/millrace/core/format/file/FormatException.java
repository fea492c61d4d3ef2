package io.millrace.core.format.file;

/** Bytes that break a file's format. Its reader adds the name of the file. */
public final class FormatException extends RuntimeException {
  private static final long serialVersionUID = 1L;

  public FormatException(String problem) {
    super(problem);
  }

  public FormatException(String problem, Exception cause) {
    super(problem, cause);
  }

  public static void check(boolean condition, String problem) {
    if (!condition) {
      throw new FormatException(problem);
    }
  }
}
