package io.millrace.core;

/**
 * A failure that a user can act on. The message names the thing, the cause and the way out. Bugs
 * are {@link IllegalStateException} or {@link IllegalArgumentException} instead.
 */
public class MillraceException extends RuntimeException {
  private static final long serialVersionUID = 1L;

  public MillraceException(String message) {
    super(message);
  }

  public MillraceException(String message, Throwable cause) {
    super(message, cause);
  }
}
