package io.millrace.core.io.fetch;

import io.millrace.core.io.InputFile;
import io.millrace.core.io.fetch.PrefetchedFile.Part;
import io.millrace.core.runtime.Reservation;
import io.millrace.core.runtime.TaskContext;
import java.util.LinkedHashSet;
import java.util.Set;
import java.util.function.Consumer;

/**
 * The memory in which one task keeps what it fetches from costly files. Nothing outlives the file
 * that it came from. Not thread-safe.
 */
public final class Prefetcher {
  // Enough for a usual row group and the newer files that overlap it, if the heap allows.
  private static final long USUAL_BYTES = 256 << 20;

  private static final int PARTS_OF_TASK_MEMORY = 6;

  private final long maxBytes;
  private final Reservation memory = Reservation.pinned();
  // Each in the order of their last use. Parts that no reader has announced a need for go first.
  private final Set<Part> spent = new LinkedHashSet<>();
  private final Set<Part> awaited = new LinkedHashSet<>();
  private long heldBytes;

  public Prefetcher() {
    this(Math.min(USUAL_BYTES, TaskContext.current().memory() / PARTS_OF_TASK_MEMORY));
  }

  public Prefetcher(long maxBytes) {
    this.maxBytes = maxBytes;
  }

  /** A data file that is read alone; see {@link #open}. */
  public static InputFile alone(InputFile file) {
    return file.isCostly() ? new Prefetcher().open(file, 1) : file;
  }

  /**
   * A view of a data file, whose end is requested at once. A file that is not costly, or is such a
   * view already, comes back as it is.
   *
   * @param share its part of the bytes of all the files that are read in step with it
   */
  public InputFile open(InputFile file, double share) {
    if (!file.isCostly() || file instanceof PrefetchedFile) {
      return file;
    }
    PrefetchedFile view = new PrefetchedFile(file, this, (long) (share * (double) maxBytes));
    view.requestTail();
    return view;
  }

  /** Likewise for a file without a footer, of which only the announced ranges are requested. */
  public InputFile open(InputFile file, Consumer<Ranges> announcer) {
    if (!file.isCostly()) {
      return file;
    }
    PrefetchedFile view = new PrefetchedFile(file, this, maxBytes);
    Prefetch.start(view, announcer);
    return view;
  }

  /** Makes room for a new part. */
  void reserve(long bytes) {
    while (heldBytes + bytes > maxBytes && heldBytes > 0) {
      Part oldest = (spent.isEmpty() ? awaited : spent).iterator().next();
      oldest.file().drop(oldest);
    }
    // Parts that are awaited stay even then, or the reader would fetch them again in small pieces.
    while (!memory.holds(heldBytes + bytes) && !spent.isEmpty()) {
      Part oldest = spent.iterator().next();
      oldest.file().drop(oldest);
    }
    heldBytes += bytes;
  }

  void markAwaited(Part part) {
    spent.remove(part);
    awaited.remove(part);
    awaited.add(part);
  }

  void markSpent(Part part) {
    if (awaited.remove(part)) {
      spent.add(part);
    }
  }

  void release(Part part) {
    if (spent.remove(part) || awaited.remove(part)) {
      heldBytes -= part.extent().length();
      memory.trim(heldBytes);
    }
  }
}
