package io.millrace.core.maintenance.compact;

import io.millrace.core.format.deletion.DeletionVector;
import io.millrace.core.metadata.Bucket;
import io.millrace.core.metadata.DataFile;
import io.millrace.core.metadata.ManifestEntry;
import io.millrace.core.options.CompactionOptions;
import io.millrace.core.scan.plan.Section;
import io.millrace.core.scan.read.RewriteInput;
import io.millrace.core.write.FileSizes;
import io.millrace.core.write.Rewrite;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Plans the compaction of one bucket of an append table, or of a partition without buckets. */
public final class Packing {
  private static final int MAX_FILES_PER_TASK = 8;

  /**
   * A write packs only files below this part of the target, so that a load is not written twice.
   */
  private static final int TINY_FILE_DIVISOR = 8;

  private final CompactionInput input;
  private final Bucket bucket;
  private final Strategy strategy;
  private final int minFiles;
  private final boolean isOrdered;

  public Packing(CompactionInput input, Bucket bucket, Strategy strategy) {
    this.input = input;
    this.bucket = bucket;
    this.strategy = strategy;
    minFiles = Math.max(2, input.options().get(CompactionOptions.MIN_FILES));
    isOrdered = input.target().schema().keepsOrder();
  }

  List<Work> plan(List<DataFile> files, int parallelism) {
    List<List<DataFile>> groups = new ArrayList<>();
    for (List<DataFile> stretch : stretches(files)) {
      groups.addAll(strategy == Strategy.FULL ? List.of(stretch) : balanced(stretch));
    }
    return withLoneRewrites(groups, files).stream()
        .flatMap(group -> shares(group, parallelism).stream())
        .filter(share -> share.size() > 1 || mustBeRewritten(share.get(0)))
        .map(this::work)
        .toList();
  }

  /** The groups, and one for each file outside them that must be rewritten. */
  public List<List<DataFile>> withLoneRewrites(List<List<DataFile>> groups, List<DataFile> files) {
    Set<DataFile> grouped = groups.stream().flatMap(List::stream).collect(Collectors.toSet());
    return Stream.concat(
            groups.stream(),
            files.stream()
                .filter(file -> !grouped.contains(file) && mustBeRewritten(file))
                .map(List::of))
        .toList();
  }

  /** The files that may be joined. In a bucket, those on either side of one that stays may not. */
  private List<List<DataFile>> stretches(List<DataFile> files) {
    List<DataFile> sorted = new ArrayList<>(files);
    if (isOrdered) {
      sorted.sort(Comparator.comparingLong(file -> file.keys().minSequence()));
    } else if (strategy != Strategy.FULL) {
      sorted.sort(Comparator.comparingLong(DataFile::length));
    }
    List<List<DataFile>> stretches = new ArrayList<>();
    stretches.add(new ArrayList<>());
    for (DataFile file : sorted) {
      if (isSmall(file) || mustBeRewritten(file)) {
        stretches.get(stretches.size() - 1).add(file);
      } else if (isOrdered) {
        stretches.add(new ArrayList<>());
      }
    }
    return stretches;
  }

  /**
   * The groups of enough neighbours of which none is larger than the rest together. A row's file
   * then doubles with each rewrite, which bounds their number by a logarithm.
   */
  public List<List<DataFile>> balanced(List<DataFile> files) {
    if (files.size() < minFiles) {
      return List.of();
    }
    DataFile largest = Collections.max(files, Comparator.comparingLong(DataFile::length));
    if (2 * largest.length() <= SortedRun.bytesOf(files)) {
      return List.of(files);
    }
    int at = files.indexOf(largest);
    return Stream.of(files.subList(0, at), files.subList(at + 1, files.size()))
        .flatMap(side -> balanced(side).stream())
        .toList();
  }

  /** Divides a group among tasks, each of which fills at least one file if it can. */
  private List<List<DataFile>> shares(List<DataFile> group, int parallelism) {
    long fileSize = FileSizes.ofData(input.target());
    long total = SortedRun.bytesOf(group);
    long count =
        Math.max(
            total / fileSize / MAX_FILES_PER_TASK + 1, Math.min(parallelism, total / fileSize));
    List<List<DataFile>> shares = new ArrayList<>();
    long taken = 0;
    for (DataFile file : group) {
      if (taken >= total * shares.size() / count) {
        shares.add(new ArrayList<>());
      }
      shares.get(shares.size() - 1).add(file);
      taken += file.length();
    }
    return shares;
  }

  private boolean isSmall(DataFile file) {
    return input.isSmall(file.length())
        && (strategy != Strategy.AFTER_WRITE
            || (file.length() < FileSizes.ofData(input.target()) / TINY_FILE_DIVISOR
                && !input.hasTargetRows(file)));
  }

  public boolean mustBeRewritten(DataFile file) {
    Optional<DeletionVector> vector = input.vectors().find(file);
    if (strategy == Strategy.FULL) {
      return vector.isPresent()
          || !input.isPortable(file)
          || input.options().get(CompactionOptions.REWRITE_ALL);
    }
    return vector.isPresent()
        && vector.get().cardinality().orElse(file.rowCount())
            > file.rowCount() * input.options().get(CompactionOptions.DELETE_RATIO);
  }

  private Work work(List<DataFile> files) {
    List<DataFile> ordered = new ArrayList<>(files);
    if (!isOrdered) {
      // Rows that arrived together stay together, which keeps statistics narrow.
      ordered.sort(
          Comparator.comparingLong(file -> Objects.requireNonNullElse(file.creationTime(), 0L)));
    }
    List<Section> sections =
        ordered.stream().map(file -> input.section(bucket, List.of(file))).toList();
    Rewrite rewrite =
        new Rewrite(new RewriteInput(input.target(), sections), Rewrite.Output.fullyCompacted(0));
    // The packed files get the place in their bucket's order that their sources had.
    long first = ordered.get(0).keys().minSequence();
    return Work.replacing(
        bucket, files, () -> Compacted.adding(ManifestEntry.numberedFrom(first, rewrite.call())));
  }
}
