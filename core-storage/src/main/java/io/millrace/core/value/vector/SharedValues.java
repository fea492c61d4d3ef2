package io.millrace.core.value.vector;

import org.jspecify.annotations.Nullable;

/**
 * The entries of a dictionary, which many rows share. They are slices of an array that never
 * changes, and each follows four bytes of its own. So its start gives each entry a place, under
 * which a consumer can keep what it has worked out for the value. Not thread-safe.
 */
public final class SharedValues {
  private final byte[] data;
  private @Nullable Object @Nullable [] objects;

  public SharedValues(byte[] data) {
    this.data = data;
  }

  /** The place of an entry. The empty slot of a null row has one that no entry has. */
  public static int placeOf(long slice) {
    return BytesVector.sliceStart(slice) >>> 2;
  }

  public int places() {
    return data.length / Integer.BYTES + 1;
  }

  /** For each place, room for the object that stands for the value outside the engine. */
  public @Nullable Object[] objects() {
    if (objects == null) {
      objects = new Object[places()];
    }
    return objects;
  }

  boolean describes(byte[] array) {
    return array == data;
  }
}
