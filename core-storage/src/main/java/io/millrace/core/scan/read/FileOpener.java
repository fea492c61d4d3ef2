package io.millrace.core.scan.read;

import io.millrace.core.format.deletion.DeletionVector;
import io.millrace.core.io.InputFile;
import io.millrace.core.io.Storage;
import io.millrace.core.io.StorageException;
import io.millrace.core.io.fetch.Prefetcher;
import io.millrace.core.metadata.JoinedChangelog;
import io.millrace.core.scan.plan.PlannedFile;
import io.millrace.core.scan.plan.Section;
import io.millrace.core.value.Location;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Optional;
import java.util.TreeMap;
import org.roaringbitmap.RoaringBitmap;

/**
 * Opens the data files and deletion vectors of some sections. On a costly store, the use of one
 * file opens those that follow it, so that their first requests overlap. Not thread-safe.
 */
final class FileOpener implements AutoCloseable {
  private static final int MAX_FILES_AHEAD = 16;

  private final Storage storage;
  private final ReadMetrics metrics;
  private final Prefetcher prefetcher = new Prefetcher();
  private final List<PlannedFile> files = new ArrayList<>();
  private final Map<Location, Integer> places = new HashMap<>();
  private final Map<Location, Double> shares = new HashMap<>();
  // Opened ahead and not yet asked for, by the data file's place.
  private final NavigableMap<Integer, InputFile> dataAhead = new TreeMap<>();
  private final NavigableMap<Integer, InputFile> vectorsAhead = new TreeMap<>();
  private int nextAhead;
  private boolean isCostly;

  FileOpener(Storage storage, List<Section> sections, ReadMetrics metrics) {

    this.storage = storage;
    this.metrics = metrics;

    for (Section section : sections) {
      double inStep = (double) Math.max(1, bytesInStep(section));
      for (PlannedFile file : section.files()) {
        if (places.putIfAbsent(file.location(), files.size()) == null) {
          files.add(file);
          shares.put(file.location(), (double) file.meta().length() / inStep);
        }
      }
    }
    isCostly = !files.isEmpty() && storage.isCostly(files.get(0).location());
  }

  ReadMetrics metrics() {
    return metrics;
  }

  /** Whether the store is costly, or a file has turned out to be, as one in a remote tier does. */
  boolean isCostly() {
    return isCostly;
  }

  /** The caller closes it. */
  InputFile data(PlannedFile file) {
    int place = places.getOrDefault(file.location(), -1);
    openAheadFrom(place);
    InputFile input = dataAhead.remove(place);
    if (input == null) {
      input = openData(file);
      isCostly |= input.isCostly();
      openAheadFrom(place);
    }
    return input;
  }

  InputFile sidecar(Location location) {
    return prefetcher.open(metrics.counting(storage.open(location)), ranges -> {});
  }

  RoaringBitmap deletedRows(PlannedFile file, DeletionVector vector) {
    int place = places.getOrDefault(file.location(), -1);
    openAheadFrom(place);
    // Compared states have a vector each for one file.
    boolean isPlanned = place >= 0 && vector.equals(files.get(place).vector());
    InputFile input = isPlanned ? vectorsAhead.remove(place) : null;
    return vector.read(
        input != null ? input : vector.open(storage, prefetcher), file.meta().rowCount());
  }

  /** Closes what was opened ahead for a section and never used. */
  void finish(Section section) {
    for (PlannedFile file : section.files()) {
      int place = places.getOrDefault(file.location(), -1);
      Optional.ofNullable(dataAhead.remove(place)).ifPresent(InputFile::close);
      Optional.ofNullable(vectorsAhead.remove(place)).ifPresent(InputFile::close);
    }
  }

  @Override
  public void close() {
    for (NavigableMap<Integer, InputFile> ahead : List.of(dataAhead, vectorsAhead)) {
      // The last are the likeliest not to have begun.
      while (!ahead.isEmpty()) {
        ahead.pollLastEntry().getValue().close();
      }
    }
  }

  private void openAheadFrom(int place) {
    if (!isCostly || place < 0) {
      nextAhead = Math.max(nextAhead, place + 1);
      return;
    }
    nextAhead = Math.max(nextAhead, place);
    for (; nextAhead < Math.min(files.size(), place + MAX_FILES_AHEAD); nextAhead++) {
      PlannedFile file = files.get(nextAhead);
      try {
        if (file.vector() != null) {
          vectorsAhead.put(nextAhead, file.vector().open(storage, prefetcher));
        }
        if (dataAhead.size() < 2 * MAX_FILES_AHEAD) {
          dataAhead.put(nextAhead, openData(file));
        }
      } catch (StorageException e) {
        // If the file is needed, opening it then fails in the same way.
      }
    }
  }

  private InputFile openData(PlannedFile file) {
    return prefetcher.open(
        metrics.counting(JoinedChangelog.open(storage, file.location(), file.meta().length())),
        shares.getOrDefault(file.location(), 1.0));
  }

  /** A merge is in every file of level 0 at once, and in one file of each other level. */
  private static long bytesInStep(Section section) {
    long bytes = 0;
    Map<Integer, Long> largest = new HashMap<>();
    for (PlannedFile file : section.files()) {
      if (file.meta().level() == 0) {
        bytes += file.meta().length();
      } else {
        largest.merge(file.meta().level(), file.meta().length(), Math::max);
      }
    }
    return bytes + largest.values().stream().mapToLong(Long::longValue).sum();
  }
}
