package io.millrace.core.scan.read;

import io.millrace.core.MillraceException;
import io.millrace.core.runtime.Reservation;
import io.millrace.core.runtime.TaskContext;
import java.io.BufferedInputStream;
import java.io.BufferedOutputStream;
import java.io.DataInputStream;
import java.io.DataOutputStream;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.UUID;
import java.util.stream.LongStream;
import org.apache.commons.io.FileUtils;
import org.apache.commons.io.IOUtils;
import org.jspecify.annotations.Nullable;

/**
 * Matches old rows with equal new ones, by their hashes. These are dealt out to scratch files, so
 * that those of one file fit in the task's memory however many rows there are.
 */
final class RowBalance implements AutoCloseable {
  // Up to four slots, each with a hash and a count.
  private static final int BYTES_PER_ROW = 4 * 3 * Long.BYTES;

  private final Reservation memory = Reservation.pinned();
  private final long rowsPerPart;
  private final List<Part> parts = new ArrayList<>();

  RowBalance(long rowCount) {
    this(rowCount, TaskContext.current().memory() / 3);
  }

  RowBalance(long rowCount, long maxBytes) {
    long bytes =
        Math.min(maxBytes, memory.resize(Math.min(maxBytes, (rowCount + 1) * BYTES_PER_ROW)));
    long count = rowCount / Math.min(1 << 24, bytes / BYTES_PER_ROW) + 1;
    rowsPerPart = rowCount / count;
    LongStream.range(0, count).forEach(unused -> parts.add(new Part()));
  }

  void add(long low, long high, boolean isNew, int file, int row) {
    Part part = parts.get(Math.floorMod(high, parts.size()));
    try {
      DataOutputStream out = part.out();
      out.writeLong(low);
      out.writeLong(high);
      out.writeLong((long) (isNew ? file : ~file) << Integer.SIZE | row);
      part.rowCount++;
    } catch (IOException e) {
      throw part.failure(e);
    }
  }

  /** Hands over the rows that are left when each old one has taken away an equal new one. */
  void forEachUnmatched(RowAction action) {
    // Equal rows share a slot, and the others are spread evenly among the parts.
    Counts counts = new Counts(4 * Long.highestOneBit(rowsPerPart + 256));
    for (Part part : parts) {
      TaskContext.current().requireNotKilled();
      counts.clear();
      part.forEach(counts, (slot, file, row) -> counts.surplus[slot] += file >= 0 ? 1 : -1);
      part.forEach(
          counts,
          (slot, file, row) -> {
            if (file >= 0 ? counts.surplus[slot] > 0 : counts.surplus[slot] < 0) {
              counts.surplus[slot] -= file >= 0 ? 1 : -1;
              action.accept(file >= 0 ? file : ~file, row);
            }
          });
    }
  }

  @Override
  public void close() {
    memory.close();
    for (Part part : parts) {
      IOUtils.closeQuietly(part.out);
      FileUtils.deleteQuietly(part.file.toFile());
    }
  }

  interface RowAction {
    void accept(int file, int row);
  }

  private interface EntryAction {
    /** The file of an old row is negative. */
    void accept(int slot, int file, int row);
  }

  private static final class Part {
    private final Path file = TaskContext.current().spillFile("millrace-rows-" + UUID.randomUUID());
    private @Nullable DataOutputStream out;
    private long rowCount;

    DataOutputStream out() throws IOException {
      if (out == null) {
        out = new DataOutputStream(new BufferedOutputStream(Files.newOutputStream(file)));
      }
      return out;
    }

    void forEach(Counts counts, EntryAction action) {
      try {
        out().close();
        try (DataInputStream in =
            new DataInputStream(new BufferedInputStream(Files.newInputStream(file)))) {
          for (long i = 0; i < rowCount; i++) {
            int slot = counts.slotOf(in.readLong(), in.readLong());
            long place = in.readLong();
            action.accept(slot, (int) (place >> Integer.SIZE), (int) place);
          }
        }
      } catch (IOException e) {
        throw failure(e);
      }
    }

    MillraceException failure(IOException cause) {
      return new MillraceException(
          "Cannot use the scratch file %s: %s. Check the space in Spark's local directories."
              .formatted(file, cause.getMessage()),
          cause);
    }
  }

  /** For each hash, how many more new rows than old ones have it. */
  private static final class Counts {
    private final long[] lows;
    private final long[] highs;
    private final long[] surplus;

    Counts(long slots) {
      lows = new long[(int) slots];
      highs = new long[(int) slots];
      surplus = new long[(int) slots];
    }

    void clear() {
      Arrays.fill(lows, 0);
      Arrays.fill(surplus, 0);
    }

    int slotOf(long low, long high) {
      // Zero marks a free slot.
      long marked = low | Long.MIN_VALUE;
      int slot = (int) low & (lows.length - 1);
      while (lows[slot] != 0 && (lows[slot] != marked || highs[slot] != high)) {
        slot = (slot + 1) & (lows.length - 1);
      }
      lows[slot] = marked;
      highs[slot] = high;
      return slot;
    }
  }
}
