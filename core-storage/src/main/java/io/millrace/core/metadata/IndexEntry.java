package io.millrace.core.metadata;

import java.io.Serializable;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * An index manifest's description of one index file.
 *
 * @param vectors where each deletion vector lies in the file; none for other types of index
 */
public record IndexEntry(
    BinaryRow partition,
    int bucket,
    String fileName,
    long length,
    List<VectorRange> vectors,
    @Nullable String externalPath) {

  public IndexEntry {
    vectors = List.copyOf(vectors);
  }

  /**
   * The place of one data file's deletion vector.
   *
   * @param cardinality the number of deleted rows; null where an old release did not count them
   */
  public record VectorRange(String dataFile, int offset, int length, @Nullable Long cardinality)
      implements Serializable {}
}
