package io.millrace.core.differential;

import static org.assertj.core.api.Assertions.assertThat;

import io.millrace.core.value.RowKind;
import io.millrace.core.value.Value;
import java.util.Comparator;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;

/**
 * Follows a table by its changelog, as one engine reads it, and must arrive at the table's rows.
 */
final class Replay {
  private final String reader;
  private final Source source;
  private final Producer producer;
  private final Rules.Engine engine;
  private final Model replayed;

  interface Source {
    /** The records that one snapshot logged, each with its kind as the first column. */
    List<List<Object>> changelog(long snapshot) throws Exception;
  }

  Replay(String reader, Source source, TableDrawing table) {
    this.reader = reader;
    this.source = source;
    this.producer = table.producer();
    this.engine = table.rules().engine();
    this.replayed = new Model(table);
  }

  /** Takes in a step, which made the snapshots from {@code first} to {@code last}. */
  void follow(Driver driver, Step step, long first, long last) throws Exception {
    replayed.turnOf(driver);
    // Of the other steps, none changes a row but an overwrite, which has no changelog.
    if (!(step instanceof Step.Write || step instanceof Statement)) {
      step.play(replayed);
    }
    for (long id = first; id <= last; id++) {
      List<Event> events = source.changelog(id).stream().map(Replay::toEvent).toList();
      if (producer == Producer.INPUT && step instanceof Step.Write) {
        replayed.store(events);
      } else {
        applyWholeRows("%s's changelog of snapshot %d".formatted(reader, id), events);
      }
    }
  }

  void check(Model.State state) {
    Queries.assertSame(
        reader + "'s changelog, replayed", state.columns(), replayed.state().rows(), state.rows());
  }

  private void applyWholeRows(String log, List<Event> events) {
    List<Column> columns = replayed.columns();
    int openUpdates = 0;
    for (Event event :
        replayed.keysMove() && producer != Producer.INPUT ? leavingFirst(events) : events) {
      if (producer == Producer.INPUT && event.kind() == RowKind.DELETE && replayed.keysMove()) {
        // The delete by which an inserted key leaves its partition has the new row's values.
        assertThat(replayed.remove(event.row()))
            .as("%s, the row before %s", log, event)
            .isPresent();
        continue;
      }
      // An inserted row of the input is merged into its key's row.
      if (producer != Producer.INPUT || event.kind() != RowKind.INSERT) {
        Queries.assertSame(
            "%s, the row before %s".formatted(log, event),
            columns,
            event.isRetraction() ? List.of(event.row()) : List.of(),
            replayed.remove(event.row()).stream().toList());
      }
      if (!event.isRetraction()) {
        replayed.store(List.of(event));
      }
      openUpdates += event.kind() == RowKind.UPDATE_BEFORE ? 1 : 0;
      openUpdates -= event.kind() == RowKind.UPDATE_AFTER ? 1 : 0;
    }
    // Under first-row, Paimon logs a key's first record with its own kind.
    if (engine != Rules.Engine.FIRST_ROW) {
      assertThat(openUpdates).as("%s: -U less +U", log).isZero();
    }
  }

  /** In one write of Paimon's, a key can leave a partition and return to another of its buckets. */
  private List<Event> leavingFirst(List<Event> events) {
    Set<List<Object>> rows = new HashSet<>(replayed.state().rows());
    return events.stream()
        .sorted(
            Comparator.comparing(
                event -> !(event.kind() == RowKind.DELETE && rows.contains(event.row()))))
        .toList();
  }

  private static Event toEvent(List<Object> record) {
    RowKind kind =
        Stream.of(RowKind.values())
            .filter(each -> Value.ofString(each.symbol()).equals(record.get(0)))
            .findFirst()
            .orElseThrow();
    return new Event(kind, record.subList(1, record.size()));
  }
}
