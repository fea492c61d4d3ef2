package io.millrace.core.scan.read;

import io.millrace.core.metadata.BinaryRow;
import io.millrace.core.metadata.Bucket;
import io.millrace.core.metadata.DataFile;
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
import org.roaringbitmap.RoaringBitmap;

/**
 * Finds the live rows at which files hold the keys of a section. Only key columns are read, and of
 * those only the pages around the wanted keys.
 *
 * @param table the keys are those that it reads: with retractions, or only of rows
 */
record KeySearch(ReadSpec table, ReadMetrics metrics) {
  /**
   * Gives the rows by the name of their file.
   *
   * @param chosenRows of the section's files; see {@link SectionOpener}
   */
  Map<String, RoaringBitmap> find(
      Section wanted, Map<String, RoaringBitmap> chosenRows, List<PlannedFile> searched) {
    List<Field> keyFields = table.schema().keyFields();
    Comparator<BinaryRow> order = BinaryRow.comparator(keyFields);
    List<PlannedFile> near =
        searched.stream()
            .filter(
                file ->
                    wanted.files().stream()
                        .anyMatch(
                            each ->
                                Sections.overlap(order, each.meta().keys(), file.meta().keys())))
            .toList();
    Map<String, RoaringBitmap> rows = new HashMap<>();
    if (near.isEmpty()) {
      return rows;
    }
    ReadSpec spec = table.reading(keyFields, table.withRetractions());
    Predicate around;
    try (FileOpener opener = new FileOpener(spec.storage(), List.of(wanted), metrics)) {
      around = new SectionOpener(spec, wanted, chosenRows, opener).keysAround();
    }
    List<KeyProbe> probes =
        Sections.runs(
                order,
                near.stream().filter(file -> mayHold(file, around)).toList(),
                file -> file.meta().keys())
            .stream()
            .map(
                run ->
                    new KeyProbe(
                        run, file -> liveRows(spec, wanted.bucket(), file, around), spec, rows))
            .toList();
    KeyEncoder encoder = new KeyEncoder(keyFields);
    try (BatchReader keys = spec.openOrdered(List.of(wanted), chosenRows, metrics)) {
      for (Optional<Batch> batch = keys.next(); batch.isPresent(); batch = keys.next()) {
        int count = batch.get().rowCount();
        FlatVector encoded = encoder.encode(batch.get().columns().toArray(Vector[]::new), count);
        probes.forEach(probe -> probe.find(encoded, count));
      }
    } finally {
      probes.forEach(KeyProbe::close);
    }
    return rows;
  }

  /** By its first and last key, which spares opening it. */
  private boolean mayHold(PlannedFile file, Predicate keys) {
    Field leading = table.schema().keyFields().get(0);
    DataFile.Keys range = file.meta().keys();
    return keys.holds(
        test ->
            test.column().id() != leading.id()
                || test.domain()
                    .overlaps(
                        range.min().get(0, leading.atomicType()),
                        range.max().get(0, leading.atomicType())));
  }

  private MergeInput liveRows(ReadSpec spec, Bucket bucket, PlannedFile planned, Predicate around) {
    TableFile file = spec.file(bucket, planned, new FileOpener(spec.storage(), List.of(), metrics));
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
