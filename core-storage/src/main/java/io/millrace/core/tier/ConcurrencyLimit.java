package io.millrace.core.tier;

import io.millrace.core.MillraceException;
import java.util.function.BooleanSupplier;

/** Limits how many threads do one kind of work at once. Each brings the limit that it knows. */
final class ConcurrencyLimit {
  private int inside;

  boolean pass(int limit, BooleanSupplier work) {
    enter(limit);
    try {
      return work.getAsBoolean();
    } finally {
      leave();
    }
  }

  private synchronized void enter(int limit) {
    try {
      while (inside >= limit) {
        wait();
      }
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      throw new MillraceException("Tiering was interrupted. The next pass goes on from here.", e);
    }
    inside++;
  }

  private synchronized void leave() {
    inside--;
    notifyAll();
  }
}
