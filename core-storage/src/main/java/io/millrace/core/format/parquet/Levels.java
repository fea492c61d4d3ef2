package io.millrace.core.format.parquet;

import java.util.Arrays;

/** The levels of the entries that one leaf has in a batch. They give the shape of its ancestors. */
final class Levels {
  private byte[] repetitions = new byte[0];
  private byte[] definitions = new byte[0];
  private int size;

  /**
   * The place of a node among the lists that enclose it.
   *
   * @param repetition how many such lists there are
   * @param definition the level from which the innermost of them has an element
   */
  record Nesting(int repetition, int definition) {
    static final Nesting TOP = new Nesting(0, 0);

    static Nesting within(SchemaNode repeated) {
      return new Nesting(repeated.repetition(), repeated.definition());
    }
  }

  int size() {
    return size;
  }

  int definition(int entry) {
    return definitions[entry];
  }

  /** Whether an entry starts a row, null or not, in the vector of a node that is nested so. */
  boolean startsRow(int entry, Nesting nesting) {
    return repetitions[entry] <= nesting.repetition() & definitions[entry] >= nesting.definition();
  }

  void clear() {
    size = 0;
  }

  /** Appends the levels of the entries {@code entries[from..to) - base} of a page. */
  void append(PageLevels page, int[] entries, int from, int to, int base) {
    int needed = Math.addExact(size, to - from);
    if (needed > definitions.length) {
      int capacity = Math.max(needed, 2 * definitions.length);
      repetitions = Arrays.copyOf(repetitions, capacity);
      definitions = Arrays.copyOf(definitions, capacity);
    }
    page.copyTo(repetitions, definitions, size, entries, from, to, base);
    size = needed;
  }
}
