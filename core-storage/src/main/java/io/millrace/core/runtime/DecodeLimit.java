package io.millrace.core.runtime;

import io.millrace.core.MillraceException;
import java.util.function.DoubleSupplier;
import java.util.function.Supplier;

/**
 * Stops work that decodes more than a thread outside any task should. A file's length says nothing
 * of that, so readers report what they are about to decode.
 */
public final class DecodeLimit {
  private static final ThreadLocal<DecodeLimit> CURRENT = new ThreadLocal<>();

  private double bytesLeft;

  public DecodeLimit(long bytes) {
    bytesLeft = (double) bytes;
  }

  /** Asks for the bytes only if the calling thread has a limit. */
  public static void spend(DoubleSupplier bytes) {
    DecodeLimit limit = CURRENT.get();
    if (limit != null) {
      limit.bytesLeft -= bytes.getAsDouble();
      limit.requireRoom();
    }
  }

  /** Does some work with what earlier work has left of the limit, or throws {@link Exceeded}. */
  public <T> T run(Supplier<T> work) {
    requireRoom();
    DecodeLimit outer = CURRENT.get();
    CURRENT.set(this);
    try {
      return work.get();
    } catch (RuntimeException e) {
      // The work may have wrapped the exception.
      requireRoom();
      throw e;
    } finally {
      CURRENT.set(outer);
    }
  }

  private void requireRoom() {
    if (bytesLeft < 0) {
      throw new Exceeded();
    }
  }

  /** The work has been given up, and belongs in a task. */
  public static final class Exceeded extends MillraceException {
    private static final long serialVersionUID = 1L;

    private Exceeded() {
      super("The rows are too large to be read outside a task.");
    }
  }
}
