package io.millrace.core.format.parquet;

import static io.millrace.core.format.file.FormatException.check;

import io.millrace.core.value.vector.ListVector;
import io.millrace.core.value.vector.Vector;

/**
 * Reads arrays, and maps as arrays of entries.
 *
 * @param definition the level from which a list is not null
 */
record ListReader(
    Levels.Nesting nesting, int definition, Levels.Nesting elementNesting, ColumnReader elements)
    implements ColumnReader {

  @Override
  public void read(int[] rows, int count, Vector out) {
    ListVector lists = (ListVector) out;
    elements.read(rows, count, lists.elements());
    Levels levels = levels();
    int elementCount = 0;
    for (int entry = 0; entry < levels.size(); ) {
      int first = entry++;
      if (!levels.startsRow(first, nesting)) {
        continue;
      }
      int length = levels.startsRow(first, elementNesting) ? 1 : 0;
      for (; entry < levels.size() && !levels.startsRow(entry, nesting); entry++) {
        length += levels.startsRow(entry, elementNesting) ? 1 : 0;
      }
      lists.appendList(length);
      elementCount += length;
      if (levels.definition(first) < definition) {
        lists.markNull(lists.size() - 1);
      }
    }
    check(elementCount == lists.elements().size(), "the levels of a list contradict each other");
  }

  @Override
  public Levels levels() {
    return elements.levels();
  }
}
