package io.millrace.core.io.fetch;

import io.millrace.core.format.file.ColumnCursor;
import io.millrace.core.io.InputFile;
import io.millrace.core.io.StorageException;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;
import java.util.function.LongConsumer;

/**
 * Keeps the requests for what a reader has announced ahead of that reader. If the ranges do not fit
 * the file's share of memory, they are cut by rows into waves, and one is fetched while the one
 * before is read. On a file that is not costly nothing is announced, and nothing happens.
 */
public final class Prefetch {
  // A merge has two cursors in a file, each with the wave that it reads and the next.
  private static final int WAVES_PER_SHARE = 4;

  private record Wave(long firstRow, List<Extent> extents) {}

  private final PrefetchedFile file;
  private final List<Wave> waves = new ArrayList<>();
  private final long spareBytes;
  private int current;
  private int started;

  private Prefetch(PrefetchedFile file, Consumer<Ranges> announcer) {
    this.file = file;
    Ranges ranges = new Ranges(file.length());
    try {
      announcer.accept(ranges);
    } catch (RuntimeException e) {
      throw StorageException.damaged(file.location(), e);
    }
    List<Ranges.Need> needs = ranges.inOrderOfRows();
    long total = needs.stream().mapToLong(need -> need.extent().length()).sum();
    // Some of the share is left for the file's other cursors, unless all of the file fits.
    long room = file.length() <= file.shareBytes() ? Long.MAX_VALUE : file.shareBytes() * 3 / 4;
    spareBytes = ranges.keepsGaps() ? 0 : Math.max(0, room - total);
    cutIntoWaves(needs, total <= room ? Long.MAX_VALUE : file.shareBytes() / WAVES_PER_SHARE);
    advance(0, 0);
  }

  /** Begins to fetch, and gives the means to report the reader's progress by rows. */
  public static LongConsumer start(InputFile file, Consumer<Ranges> announcer) {
    if (!(file instanceof PrefetchedFile costly)) {
      return row -> {};
    }
    Prefetch prefetch = new Prefetch(costly, announcer);
    return row -> prefetch.advance(row, row);
  }

  /** Begins to fetch for a cursor, and gives one that reports its progress by itself. */
  public static ColumnCursor ahead(
      ColumnCursor cursor, InputFile file, Consumer<Ranges> announcer) {
    if (!(file instanceof PrefetchedFile costly)) {
      return cursor;
    }
    Prefetch prefetch = new Prefetch(costly, announcer);
    return ColumnCursor.of(
        (rows, count, out) -> {
          if (count > 0) {
            prefetch.advance(rows[0], rows[count - 1]);
          }
          cursor.read(rows, count, out);
        },
        (rows, count) -> {
          // Weighing may read the dictionaries of the first row.
          prefetch.advance(rows[0], rows[0]);
          return cursor.bytesAt(rows, count);
        });
  }

  private void cutIntoWaves(List<Ranges.Need> needs, long waveBytes) {
    long bytes = 0;
    for (Ranges.Need need : needs) {
      if (waves.isEmpty() || bytes + need.extent().length() > waveBytes) {
        waves.add(new Wave(need.row(), new ArrayList<>()));
        bytes = 0;
      }
      waves.get(waves.size() - 1).extents().add(need.extent());
      bytes += need.extent().length();
    }
  }

  /** The reader is about to read rows from {@code first} to {@code last}. */
  private void advance(long first, long last) {
    int passed = current;
    while (current + 1 < waves.size() && waves.get(current + 1).firstRow() < first) {
      current++;
    }
    if (current > passed) {
      waves.subList(passed, current).forEach(wave -> file.finish(wave.extents()));
      // Parts that the waves share are still awaited.
      started = current;
    }
    while (started < waves.size() && isDue(started, last)) {
      file.fetch(waves.get(started++).extents(), spareBytes);
    }
  }

  private boolean isDue(int wave, long lastRow) {
    return wave <= current + 1
        || (wave < current + WAVES_PER_SHARE && waves.get(wave).firstRow() <= lastRow);
  }
}
