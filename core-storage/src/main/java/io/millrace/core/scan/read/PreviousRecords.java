package io.millrace.core.scan.read;

import static java.util.Objects.requireNonNull;

import io.millrace.core.format.deletion.Mask;
import io.millrace.core.metadata.Bucket;
import io.millrace.core.scan.plan.PlannedFile;
import io.millrace.core.scan.plan.Section;
import io.millrace.core.value.vector.BatchReader;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.roaringbitmap.RoaringBitmap;

/**
 * The live rows at which files above level 0 hold the keys of a newer section. They take a bit each
 * at most.
 *
 * @param files those that have such rows
 * @param rows by the name of their file
 */
public record PreviousRecords(List<PlannedFile> files, Map<String, RoaringBitmap> rows) {
  public static final PreviousRecords NONE = new PreviousRecords(List.of(), Map.of());

  public static PreviousRecords find(ReadSpec table, Section newer, List<PlannedFile> older) {
    return find(table, newer, Map.of(), older);
  }

  private static PreviousRecords find(
      ReadSpec table,
      Section newer,
      Map<String, RoaringBitmap> chosenRows,
      List<PlannedFile> older) {
    Map<String, RoaringBitmap> rows =
        new KeySearch(table.reading(List.of(), true), new ReadMetrics())
            .find(newer, chosenRows, older);
    return new PreviousRecords(
        older.stream().filter(file -> rows.containsKey(file.meta().name())).toList(), rows);
  }

  /** Finds the keys of these records in other files. */
  public PreviousRecords findIn(ReadSpec table, Bucket bucket, List<PlannedFile> others) {
    return find(table, Section.whole(bucket, files), rows, others);
  }

  public boolean isEmpty() {
    return files.isEmpty();
  }

  /** Those on the levels above one. */
  public PreviousRecords above(int level) {
    List<PlannedFile> kept = files.stream().filter(file -> file.meta().level() > level).toList();
    Map<String, RoaringBitmap> keptRows = new HashMap<>();
    kept.forEach(file -> keptRows.put(file.meta().name(), rowsOf(file)));
    return new PreviousRecords(kept, keptRows);
  }

  public List<Mask> asMasks(Bucket bucket) {
    return files.stream().map(file -> new Mask(bucket, file.meta().name(), rowsOf(file))).toList();
  }

  /** Reads these records merged among themselves, in key order. */
  public BatchReader open(ReadSpec spec, Bucket bucket) {
    return openWith(spec, Section.whole(bucket, List.of()));
  }

  /** Reads these records merged with those of a section of other files, in key order. */
  public BatchReader openWith(ReadSpec spec, Section section) {
    List<PlannedFile> all = Stream.concat(section.files().stream(), files.stream()).toList();
    Section both = new Section(section.bucket(), all, section.from(), section.to());
    return spec.openOrdered(List.of(both), rows, new ReadMetrics());
  }

  private RoaringBitmap rowsOf(PlannedFile file) {
    return requireNonNull(rows.get(file.meta().name()));
  }
}
