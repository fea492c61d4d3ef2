package io.millrace.core.format.index;

import io.millrace.core.io.codec.FormatException;
import io.millrace.core.value.Value;
import java.util.Collections;
import java.util.List;

/** Ascending keys that are stored in parts, with a directory of each part's first key. */
final class SortedKeys {
  private SortedKeys() {}

  /** The number of keys below the given one. */
  static int rank(List<Value> keys, Value key) {
    int found = Collections.binarySearch(keys, key);
    return found >= 0 ? found : ~found;
  }

  /** Checks that the keys of one part ascend, and lie where the directory says. */
  static void checkPart(List<Value> keys, List<Value> firstKeys, int part) {
    boolean isInOrder = !keys.isEmpty() && keys.get(0).equals(firstKeys.get(part));
    for (int i = 1; isInOrder && i < keys.size(); i++) {
      isInOrder = keys.get(i - 1).compareTo(keys.get(i)) < 0;
    }
    FormatException.check(
        isInOrder
            && (part + 1 == firstKeys.size()
                || keys.get(keys.size() - 1).compareTo(firstKeys.get(part + 1)) < 0),
        "its values are out of order");
  }
}
