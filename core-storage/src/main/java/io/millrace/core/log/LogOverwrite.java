package io.millrace.core.log;

import com.fasterxml.jackson.annotation.JsonProperty;
import io.millrace.core.metadata.DataFile;
import io.millrace.core.metadata.ManifestEntry;
import io.millrace.core.metadata.ManifestStore;
import io.millrace.core.metadata.Snapshot;
import java.util.ArrayList;
import java.util.List;

/**
 * What streams must know of a commit that overwrote or deleted rows of a log table.
 *
 * @param from the offset of the first row that it wrote; with {@code to}, its place if it wrote
 *     none
 * @param to the end of the log after it
 */
public record LogOverwrite(
    @JsonProperty("id") long snapshot, String operation, long timeMillis, long from, long to) {
  /** A removal by the TTL is none. */
  public static boolean isOne(Snapshot commit) {
    return commit.commit().kind() == Snapshot.Kind.OVERWRITE
        && !commit.removesOldRows()
        && !commit.onlyMovesRows();
  }

  public static LogOverwrite of(Snapshot commit, ManifestStore manifests) {
    return new LogOverwrite(
        commit.id(),
        commit.operationName(),
        commit.commit().timeMillis(),
        firstOffsetOf(commit, manifests),
        LogBounds.of(commit).end());
  }

  /** Where the log ended before any commit. Its parent, which says so too, may have expired. */
  public static long firstOffsetOf(Snapshot commit, ManifestStore manifests) {
    return LogBounds.firstOf(commit)
        .orElseGet(
            () ->
                LogBounds.of(commit).end()
                    - freshFiles(commit, manifests).stream()
                        .mapToLong(entry -> entry.file().rowCount())
                        .sum());
  }

  /** The files whose rows got their offsets in a commit. */
  public static List<ManifestEntry> freshFiles(Snapshot commit, ManifestStore manifests) {
    // It may add a writer's file again, with other indexes.
    if (commit.commit().kind() == Snapshot.Kind.COMPACT) {
      return List.of();
    }
    List<ManifestEntry> files = new ArrayList<>();
    manifests.read(
        manifests.readList(commit.manifests().delta()),
        (kind, bucket) -> kind == ManifestEntry.Kind.ADD,
        files::add);
    files.removeIf(entry -> !commit.restores() && entry.file().source() == DataFile.Source.COMPACT);
    return files;
  }
}
