package io.millrace.core.file.parquet;

/** Bytes that break the Parquet format. {@link ParquetReader} adds the name of the file. */
final class FormatException extends RuntimeException {
  private static final long serialVersionUID = 1L;

  FormatException(String problem) {
    super(problem);
  }

  FormatException(String problem, Exception cause) {
    super(problem, cause);
  }

  static void check(boolean condition, String problem) {
    if (!condition) {
      throw new FormatException(problem);
    }
  }
}
