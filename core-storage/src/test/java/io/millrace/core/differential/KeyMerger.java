package io.millrace.core.differential;

import io.millrace.core.value.DataType;
import io.millrace.core.value.RowKind;
import io.millrace.core.value.Value;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.HashSet;
import java.util.List;
import java.util.Objects;
import java.util.Set;

/** The model of the merge engines: makes one record of a key's records, a row at a time. */
final class KeyMerger {
  private static final Comparator<Value> NULLS_FIRST =
      Comparator.nullsFirst(Comparator.naturalOrder());

  private final Rules rules;
  private final List<Column> columns;
  private final boolean[] hasFired;
  private List<Object> row;
  private boolean removed;

  private KeyMerger(Rules rules, List<Column> columns) {
    this.rules = rules;
    this.columns = columns;
    this.hasFired = new boolean[columns.size()];
    this.row = Arrays.asList(new Object[columns.size()]);
  }

  /** Takes the records in the order of writing. */
  static Event merge(Rules rules, List<Column> columns, List<Event> records) {
    return records.size() == 1 ? records.get(0) : new KeyMerger(rules, columns).merge(records);
  }

  /** In the order of merging. */
  static List<Event> ordered(Rules rules, List<Column> columns, List<Event> written) {
    Comparator<Value> direction =
        rules.descending() ? Comparator.nullsFirst(Comparator.reverseOrder()) : NULLS_FIRST;
    List<Integer> sequence = Column.positions(columns, c -> c.role() == Column.Role.SEQUENCE);
    List<Event> records = new ArrayList<>(written);
    records.sort((a, b) -> compare(sequence, direction, a.row(), b.row()));
    return records;
  }

  private Event merge(List<Event> written) {
    List<Event> records = ordered(rules, columns, written);
    return switch (rules.engine()) {
      case APPEND, FIRST_ROW -> records.get(0);
      case DEDUPLICATE -> records.get(records.size() - 1);
      case AGGREGATION -> {
        records.forEach(this::aggregate);
        yield result(removed);
      }
      case PARTIAL_UPDATE -> {
        if (records.get(0).isRetraction()) {
          row = new ArrayList<>(records.get(0).row());
        }
        records.forEach(this::update);
        yield !removed && records.stream().allMatch(Event::isRetraction)
            ? new Event(RowKind.UPDATE_BEFORE, row)
            : result(removed);
      }
    };
  }

  private void aggregate(Event record) {
    removed = false;
    if (removes(record)) {
      remove(record);
      return;
    }
    for (int at = 0; at < columns.size(); at++) {
      Column column = columns.get(at);
      Aggregate function =
          column.role() == Column.Role.SEQUENCE
              ? new Aggregate(Aggregate.Kind.LAST_VALUE, false, false)
              : Objects.requireNonNullElse(column.aggregate(), Aggregate.DEFAULT);
      Object input = record.row().get(at);
      row.set(at, column.locates() ? input : apply(function, at, record, true));
    }
  }

  private void update(Event record) {
    Set<Integer> present = new HashSet<>();
    Set<Integer> current = new HashSet<>();
    for (int group : columns.stream().map(Column::group).distinct().toList()) {
      List<Integer> ordering = Column.positions(columns, column -> column.orders(group));
      if (Cells.at(ordering, record.row()).stream().anyMatch(Objects::nonNull)) {
        present.add(group);
        if (compare(ordering, NULLS_FIRST, record.row(), row) >= 0) {
          current.add(group);
        }
      }
    }
    // Where there are sequence groups, the first is the one that removes rows.
    boolean hasGroups = columns.stream().anyMatch(column -> column.orders(0));
    if (removes(record) && (!hasGroups || current.contains(0))) {
      remove(record);
      return;
    }
    if (!record.isRetraction() && (!hasGroups || current.contains(0))) {
      removed = false;
    }
    for (int at = 0; at < columns.size(); at++) {
      int group = columns.get(at).group();
      Object input = record.row().get(at);
      if (present.contains(group)) {
        row.set(at, updateInGroup(at, record, current.contains(group)));
      } else if (group == Column.NO_GROUP && !record.isRetraction() && input != null) {
        row.set(at, input);
      }
    }
  }

  private Object updateInGroup(int at, Event record, boolean isCurrent) {
    Column column = columns.get(at);
    if (column.aggregate() != null) {
      return apply(column.aggregate(), at, record, isCurrent);
    } else if (!isCurrent) {
      return row.get(at);
    }
    boolean isCleared = record.isRetraction() && column.role() != Column.Role.ORDERING;
    return isCleared ? null : record.row().get(at);
  }

  private Object apply(Aggregate function, int at, Event record, boolean isCurrent) {
    DataType type = columns.get(at).field().type();
    Object input = record.row().get(at);
    if (record.isRetraction()) {
      return function.retract(type, row.get(at), input);
    }
    boolean swaps = !isCurrent && function.kind() != Aggregate.Kind.COLLECT;
    Object first = swaps ? input : row.get(at);
    Object second = swaps ? row.get(at) : input;
    Object result = function.add(type, first, second, hasFired[at]);
    hasFired[at] |= function.firesOn(second);
    return result;
  }

  private boolean removes(Event record) {
    return rules.retractions() == Rules.Retractions.REMOVING && record.kind() == RowKind.DELETE;
  }

  private void remove(Event record) {
    removed = true;
    row = new ArrayList<>(record.row());
  }

  private Event result(boolean isDeleted) {
    return new Event(isDeleted ? RowKind.DELETE : RowKind.INSERT, row);
  }

  private static int compare(
      List<Integer> positions, Comparator<Value> order, List<Object> a, List<Object> b) {
    return positions.stream()
        .mapToInt(at -> order.compare((Value) a.get(at), (Value) b.get(at)))
        .filter(outcome -> outcome != 0)
        .findFirst()
        .orElse(0);
  }
}
