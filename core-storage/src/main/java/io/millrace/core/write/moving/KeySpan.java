package io.millrace.core.write.moving;

import io.millrace.core.format.deletion.DeletionVectors;
import io.millrace.core.metadata.BinaryRow;
import io.millrace.core.metadata.DataFile;
import io.millrace.core.metadata.ManifestEntry;
import io.millrace.core.options.WriteOptions;
import io.millrace.core.scan.plan.PlannedFile;
import io.millrace.core.scan.plan.Section;
import io.millrace.core.scan.plan.SectionCutter;
import io.millrace.core.scan.plan.Sections;
import io.millrace.core.store.TableStore;
import io.millrace.core.write.NewFiles;
import java.io.Serializable;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * A range of the keys of one scope, which one task can hold in memory, and the staged files around
 * it.
 *
 * @param section of the files of records and of vacated keys
 * @param first no key is below it, and none is above {@code last}
 * @param changelog oldest first
 */
record KeySpan(
    Section section,
    BinaryRow first,
    BinaryRow last,
    Set<String> recordFiles,
    Set<String> vacatedFiles,
    List<PlannedFile> changelog)
    implements Serializable {
  private static final long MAX_KEY_BYTES = 64L << 20;
  static final int BOOKKEEPING_BYTES_PER_KEY = 24;
  private static final long MIN_FILE_BYTES = 16L << 20;
  private static final long MAX_FILE_BYTES = 512L << 20;

  /**
   * Divides the files of one scope. More spans make more files, so they are as few as memory and
   * idle cores allow.
   */
  static List<KeySpan> of(
      TableStore target, NewFiles staged, List<ManifestEntry> vacated, int parallelism) {
    List<ManifestEntry> all =
        Stream.concat(staged.data().stream(), vacated.stream()).distinct().toList();
    List<Section> sections = Sections.merging(target, all, DeletionVectors.NONE);
    int keyBytes =
        all.stream()
            .map(entry -> entry.file().keys())
            .mapToInt(keys -> Math.max(keys.min().byteCount(), keys.max().byteCount()))
            .max()
            .orElse(0);
    double maxRows =
        (double) Math.min(MAX_KEY_BYTES, target.options().get(WriteOptions.BUFFER_SIZE))
            / (keyBytes + BOOKKEEPING_BYTES_PER_KEY);
    double maxBytes =
        (double)
            Math.min(
                MAX_FILE_BYTES,
                Math.max(
                    MIN_FILE_BYTES,
                    sections.stream().mapToLong(Section::length).sum() / parallelism + 1));
    List<Section> pieces = new ArrayList<>();
    List<PlannedFile> gathered = new ArrayList<>();
    double gatheredLoad = 0;
    for (Section section : sections) {
      double load =
          Math.max(
              (double) section.rowCount() / Math.max(1, maxRows),
              (double) section.length() / maxBytes);
      if (gatheredLoad + load > 1 && !gathered.isEmpty()) {
        pieces.add(section.withFiles(gathered));
        gathered.clear();
        gatheredLoad = 0;
      }
      if (load > 1) {
        int count = (int) Math.ceil(load);
        pieces.addAll(
            new SectionCutter(target.schema())
                .cut(
                    section, IntStream.range(1, count).mapToObj(i -> (double) i / count).toList()));
      } else {
        gathered.addAll(section.files());
        gatheredLoad += load;
      }
    }
    if (!gathered.isEmpty()) {
      pieces.add(sections.get(0).withFiles(gathered));
    }
    return around(target, pieces, staged, vacated);
  }

  private static List<KeySpan> around(
      TableStore target, List<Section> pieces, NewFiles staged, List<ManifestEntry> vacated) {
    Comparator<BinaryRow> order = BinaryRow.comparator(target.schema().keyFields());
    Set<String> recordFiles = names(staged.data());
    Set<String> vacatedFiles = names(vacated);
    List<PlannedFile> changelog =
        Sections.eachAlone(target, staged.changelog()).stream()
            .map(alone -> alone.files().get(0))
            .toList();
    List<KeySpan> spans = new ArrayList<>();
    for (Section piece : pieces) {
      BinaryRow first =
          piece.from() != null
              ? piece.from().file().meta().keys().min()
              : piece.files().stream()
                  .map(file -> file.meta().keys().min())
                  .min(order)
                  .orElseThrow();
      BinaryRow last =
          piece.to() != null
              ? piece.to().file().meta().keys().max()
              : piece.files().stream()
                  .map(file -> file.meta().keys().max())
                  .max(order)
                  .orElseThrow();
      spans.add(
          new KeySpan(
              piece,
              first,
              last,
              among(piece, recordFiles),
              among(piece, vacatedFiles),
              changelog.stream()
                  .filter(file -> overlaps(order, first, last, file.meta()))
                  .toList()));
    }
    return spans.stream()
        .filter(span -> !span.recordFiles.isEmpty() || !span.changelog.isEmpty())
        .toList();
  }

  BinaryRow scope() {
    return section.bucket().partition();
  }

  boolean mayBeIn(DataFile file, Comparator<BinaryRow> order) {
    return overlaps(order, first, last, file);
  }

  Section records() {
    return part(recordFiles);
  }

  Section vacated() {
    return part(vacatedFiles);
  }

  private Section part(Set<String> names) {
    return section.withFiles(
        section.files().stream().filter(file -> names.contains(file.meta().name())).toList());
  }

  private static boolean overlaps(
      Comparator<BinaryRow> order, BinaryRow first, BinaryRow last, DataFile file) {
    return order.compare(file.keys().min(), last) <= 0
        && order.compare(first, file.keys().max()) <= 0;
  }

  private static Set<String> names(List<ManifestEntry> entries) {
    return entries.stream().map(entry -> entry.file().name()).collect(Collectors.toSet());
  }

  private static Set<String> among(Section piece, Set<String> names) {
    return piece.files().stream()
        .map(file -> file.meta().name())
        .filter(names::contains)
        .collect(Collectors.toSet());
  }
}
