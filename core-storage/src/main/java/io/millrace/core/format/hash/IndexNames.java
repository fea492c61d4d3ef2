package io.millrace.core.format.hash;

import io.millrace.core.metadata.IndexEntry;
import java.util.Optional;
import java.util.OptionalInt;
import java.util.UUID;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * What the name of a hash index says of it. The content has no room for that, and a name outlasts
 * any engine's rewriting of the index manifest. Paimon ends its names with a counter, which never
 * gets as long.
 */
final class IndexNames {
  private static final String STEM = "index-[-0-9a-f]{36}-";
  private static final Pattern WITH_CHECKSUM = Pattern.compile(STEM + "1([0-9]{10})");
  private static final Pattern WITH_BOUNDS = Pattern.compile(STEM + "2([0-9]{10})([0-9]{10})");

  private IndexNames() {}

  /** For a file that is read whole. */
  static String withChecksum(int checksum) {
    return "index-" + UUID.randomUUID() + "-1" + digits(checksum);
  }

  /** For a file of {@link Blocks}. */
  static String withBounds(Bounds bounds) {
    return "index-" + UUID.randomUUID() + "-2" + digits(bounds.min) + digits(bounds.max);
  }

  static OptionalInt checksum(IndexEntry index) {
    Matcher name = WITH_CHECKSUM.matcher(index.fileName());
    return name.matches() ? OptionalInt.of(number(name, 1)) : OptionalInt.empty();
  }

  /** Empty unless the file is one of {@link Blocks}. */
  static Optional<Bounds> bounds(IndexEntry index) {
    Matcher name = WITH_BOUNDS.matcher(index.fileName());
    return name.matches() && index.count() >= Blocks.HASHES
        ? Optional.of(new Bounds(number(name, 1), number(name, 2)))
        : Optional.empty();
  }

  private static String digits(int number) {
    String digits = Integer.toUnsignedString(number);
    return "0".repeat(10 - digits.length()) + digits;
  }

  private static int number(Matcher name, int group) {
    return (int) Long.parseLong(name.group(group));
  }

  /** No hash of the file lies outside these. */
  record Bounds(int min, int max) {
    static final Bounds ALL = new Bounds(Integer.MIN_VALUE, Integer.MAX_VALUE);
    static final Bounds NONE = new Bounds(Integer.MAX_VALUE, Integer.MIN_VALUE);

    Bounds with(int[] set) {
      return set.length == 0
          ? this
          : new Bounds(Math.min(min, set[0]), Math.max(max, set[set.length - 1]));
    }

    long width() {
      return (long) max - min + 1;
    }
  }
}
