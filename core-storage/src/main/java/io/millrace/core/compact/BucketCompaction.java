package io.millrace.core.compact;

import io.millrace.core.deletion.DeletionVectors;
import io.millrace.core.metadata.DataFile;
import io.millrace.core.metadata.TableSchema;
import io.millrace.core.options.CompactionOptions;
import io.millrace.core.options.LayoutOptions;
import io.millrace.core.plan.Sections;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;

/**
 * What a compaction does to one bucket.
 *
 * @param rewrites for each task, the sections that it merges
 * @param promotions files that move to the output level as they are
 */
record BucketCompaction(
    boolean keyed,
    DeletionVectors vectors,
    int outputLevel,
    List<List<List<DataFile>>> rewrites,
    List<DataFile> promotions) {
  private static final double SMALL_FILE_RATIO = 0.7;
  private static final int FILES_PER_TASK = 8;

  /** Leaves a key table's bucket as one run on the top level, and packs small files together. */
  static BucketCompaction full(
      TableSchema schema, long fileSize, List<DataFile> files, DeletionVectors vectors) {
    boolean keyed = schema.hasPrimaryKey();
    int highest = files.stream().mapToInt(DataFile::level).max().orElse(0);
    int level = keyed ? Math.max(highest, CompactionOptions.topLevel(schema.options())) : 0;
    BucketCompaction plan =
        new BucketCompaction(keyed, vectors, level, new ArrayList<>(), new ArrayList<>());
    if (keyed && files.stream().allMatch(f -> f.level() == level && plan.isClean(List.of(f)))) {
      return plan;
    }
    boolean ordered = keyed || schema.options().get(LayoutOptions.BUCKET) > 0;
    List<List<DataFile>> stretch = new ArrayList<>();
    long stretchBytes = 0;
    for (List<DataFile> section : sections(schema, files)) {
      long bytes = section.stream().mapToLong(DataFile::length).sum();
      boolean stays = plan.isClean(section) && bytes >= fileSize * SMALL_FILE_RATIO;
      // Where files have an order, those on either side of one that stays cannot be joined.
      if ((stays && ordered) || stretchBytes >= FILES_PER_TASK * fileSize) {
        plan.add(stretch);
        stretch = new ArrayList<>();
        stretchBytes = 0;
      }
      if (stays) {
        plan.add(List.of(section));
      } else {
        stretch.add(section);
        stretchBytes += bytes;
      }
    }
    plan.add(stretch);
    return plan;
  }

  private static List<List<DataFile>> sections(TableSchema schema, List<DataFile> files) {
    if (schema.hasPrimaryKey()) {
      return Sections.of(schema.keyFields(), files);
    }
    return files.stream()
        .sorted(Comparator.comparingLong(file -> file.keys().minSequence()))
        .map(List::of)
        .toList();
  }

  /** Whether a rewrite would leave out no record. */
  private boolean isClean(List<DataFile> section) {
    DataFile first = section.get(0);
    return section.size() == 1
        && vectors.find(first).isEmpty()
        && !(keyed && first.mayHaveRetractions());
  }

  private void add(List<List<DataFile>> sections) {
    if (sections.size() == 1 && isClean(sections.get(0))) {
      DataFile alone = sections.get(0).get(0);
      if (keyed && alone.level() != outputLevel) {
        promotions.add(alone);
      }
    } else if (!sections.isEmpty()) {
      rewrites.add(sections);
    }
  }
}
