package io.millrace.core.runtime;

import java.util.function.LongUnaryOperator;
import org.jspecify.annotations.Nullable;

/**
 * What one buffer holds of its task's memory. The first megabytes are not asked for, so small work
 * never waits and any work can go on. Not thread-safe.
 */
public final class Reservation implements AutoCloseable {
  private static final long FREE_BYTES = 4L << 20;
  private static final long STEP_BYTES = 1L << 20;

  private final @Nullable Runnable spill;
  private @Nullable LongUnaryOperator account;
  private long granted;

  private Reservation(@Nullable Runnable spill) {
    this.spill = spill;
  }

  /** For a buffer that nobody else can empty. All of those get half of a task's memory at most. */
  public static Reservation pinned() {
    return new Reservation(null);
  }

  /**
   * For a buffer that {@code spill} empties, which then trims the reservation. That can be called
   * from within any other reservation, and any allocation of the framework's, on the same thread.
   */
  public static Reservation spilling(Runnable spill) {
    return new Reservation(spill);
  }

  /** Asks to hold this much from now on, and gives what may be held. */
  public long resize(long bytes) {
    long wanted = (Math.max(0, bytes - FREE_BYTES) + STEP_BYTES - 1) / STEP_BYTES * STEP_BYTES;
    if (wanted != granted) {
      if (account == null) {
        account = TaskContext.current().openAccount(spill);
      }
      granted = account.applyAsLong(wanted);
    }
    return FREE_BYTES + granted;
  }

  /** The same, and tells whether all of it was granted. */
  public boolean holds(long bytes) {
    return resize(bytes) >= bytes;
  }

  /** Gives back whatever is beyond this much, and asks for nothing. */
  public void trim(long bytes) {
    resize(Math.min(bytes, FREE_BYTES + granted));
  }

  @Override
  public void close() {
    trim(0);
  }
}
