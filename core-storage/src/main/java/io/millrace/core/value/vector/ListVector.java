package io.millrace.core.value.vector;

import java.util.Arrays;

/** A column of arrays, or of maps as lists of key-value structs. A null list has no elements. */
public final class ListVector extends Vector {
  private final Vector elements;
  private final boolean isMap;
  // Row i has the elements [offsets[i], offsets[i + 1]).
  private int[] offsets = new int[1];
  private int[] elementRows = new int[0];

  ListVector(Vector elements, boolean isMap) {
    this.elements = elements;
    this.isMap = isMap;
  }

  /** Whether the order of a row's elements means nothing. */
  public boolean isMap() {
    return isMap;
  }

  public Vector elements() {
    return elements;
  }

  public int start(int row) {
    return offsets[row];
  }

  public int end(int row) {
    return offsets[row + 1];
  }

  /** Appends a list of the next {@code length} elements, which may be appended before or after. */
  public void appendList(int length) {
    reserve(1);
    offsets[size + 1] = offsets[size] + length;
    size++;
  }

  @Override
  public void clear() {
    super.clear();
    elements.clear();
  }

  @Override
  public void detach() {
    elements.detach();
  }

  @Override
  public long retainedBytes() {
    return (Integer.BYTES + 1L) * offsets.length + elements.retainedBytes();
  }

  @Override
  void grow(int capacity) {
    offsets = Arrays.copyOf(offsets, capacity + 1);
  }

  @Override
  void appendEmpty(int count) {
    Arrays.fill(offsets, size + 1, size + count + 1, offsets[size]);
  }

  @Override
  void copyRange(Vector source, int from, int to) {
    ListVector in = (ListVector) source;
    int shift = offsets[size] - in.offsets[from];
    for (int i = from; i < to; i++) {
      offsets[size + i - from + 1] = in.offsets[i + 1] + shift;
    }
    elements.appendRange(in.elements, in.offsets[from], in.offsets[to]);
  }

  @Override
  void copyRows(Vector source, int[] rows, int from, int to) {
    ListVector in = (ListVector) source;
    int count = listElementRows(in, rows, from, to);
    for (int i = from; i < to; i++) {
      int at = size + i - from;
      offsets[at + 1] = offsets[at] + in.end(rows[i]) - in.start(rows[i]);
    }
    elements.appendRows(in.elements, elementRows, 0, count);
  }

  @Override
  void retainRows(int[] rows, int count) {
    int elementCount = listElementRows(this, rows, 0, count);
    // An offset is overwritten only after its last use, since rows[i] >= i.
    int end = 0;
    for (int i = 0; i < count; i++) {
      int length = end(rows[i]) - start(rows[i]);
      offsets[i] = end;
      end += length;
    }
    offsets[count] = end;
    elements.retain(elementRows, elementCount);
  }

  private int listElementRows(ListVector in, int[] rows, int from, int to) {
    int count = 0;
    for (int i = from; i < to; i++) {
      int needed = count + in.end(rows[i]) - in.start(rows[i]);
      if (needed > elementRows.length) {
        elementRows = Arrays.copyOf(elementRows, Math.max(needed, 2 * elementRows.length));
      }
      for (int element = in.start(rows[i]); count < needed; element++) {
        elementRows[count++] = element;
      }
    }
    return count;
  }
}
