package io.millrace.core.commit;

import io.millrace.core.metadata.ManifestEntry;
import java.util.List;

/** Lets the later of two concurrent upserts win, by rewriting its files with higher numbers. */
@FunctionalInterface
public interface Renumberer {
  /**
   * Writes the same rows to new files, numbered from {@code sequenceNumber} up. The committer
   * deletes whichever files it ends up not using, except those that it was given if it fails.
   *
   * @param overtaken all the new files of each bucket that already holds numbers as high as theirs
   */
  List<ManifestEntry> renumber(List<ManifestEntry> overtaken, long sequenceNumber);
}
