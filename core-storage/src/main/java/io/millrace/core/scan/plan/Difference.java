package io.millrace.core.scan.plan;

import io.millrace.core.MillraceException;
import io.millrace.core.UnsupportedFeatureException;
import io.millrace.core.format.deletion.DeletionVector;
import io.millrace.core.metadata.BinaryRow;
import io.millrace.core.metadata.Bucket;
import io.millrace.core.options.IncrementalOptions;
import io.millrace.core.store.TableStore;
import io.millrace.core.value.Location;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Arranges the files of two states of a table so that they can be compared. Key ranges whose files
 * and deletion vectors are the same in both are left out.
 *
 * @param withRemovals whether the rows that are gone are wanted too
 */
record Difference(TableStore table, boolean withRemovals) {
  /** Takes each state as one section for each file. */
  List<Section> sections(List<Section> before, List<Section> after) {
    if (!table.schema().hasPrimaryKey()) {
      return byFile(before, after);
    }
    requireSameBucketCounts(before, after);
    return byKey(before, after);
  }

  /** A key that has moved to another bucket is gone from the one, and then new in the other. */
  List<Section> byKey(List<Section> before, List<Section> after) {
    Map<Bucket, List<PlannedFile>> buckets = new LinkedHashMap<>();
    gather(before, PlannedFile.Side.BEFORE, buckets);
    gather(after, PlannedFile.Side.AFTER, buckets);
    Comparator<BinaryRow> order = BinaryRow.comparator(table.schema().keyFields());
    List<Section> sections = new ArrayList<>();
    buckets.forEach(
        (bucket, files) ->
            Sections.of(order, files, PlannedFile::keys).stream()
                .filter(this::mayDiffer)
                .forEach(group -> sections.add(Section.whole(bucket, group))));
    return sections;
  }

  private boolean mayDiffer(List<PlannedFile> overlapping) {
    Set<Content> before =
        contents(overlapping.stream().filter(file -> file.side() == PlannedFile.Side.BEFORE));
    Set<Content> after =
        contents(overlapping.stream().filter(file -> file.side() == PlannedFile.Side.AFTER));
    return !before.equals(after) && (withRemovals || !after.isEmpty());
  }

  /** Rows without a key are the same only if their file is, so no file may have been rewritten. */
  private List<Section> byFile(List<Section> before, List<Section> after) {
    Set<Content> old = contents(before.stream().map(Difference::onlyFile));
    Set<Content> kept = contents(after.stream().map(Difference::onlyFile));
    List<Section> added =
        after.stream().filter(each -> !old.contains(Content.of(onlyFile(each)))).toList();
    Set<BinaryRow> grown =
        added.stream().map(each -> each.bucket().partition()).collect(Collectors.toSet());
    for (Section section : before) {
      if (!kept.contains(Content.of(onlyFile(section)))
          && (withRemovals || grown.contains(section.bucket().partition()))) {
        throw new UnsupportedFeatureException(
            "compare two versions of the table at " + table.location(),
            "the difference of an append table whose files were compacted, overwritten or deleted from",
            "Read the appended rows: name snapshot ids, with '%s' = 'delta'."
                .formatted(IncrementalOptions.MODE.key()));
      }
    }
    return added;
  }

  private void requireSameBucketCounts(List<Section> before, List<Section> after) {
    Map<BinaryRow, Integer> counts = new HashMap<>();
    for (Section section : Stream.concat(before.stream(), after.stream()).toList()) {
      Bucket bucket = section.bucket();
      int other = counts.computeIfAbsent(bucket.partition(), partition -> bucket.total());
      if (other != bucket.total()) {
        throw new MillraceException(
            ("Cannot compare two versions of the table at %s: the number of buckets changed from %d"
                    + " to %d between them. Choose versions on one side of that change.")
                .formatted(table.location(), other, bucket.total()));
      }
    }
  }

  private static void gather(
      List<Section> state, PlannedFile.Side side, Map<Bucket, List<PlannedFile>> buckets) {
    for (Section section : state) {
      buckets
          .computeIfAbsent(section.bucket(), bucket -> new ArrayList<>())
          .add(onlyFile(section).on(side));
    }
  }

  private static PlannedFile onlyFile(Section section) {
    return section.files().get(0);
  }

  private static Set<Content> contents(Stream<PlannedFile> files) {
    return files.map(Content::of).collect(Collectors.toSet());
  }

  /** What decides a file's rows. A promotion to another level changes none of them. */
  private record Content(Location file, @Nullable DeletionVector vector) {
    static Content of(PlannedFile file) {
      return new Content(file.location(), file.vector());
    }
  }
}
