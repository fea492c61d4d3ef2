package io.millrace.core.differential;

import io.millrace.core.value.RowKind;
import java.util.List;

/** One record of a table, in the form of {@link Rows}. */
public record Event(RowKind kind, List<Object> row) {
  boolean isRetraction() {
    return RowKind.isRetraction(kind.code());
  }

  @Override
  public String toString() {
    return kind.symbol() + row;
  }

  static List<List<Object>> rows(List<Event> events) {
    return events.stream().map(Event::row).toList();
  }
}
