package io.millrace.core.io.codec;

import io.millrace.core.io.StorageException;
import io.millrace.core.value.Location;
import java.util.concurrent.Callable;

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

  /** Decodes bytes of a file, and turns any failure into an error for users that names it. */
  public static <T> T decoding(Location file, Callable<T> decoder) {
    try {
      return decoder.call();
    } catch (UnknownFormatException e) {
      throw e.in(file);
    } catch (Exception e) {
      throw StorageException.damaged(file, e);
    }
  }
}
