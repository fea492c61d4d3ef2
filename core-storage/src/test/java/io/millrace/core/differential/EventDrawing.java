package io.millrace.core.differential;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.millrace.core.differential.Column.Role;
import io.millrace.core.differential.Rules.Engine;
import io.millrace.core.differential.Rules.Retractions;
import io.millrace.core.testing.RandomData;
import io.millrace.core.types.Field;
import io.millrace.core.types.RowKind;
import io.millrace.core.types.Value;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;

/** Draws the records of commits, for keys from a pool. */
final class EventDrawing {
  private final RandomData data;
  private final TableDrawing table;
  private final Rules rules;
  private final Map<Integer, List<Object>> choicesByField = new HashMap<>();

  /** Each key maps the ids of its columns to their values. */
  private final List<Map<Integer, Object>> keys;

  private final Set<Map<Integer, Object>> added = new HashSet<>();
  private final Set<Map<Integer, Object>> retired = new HashSet<>();

  EventDrawing(RandomData data, TableDrawing table) {
    this.data = data;
    this.table = table;
    this.rules = table.rules();
    int keyCount = data.oneIn(16) ? 1500 : data.oneOf(List.of(4, 12, 60));
    this.keys = Stream.generate(this::drawKey).limit(keyCount).distinct().toList();
  }

  List<Event> commit(List<Column> columns) {
    // A window of the pool leaves most keys of older files alone.
    int from = data.oneIn(3) ? data.random().nextInt(keys.size()) : 0;
    List<Map<Integer, Object>> window = keys.subList(from, keys.size());
    boolean keysMayRepeat =
        !(rules.descending()
            && isSequenced(columns)
            && table.has(Flaw.DESCENDING_SEQUENCE_WITHIN_A_COMMIT));
    Set<Map<Integer, Object>> seen = new HashSet<>();
    List<Event> events = new ArrayList<>();
    for (int i = data.random().nextInt(window.size() * 3 / 2 + 1); i >= 0; i--) {
      Map<Integer, Object> key = data.oneOf(window);
      if (!retired.contains(key) && (keysMayRepeat || seen.add(key))) {
        RowKind kind = drawKind(columns, key);
        events.add(new Event(kind, columns.stream().map(c -> cell(c, key, kind)).toList()));
      }
    }
    return events;
  }

  private Map<Integer, Object> drawKey() {
    Map<Integer, Object> key = new HashMap<>();
    for (Column column : table.columns()) {
      Field field = column.field();
      if (column.role() == Role.PARTITION) {
        key.put(field.id(), partitionValue(field));
      } else if (column.role() == Role.KEY) {
        key.put(field.id(), table.types().orderedCell(field.type()));
      }
    }
    return key;
  }

  private Object partitionValue(Field field) {
    Object cell = oneOfFew(field, 2);
    return cell instanceof Value text
            && field.type().kind().isString()
            && table.has(Flaw.SLASH_IN_PARTITION)
        ? Value.ofString(new String(text.asBytes(), UTF_8).replace('/', '-'))
        : cell;
  }

  private RowKind drawKind(List<Column> columns, Map<Integer, Object> key) {
    List<RowKind> retractions = retractions(key);
    if (retractions.isEmpty() || !data.oneIn(4)) {
      added.add(key);
      return rules.engine() != Engine.APPEND && data.oneIn(4)
          ? RowKind.UPDATE_AFTER
          : RowKind.INSERT;
    }

    if (!rules.scheduled()
        && (rules.retractions() == Retractions.REMOVING
            || (rules.retractions() == Retractions.APPLIED && isSequenced(columns)))) {
      retired.add(key);
    }
    return data.oneOf(retractions);
  }

  private List<RowKind> retractions(Map<Integer, Object> key) {
    List<RowKind> both = List.of(RowKind.DELETE, RowKind.UPDATE_BEFORE);
    return switch (rules.retractions()) {
      case NONE -> List.of();
      case IGNORED -> both;
      case APPLIED -> isSummingFreely() && !added.contains(key) ? List.of() : both;
      case REMOVING ->
          rules.scheduled() && rules.engine() == Engine.PARTIAL_UPDATE
              ? both
              : List.of(RowKind.DELETE);
    };
  }

  private static boolean isSequenced(List<Column> columns) {
    return columns.stream().anyMatch(column -> column.role() == Role.SEQUENCE);
  }

  private boolean isSummingFreely() {
    return rules.engine() == Engine.AGGREGATION
        && rules.retractions() == Retractions.APPLIED
        && !rules.scheduled();
  }

  private Object cell(Column column, Map<Integer, Object> key, RowKind kind) {
    Field field = column.field();
    return switch (column.role()) {
      case PARTITION, KEY -> key.get(field.id());
      case ROW_KIND -> Value.ofString(kind.symbol());
      case SEQUENCE -> oneOfFew(field, 5);
      case ORDERING -> oneOfFew(field.withType(field.type().withNullable(rules.scheduled())), 5);
      case VALUE -> {
        if (column.aggregate() != null) {
          yield table.aggregates().input(column.aggregate(), field.type());
        }
        boolean mustNotClear = isSummingFreely() && RowKind.isRetraction(kind.code());
        yield mustNotClear ? null : table.types().cell(field.type());
      }
    };
  }

  private Object oneOfFew(Field field, int count) {
    return data.oneOf(
        choicesByField.computeIfAbsent(
            field.id(),
            id ->
                Stream.generate(() -> table.types().orderedCell(field.type()))
                    .limit(count)
                    .toList()));
  }
}
