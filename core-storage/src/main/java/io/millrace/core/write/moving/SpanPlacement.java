package io.millrace.core.write.moving;

import io.millrace.core.metadata.BinaryRow;
import io.millrace.core.runtime.Reservation;
import io.millrace.core.scan.plan.PlannedFile;
import io.millrace.core.scan.plan.Section;
import io.millrace.core.scan.read.PreviousRecords;
import io.millrace.core.scan.read.ReadSpec;
import io.millrace.core.scan.read.RewriteInput;
import io.millrace.core.store.TableStore;
import io.millrace.core.value.Field;
import io.millrace.core.value.table.SystemFields;
import io.millrace.core.value.table.TableSchema;
import io.millrace.core.value.vector.BatchReader;
import io.millrace.core.write.NewFiles;
import io.millrace.core.write.SequenceStamp;
import java.io.Serializable;
import java.util.BitSet;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * Finds where a span's keys are stored, and writes its records to their partitions and buckets.
 *
 * @param sizes for each partition of the scope, about how many keys each bucket has
 * @param sequence the number of the records
 */
record SpanPlacement(
    KeySpan span, SearchedFiles stored, Map<BinaryRow, long[]> sizes, long sequence)
    implements Serializable {
  /** Writes nothing, and counts the keys that would enter each partition. */
  Map<BinaryRow, Long> survey() {
    TableSchema schema = stored.target().schema();
    List<Field> columns =
        Stream.of(schema.keyFields(), schema.partitionFields(), List.of(SystemFields.VALUE_KIND))
            .flatMap(List::stream)
            .toList();
    Places places = places(Map.of());
    try (Reservation memory = Reservation.pinned()) {
      KeyList keys = keys(memory);
      Router router = router(keys, places);
      keys.match(
          open(span.records(), columns),
          columns,
          (batch, indexes) -> router.route(batch, columns, indexes, (row, place, asDelete) -> {}));
    }
    return places.arrivals();
  }

  /** Leaves room for the keys that other spans bring to each partition. */
  NewFiles place(Map<BinaryRow, Long> takenByOthers) {
    TableStore target = stored.target();
    Places places = places(takenByOthers);
    List<Field> logged = target.schema().recordFields();
    List<Field> layered = SequenceStamp.withLayer(target.schema(), logged);
    try (Reservation memory = Reservation.pinned();
        Dealer data = new Dealer(target, layered, places, sequence);
        Dealer changelog = new Dealer(target, logged, places, null)) {
      KeyList keys = keys(memory);
      Router router = router(keys, places);
      deal(span.records(), layered, keys, router, data);
      router.turnToChangelog();
      for (PlannedFile file : span.changelog()) {
        deal(span.section().withFiles(List.of(file)), logged, keys, router, changelog);
      }
      return new NewFiles(data.finish(), changelog.finish());
    }
  }

  long bytes() {
    return span.section().length() + stored.bytes();
  }

  private void deal(
      Section records, List<Field> columns, KeyList keys, Router router, Dealer dealer) {
    keys.match(
        open(records, columns),
        columns,
        (batch, indexes) -> {
          router.route(batch, columns, indexes, dealer);
          dealer.write(batch);
        });
    dealer.endRun();
  }

  private BatchReader open(Section section, List<Field> columns) {
    return RewriteInput.ofNew(stored.target(), List.of(section)).open(columns, true);
  }

  private Places places(Map<BinaryRow, Long> takenByOthers) {
    TableSchema schema = stored.target().schema();
    return new Places(
        schema,
        partition ->
            new Vacancies(
                schema.options(),
                sizes.getOrDefault(partition, new long[0]),
                takenByOthers.getOrDefault(partition, 0L)));
  }

  private KeyList keys(Reservation memory) {
    KeyList keys =
        new KeyList(stored.keys().columns(), stored.keys().openOrdered(List.of(span.section())));
    memory.resize(keys.bytes());
    return keys;
  }

  private Router router(KeyList keys, Places places) {
    ReadSpec spec = stored.keys();
    BitSet vacated = new BitSet();
    keys.match(
        spec.openOrdered(List.of(span.vacated())),
        spec.columns(),
        (batch, indexes) -> IntStream.of(indexes).forEach(vacated::set));
    Homes homes =
        stored.locate(keys, places, files -> PreviousRecords.find(spec, span.section(), files));
    return new Router(stored.target().schema(), places, homes, vacated, keys.size());
  }
}
