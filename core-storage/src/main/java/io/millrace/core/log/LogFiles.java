package io.millrace.core.log;

import io.millrace.core.format.deletion.DeletionVectors;
import io.millrace.core.io.Storage;
import io.millrace.core.metadata.DataFile;
import io.millrace.core.metadata.ManifestEntry;
import io.millrace.core.metadata.TablePaths;
import io.millrace.core.scan.plan.BucketPlan;
import io.millrace.core.scan.plan.Load;
import io.millrace.core.scan.plan.Section;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** Files of a log table, from which ranges of offsets are read. */
public final class LogFiles {
  private final Storage storage;
  private final TablePaths paths;
  private final DeletionVectors vectors;
  // By their first offsets. The ranges of different buckets' files overlap.
  private final List<ManifestEntry> files;
  private final Map<String, OffsetRuns> runs = new HashMap<>();

  LogFiles(Storage storage, TablePaths paths, List<ManifestEntry> files, DeletionVectors vectors) {
    this.storage = storage;
    this.paths = paths;
    this.vectors = vectors;
    this.files =
        files.stream()
            .filter(entry -> entry.file().rowCount() > 0)
            .sorted(Comparator.comparingLong(entry -> entry.file().keys().minSequence()))
            .toList();
  }

  /**
   * What is stored of the offsets {@code [from, to)}. A part of a file has its share of the bytes.
   */
  public Load load(long from, long to) {
    long count = 0;
    long bytes = 0;
    long rows = 0;
    for (ManifestEntry entry : overlapping(from, to)) {
      int within = rowsBelow(entry, to) - rowsBelow(entry, from);
      count += within > 0 ? 1 : 0;
      bytes += (long) Math.ceil((double) within / entry.file().rowCount() * entry.file().length());
      rows += within;
    }
    return new Load(count, bytes, rows);
  }

  /** The first of the offsets {@code [from, to)} that no file holds, or else {@code to}. */
  public long firstMissing(long from, long to) {
    long held = from;
    for (long probe = to, broken = to + 1; broken - held > 1; probe = (held + broken) >>> 1) {
      if (load(from, probe).rows() == probe - from) {
        held = probe;
      } else {
        broken = probe;
      }
    }
    return held;
  }

  /** Whether just so many rows lie below an offset, and no vector may hide one of them. */
  public boolean showsExactly(long rowCount, long below) {
    return load(0, below).rows() == rowCount
        && overlapping(0, below).stream().allMatch(entry -> vectors.find(entry.file()).isEmpty());
  }

  /** A section for each wanted file that has rows in the range, cut to those. */
  List<Section> sections(long from, long to, java.util.function.Predicate<ManifestEntry> wanted) {
    List<Section> sections = new ArrayList<>();
    for (ManifestEntry entry : overlapping(from, to)) {
      if (wanted.test(entry) && rowsBelow(entry, from) < rowsBelow(entry, to)) {
        for (Section whole :
            BucketPlan.alone(entry, paths, vectors.find(entry.file()).orElse(null))) {
          sections.add(whole.ofRows(rowsBelow(entry, from), rowsBelow(entry, to)));
        }
      }
    }
    return sections;
  }

  private List<ManifestEntry> overlapping(long from, long to) {
    return files.stream()
        .takeWhile(entry -> entry.file().keys().minSequence() < to)
        .filter(entry -> entry.file().keys().maxSequence() >= from)
        .toList();
  }

  private int rowsBelow(ManifestEntry entry, long offset) {
    DataFile file = entry.file();
    if (offset <= file.keys().minSequence()) {
      return 0;
    } else if (offset > file.keys().maxSequence()) {
      return Math.toIntExact(file.rowCount());
    }
    return runs.computeIfAbsent(
            file.name(), name -> OffsetRuns.of(storage, paths.dataFile(entry.bucket(), file), file))
        .rowsBelow(offset);
  }
}
