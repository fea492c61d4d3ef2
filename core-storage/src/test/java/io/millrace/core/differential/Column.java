package io.millrace.core.differential;

import io.millrace.core.value.Field;
import java.util.Comparator;
import java.util.List;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * A column, and the part it plays in merging.
 *
 * @param group its sequence group, or {@link #NO_GROUP}
 * @param aggregate null if no option gives it a function
 */
record Column(Field field, Role role, int group, @Nullable Aggregate aggregate) {
  static final int NO_GROUP = -1;

  enum Role {
    PARTITION,
    /** A partition column that the primary key lacks. */
    MOVING_PARTITION,
    /** Of the primary key, or of an append table's bucket key. */
    KEY,
    SEQUENCE,
    ROW_KIND,
    /** Orders a sequence group. */
    ORDERING,
    VALUE
  }

  Column(Field field, Role role) {
    this(field, role, NO_GROUP, null);
  }

  static List<Field> fields(List<Column> columns) {
    return columns.stream().map(Column::field).toList();
  }

  /** The positions of some columns, in the order in which options list them: by id. */
  static List<Integer> positions(
      List<Column> columns, java.util.function.Predicate<Column> wanted) {
    return IntStream.range(0, columns.size())
        .filter(at -> wanted.test(columns.get(at)))
        .boxed()
        .sorted(Comparator.comparing(at -> columns.get(at).field.id()))
        .toList();
  }

  static List<String> names(List<Column> columns, java.util.function.Predicate<Column> wanted) {
    return positions(columns, wanted).stream().map(at -> columns.get(at).field.name()).toList();
  }

  boolean identifies() {
    return role == Role.PARTITION || role == Role.KEY;
  }

  boolean partitions() {
    return role == Role.PARTITION || role == Role.MOVING_PARTITION;
  }

  /** Whether records merge only where they agree in it. */
  boolean locates() {
    return identifies() || partitions();
  }

  boolean orders(int sequenceGroup) {
    return role == Role.ORDERING && group == sequenceGroup;
  }

  /** Whether no key and no merge option names it. */
  boolean isPlain() {
    return role == Role.VALUE && group == NO_GROUP && aggregate == null;
  }

  Column withField(Field changed) {
    return new Column(changed, role, group, aggregate);
  }
}
