package io.millrace.core.format.parquet;

import static io.millrace.core.io.codec.FormatException.check;

import io.millrace.core.format.file.SortedInts;
import io.millrace.core.io.codec.ByteReader;
import io.millrace.core.io.codec.ByteSink;
import java.util.Arrays;
import org.apache.parquet.format.DataPageHeader;
import org.apache.parquet.format.DataPageHeaderV2;
import org.apache.parquet.format.Encoding;
import org.apache.parquet.format.PageHeader;

/**
 * The levels of the current page of a leaf. The page is a list of entries: each is a value, or a
 * null or an empty list somewhere above. Without repetition, each entry is a row.
 */
final class PageLevels {
  private final int maxDefinition;
  private final int maxRepetition;

  private int entryCount;
  private int rowCount;
  private boolean allPresent;
  private byte[] definitions = new byte[0];
  private byte[] repetitions = new byte[0];
  private int[] valuesBefore = new int[0];
  private int[] rowStarts = new int[0];

  PageLevels(SchemaNode leaf) {
    maxDefinition = leaf.definition();
    maxRepetition = leaf.repetition();
  }

  /** Decodes the levels with which a page begins, and leaves {@code in} at its values. */
  void load(PageHeader header, ByteReader in) {
    DataPageHeaderV2 v2 = header.getData_page_header_v2();
    if (v2 != null) {
      entryCount = v2.getNum_values();
      loadRepetitions(Encoding.RLE, in.part(v2.getRepetition_levels_byte_length()));
      loadDefinitions(Encoding.RLE, in.part(v2.getDefinition_levels_byte_length()));
      check(rowCount == 0 || rowStart(0) == 0, "a page of version 2 starts within a row");
    } else {
      DataPageHeader v1 = header.getData_page_header();
      entryCount = v1.getNum_values();
      Encoding repeated = v1.getRepetition_level_encoding();
      Encoding defined = v1.getDefinition_level_encoding();
      loadRepetitions(repeated, section(repeated, maxRepetition, in));
      loadDefinitions(defined, section(defined, maxDefinition, in));
    }
  }

  /** The number of rows that start in the page. */
  int rowCount() {
    return rowCount;
  }

  /** The first entry of a row of the page; for {@link #rowCount}, the number of entries. */
  int rowStart(int row) {
    return maxRepetition == 0 ? row : rowStarts[row];
  }

  int valueCount() {
    return allPresent ? entryCount : valuesBefore[entryCount];
  }

  /** Whether every entry is a value. */
  boolean allPresent() {
    return allPresent;
  }

  /** Unless {@link #allPresent}: how many values precede each entry, and the end. */
  int[] valuesBefore() {
    return valuesBefore;
  }

  byte definition(int entry) {
    return allPresent ? (byte) maxDefinition : definitions[entry];
  }

  /** Writes the levels of the entries {@code entries[from..to) - base}, from {@code at} on. */
  void copyTo(byte[] repeated, byte[] defined, int at, int[] entries, int from, int to, int base) {
    if (maxRepetition == 0) {
      Arrays.fill(repeated, at, at + to - from, (byte) 0);
    } else {
      pick(repetitions, entries, from, to, base, repeated, at);
    }
    if (allPresent) {
      Arrays.fill(defined, at, at + to - from, (byte) maxDefinition);
    } else {
      pick(definitions, entries, from, to, base, defined, at);
    }
  }

  private static void pick(
      byte[] levels, int[] entries, int from, int to, int base, byte[] out, int at) {
    if (from < to && SortedInts.hasNoGaps(entries, from, to)) {
      System.arraycopy(levels, entries[from] - base, out, at, to - from);
      return;
    }
    for (int i = from; i < to; i++) {
      out[at - from + i] = levels[entries[i] - base];
    }
  }

  private ByteReader section(Encoding encoding, int maxLevel, ByteReader in) {
    if (maxLevel == 0) {
      return in.part(0);
    } else if (encoding == Encoding.BIT_PACKED) {
      return in.part(((long) entryCount * ByteSink.bitWidth(maxLevel) + 7) / 8);
    }
    check(encoding == Encoding.RLE, "a page has levels in an encoding for values");
    return in.prefixedPart();
  }

  private void loadRepetitions(Encoding encoding, ByteReader in) {
    if (maxRepetition == 0) {
      rowCount = entryCount;
      return;
    }
    if (rowStarts.length <= entryCount) {
      repetitions = new byte[entryCount];
      rowStarts = new int[entryCount + 1];
    }
    decode(encoding, in, ByteSink.bitWidth(maxRepetition), repetitions);
    int rows = 0;
    for (int entry = 0; entry < entryCount; entry++) {
      rowStarts[rows] = entry;
      rows += (repetitions[entry] - 1) >>> 31;
    }
    rowStarts[rows] = entryCount;
    rowCount = rows;
  }

  private void loadDefinitions(Encoding encoding, ByteReader in) {
    int width = ByteSink.bitWidth(maxDefinition);
    allPresent =
        maxDefinition == 0
            || entryCount == 0
            || (encoding == Encoding.RLE
                && new HybridDecoder(in.fork(), width).startsWith(maxDefinition, entryCount));
    if (allPresent) {
      return;
    }
    if (valuesBefore.length <= entryCount) {
      definitions = new byte[entryCount];
      valuesBefore = new int[entryCount + 1];
    }
    decode(encoding, in, width, definitions);
    int values = 0;
    int signs = 0;
    for (int entry = 0; entry < entryCount; entry++) {
      int missingLevels = maxDefinition - definitions[entry];
      valuesBefore[entry] = values;
      values += (missingLevels - 1) >>> 31;
      signs |= missingLevels;
    }
    check(signs >= 0, "a page has levels deeper than its column");
    valuesBefore[entryCount] = values;
    allPresent = values == entryCount;
  }

  private void decode(Encoding encoding, ByteReader in, int width, byte[] out) {
    if (encoding == Encoding.RLE) {
      new HybridDecoder(in, width).readAll(out, entryCount);
      return;
    }
    // The old form packs from the highest bit down.
    for (int entry = 0; entry < entryCount; entry++) {
      long bit = (long) entry * width;
      int word = Integer.reverseBytes(ByteReader.intAt(in.data(), in.position() + (int) (bit / 8)));
      out[entry] = (byte) (word << (int) (bit % 8) >>> (Integer.SIZE - width));
    }
  }
}
