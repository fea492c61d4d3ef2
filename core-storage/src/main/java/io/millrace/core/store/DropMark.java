package io.millrace.core.store;

import io.millrace.core.io.Storage;
import io.millrace.core.value.Location;

/**
 * Drops a table where no rename can hide its directory. A mark among its schemas ends the table at
 * once, and goes last, so that whoever finds it can finish the drop.
 */
public record DropMark(Storage storage, Location root) {
  static final String NAME = "dropping";

  /** From here on there is no table. */
  public void set() {
    storage.putIfAbsent(mark(), new byte[0]);
  }

  /** Deletes what is left of a marked table; false if there is no mark. */
  public boolean sweep() {
    if (root.hasRealDirectories() || !storage.exists(mark())) {
      return false;
    }
    // Paimon knows no mark, but sees no table without schemas.
    storage.deleteTreeAround(mark().parent(), mark());
    storage.deleteTreeAround(root, mark());
    storage.delete(mark());
    return true;
  }

  private Location mark() {
    return root.child("schema").child(NAME);
  }
}
