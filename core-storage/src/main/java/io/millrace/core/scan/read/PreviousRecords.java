package io.millrace.core.scan.read;

import static java.util.Objects.requireNonNull;

import io.millrace.core.format.deletion.Mask;
import io.millrace.core.metadata.BinaryRow;
import io.millrace.core.metadata.Bucket;
import io.millrace.core.options.MergeOptions;
import io.millrace.core.scan.merge.KeyEncoder;
import io.millrace.core.scan.plan.PlannedFile;
import io.millrace.core.scan.plan.Section;
import io.millrace.core.scan.plan.Sections;
import io.millrace.core.value.Field;
import io.millrace.core.value.predicate.Predicate;
import io.millrace.core.value.vector.Batch;
import io.millrace.core.value.vector.BatchReader;
import io.millrace.core.value.vector.FlatVector;
import io.millrace.core.value.vector.Vector;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.roaringbitmap.RoaringBitmap;

/**
 * The live rows at which files above level 0 hold the keys of a newer section. They are found by
 * merging key columns, of which only the pages around those keys are read, and take a bit each at
 * most.
 *
 * @param files those that have such rows
 * @param rows by the name of their file
 */
public record PreviousRecords(List<PlannedFile> files, Map<String, RoaringBitmap> rows) {
  public static final PreviousRecords NONE = new PreviousRecords(List.of(), Map.of());

  /** Searches {@code older}, in which the files of each level must form one sorted run. */
  public static PreviousRecords find(ReadSpec table, Section newer, List<PlannedFile> older) {
    List<Field> keyFields = table.schema().keyFields();
    Comparator<BinaryRow> order = BinaryRow.comparator(keyFields);
    Map<Integer, List<PlannedFile>> levels =
        older.stream()
            .filter(
                file ->
                    newer.files().stream()
                        .anyMatch(
                            each ->
                                Sections.overlap(order, each.meta().keys(), file.meta().keys())))
            .sorted(Comparator.comparing(file -> file.meta().keys().min(), order))
            .collect(Collectors.groupingBy(file -> file.meta().level()));
    if (levels.isEmpty()) {
      return NONE;
    }
    ReadSpec spec = table.reading(keyFields, true);
    FileOpener opener = new FileOpener(spec.storage(), List.of(newer), new ReadMetrics());
    Predicate around = new SectionOpener(spec, newer, Map.of(), opener).keysAround();
    Map<String, RoaringBitmap> rows = new HashMap<>();
    List<KeyProbe> probes =
        levels.values().stream()
            .map(
                run ->
                    new KeyProbe(
                        run, file -> liveRows(spec, newer.bucket(), file, around), spec, rows))
            .toList();
    KeyEncoder encoder = new KeyEncoder(keyFields);
    try (BatchReader keys = spec.openOrdered(List.of(newer))) {
      for (Optional<Batch> batch = keys.next(); batch.isPresent(); batch = keys.next()) {
        int count = batch.get().rowCount();
        FlatVector wanted = encoder.encode(batch.get().columns().toArray(Vector[]::new), count);
        probes.forEach(probe -> probe.find(wanted, count));
      }
    } finally {
      probes.forEach(KeyProbe::close);
    }
    return new PreviousRecords(
        older.stream().filter(file -> rows.containsKey(file.meta().name())).toList(), rows);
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
    return open(spec, Section.whole(bucket, List.of()), false);
  }

  /** Reads these records merged with those of a section of other files, in key order. */
  public BatchReader openWith(ReadSpec spec, Section section) {
    return open(spec, section, MergeOptions.needsLookup(spec.schema().options()));
  }

  private BatchReader open(ReadSpec spec, Section section, boolean completes) {
    List<PlannedFile> all = Stream.concat(section.files().stream(), files.stream()).toList();
    Section both = new Section(section.bucket(), all, section.from(), section.to());
    return spec.openOrdered(List.of(both), rows, completes, new ReadMetrics());
  }

  private RoaringBitmap rowsOf(PlannedFile file) {
    return requireNonNull(rows.get(file.meta().name()));
  }

  private static MergeInput liveRows(
      ReadSpec spec, Bucket bucket, PlannedFile planned, Predicate around) {
    TableFile file =
        spec.file(bucket, planned, new FileOpener(spec.storage(), List.of(), new ReadMetrics()));
    try {
      RoaringBitmap rows = file.candidates(around, file.allRows());
      if (planned.vector() != null && !rows.isEmpty()) {
        rows =
            RoaringBitmap.andNot(
                rows, planned.vector().read(spec.storage(), file.meta().rowCount()));
      }
      return MergeInput.unfiltered(file, rows);
    } catch (RuntimeException e) {
      file.close();
      throw e;
    }
  }
}
