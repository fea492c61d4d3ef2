package io.millrace.core.plan;

import io.millrace.core.deletion.DeletionVector;
import io.millrace.core.metadata.Bucket;
import io.millrace.core.metadata.DataFile;
import java.io.Serializable;
import java.util.List;
import java.util.OptionalLong;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Files of one bucket that must be read together because their key ranges overlap, or one file that
 * overlaps no other. A large section is shared among splits by cuts.
 *
 * @param from the first key to read; null to begin at the start
 * @param to the first key not to read; null to go to the end
 */
public record Section(Bucket bucket, List<PlannedFile> files, @Nullable Cut from, @Nullable Cut to)
    implements Serializable {

  public Section {
    files = List.copyOf(files);
  }

  public static Section whole(Bucket bucket, List<PlannedFile> files) {
    return new Section(bucket, files, null, null);
  }

  /** Whether the rows are the difference between two states of a key table. */
  public boolean isComparison() {
    return files.stream().anyMatch(file -> file.side() != PlannedFile.Side.ONLY);
  }

  /** The same keys in one of the compared states, which may have no file there. */
  public Section side(PlannedFile.Side side) {
    return new Section(
        bucket, files.stream().filter(file -> file.side() == side).toList(), from, to);
  }

  /**
   * The number of rows before any filter, if metadata tells it exactly: the section is one file, or
   * a stretch of one, without retractions, and its deleted rows can be counted.
   */
  public OptionalLong exactRowCount() {
    if (files.size() != 1 || isComparison()) {
      return OptionalLong.empty();
    }
    PlannedFile file = files.get(0);
    OptionalLong whole = rowCountAlone(file.meta(), file.vector());
    if (whole.isEmpty() || (from == null && to == null)) {
      return whole;
    }
    if (file.vector() != null
        || Stream.of(from, to).anyMatch(cut -> cut != null && !cut.file().equals(file))) {
      return OptionalLong.empty();
    }
    return OptionalLong.of(
        (to == null ? whole.getAsLong() : to.row()) - (from == null ? 0 : from.row()));
  }

  /** The rows that a file gives if it shares no key with another, where metadata tells them. */
  static OptionalLong rowCountAlone(DataFile file, @Nullable DeletionVector vector) {
    boolean isKeyed = file.keys().min().fieldCount() > 0;
    return isKeyed && file.mayHaveRetractions()
        ? OptionalLong.empty()
        : PlannedFile.liveRowCount(file, vector);
  }

  /**
   * The key at one row of a file or, in a section of one file, that row itself. The task looks the
   * key up, so that planning opens no data file.
   */
  public record Cut(PlannedFile file, int row) implements Serializable {}
}
