package io.millrace.core.index;

/** An index contradicts the format or itself. {@link FileIndex} adds the name of the file. */
final class DamagedIndexException extends RuntimeException {
  private static final long serialVersionUID = 1L;

  DamagedIndexException(String problem) {
    super(problem);
  }

  DamagedIndexException(String problem, Throwable cause) {
    super(problem, cause);
  }

  static void check(boolean holds, String problem) {
    if (!holds) {
      throw new DamagedIndexException(problem);
    }
  }
}
