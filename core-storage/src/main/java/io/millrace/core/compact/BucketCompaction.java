package io.millrace.core.compact;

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
    int outputLevel, List<List<List<DataFile>>> rewrites, List<DataFile> promotions) {
  private static final double SMALL_FILE_RATIO = 0.7;
  private static final int FILES_PER_TASK = 8;

  /** Leaves a key table's bucket as one run on the top level, and packs small files together. */
  static BucketCompaction full(TableSchema schema, long fileSize, List<DataFile> files) {
    boolean keyed = schema.hasPrimaryKey();
    int highest = files.stream().mapToInt(DataFile::level).max().orElse(0);
    int level = keyed ? Math.max(highest, CompactionOptions.topLevel(schema.options())) : 0;
    BucketCompaction plan = new BucketCompaction(level, new ArrayList<>(), new ArrayList<>());
    if (keyed && files.stream().allMatch(f -> f.level() == level && !f.mayHaveRetractions())) {
      return plan;
    }
    boolean ordered = keyed || schema.options().get(LayoutOptions.BUCKET) > 0;
    List<List<DataFile>> stretch = new ArrayList<>();
    long stretchBytes = 0;
    for (List<DataFile> section : sections(schema, files)) {
      long bytes = section.stream().mapToLong(DataFile::length).sum();
      boolean stays = isClean(section, keyed) && bytes >= fileSize * SMALL_FILE_RATIO;
      // Where files have an order, those on either side of one that stays cannot be joined.
      if ((stays && ordered) || stretchBytes >= FILES_PER_TASK * fileSize) {
        plan.add(stretch, keyed);
        stretch = new ArrayList<>();
        stretchBytes = 0;
      }
      if (stays) {
        plan.add(List.of(section), keyed);
      } else {
        stretch.add(section);
        stretchBytes += bytes;
      }
    }
    plan.add(stretch, keyed);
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

  private static boolean isClean(List<DataFile> section, boolean keyed) {
    return !keyed || (section.size() == 1 && !section.get(0).mayHaveRetractions());
  }

  private void add(List<List<DataFile>> sections, boolean keyed) {
    if (sections.size() == 1 && isClean(sections.get(0), keyed)) {
      DataFile alone = sections.get(0).get(0);
      if (keyed && alone.level() != outputLevel) {
        promotions.add(alone);
      }
    } else if (!sections.isEmpty()) {
      rewrites.add(sections);
    }
  }
}
