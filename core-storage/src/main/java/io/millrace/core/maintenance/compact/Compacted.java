package io.millrace.core.maintenance.compact;

import io.millrace.core.format.deletion.Mask;
import io.millrace.core.metadata.ManifestEntry;
import java.io.Serializable;
import java.util.List;

/**
 * What one task of a compaction adds to its commit.
 *
 * @param entries data files that are removed, added or moved to another level
 * @param written the files that the task made, which go if the commit fails
 */
public record Compacted(
    List<ManifestEntry> entries,
    List<ManifestEntry> changelog,
    List<Mask> masks,
    List<ManifestEntry> written)
    implements Serializable {
  public static Compacted adding(List<ManifestEntry> written) {
    return new Compacted(written, List.of(), List.of(), written);
  }
}
