package io.millrace.core.differential;

import io.millrace.core.testing.RandomData;
import io.millrace.core.value.table.SchemaChange;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;

/** Draws what happens to a table. */
final class HistoryDrawing {
  private final RandomData data;
  private final RandomData turns;
  private final TableDrawing table;
  private final ChangeDrawing changes;
  private final List<Step> steps = new ArrayList<>();
  private final Map<String, Column> indexes;
  private List<Column> columns;
  private int buckets;

  private HistoryDrawing(RandomData data, RandomData turns, TableDrawing table) {
    this.data = data;
    this.turns = turns;
    this.buckets = Integer.parseInt(table.definition().options().get("bucket"));
    this.table = table;
    this.changes = new ChangeDrawing(data, table);
    this.indexes = new TreeMap<>(table.indexes());
    this.columns = table.columns();
  }

  static List<Step> draw(RandomData data, RandomData turns, TableDrawing table) {
    return new HistoryDrawing(data, turns, table).draw();
  }

  private List<Step> draw() {
    EventDrawing events = new EventDrawing(data, table);
    boolean evolves = data.oneIn(2);
    for (int writes = 1 + data.random().nextInt(5); writes > 0; writes--) {
      boolean inPieces = !table.rules().scheduled() && data.oneIn(3);
      Step.Write write = new Step.Write(Column.fields(columns), events.commit(columns), inPieces);
      steps.add(write);
      if (table.deletesByPosition() && data.oneIn(2)) {
        List<List<Object>> rows = write.events().stream().map(Event::row).toList();
        steps.add(new Step.Delete(write.fields(), data.predicate(write.fields(), rows)));
      }
      for (int i = evolves ? data.random().nextInt(5) : 0; i > 0; i--) {
        changeColumn(data.oneOf(columns));
      }
      if (table.formats().size() > 1 && data.oneIn(2)) {
        alter(new SchemaChange.SetProperty("file.format", data.oneOf(table.formats())));
      }
      if (table.compacts() && data.oneIn(6)) {
        steps.add(new Step.Compact(true));
      }
      for (int i = table.writer().includesMillrace() ? turns.random().nextInt(4) : 0; i > 0; i--) {
        changeOrMaintain(events);
      }
    }
    if (table.writer().includesMillrace() && table.producer() != Producer.NONE) {
      // Brings the changelog up to date.
      steps.add(new Step.Compact(true));
    }
    return steps;
  }

  private void changeOrMaintain(EventDrawing events) {
    switch (turns.random().nextInt(10)) {
      case 0 -> {
        boolean all = turns.oneIn(3);
        steps.add(
            new Step.Overwrite(Column.fields(columns), events.overwrite(columns, turns, all), all));
      }
      case 1, 2 -> steps.add(new Step.Compact(table.rules().scheduled() || turns.oneIn(4)));
      case 3, 4 -> steps.add(new Step.Expire(1 + turns.random().nextInt(3)));
      case 5 -> {
        if (buckets > 0) {
          buckets = 1 + (buckets + turns.random().nextInt(3)) % 4;
          alter(new SchemaChange.SetProperty("bucket", Integer.toString(buckets)));
          steps.add(new Step.Rescale(buckets));
        }
      }
      default -> steps.add(events.statement(columns, turns));
    }
  }

  private void changeColumn(Column column) {
    Optional<Step.Alter> step = changes.draw(columns, column);
    if (step.isEmpty()) {
      return;
    }
    // Paimon leaves an index's options as they are, and then finds no such column.
    for (String option : List.copyOf(indexes.keySet())) {
      if (!step.get().columns().contains(indexes.get(option))) {
        indexes.remove(option);
        alter(new SchemaChange.UnsetProperty(option));
      }
    }
    steps.add(step.get());
    columns = step.get().columns();
  }

  private void alter(SchemaChange option) {
    steps.add(new Step.Alter(option, columns));
  }
}
