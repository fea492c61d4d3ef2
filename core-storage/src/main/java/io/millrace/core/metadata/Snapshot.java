package io.millrace.core.metadata;

import java.io.Serializable;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * One committed version of a table.
 *
 * @param uuid absent in snapshots of older releases
 * @param properties belong to this commit alone
 */
public record Snapshot(
    long id,
    @Nullable String uuid,
    long schemaId,
    Manifests manifests,
    Commit commit,
    Counts counts,
    Inherited inherited,
    Map<String, String> properties)
    implements Serializable {

  public Snapshot {
    properties = Map.copyOf(properties);
  }

  /** What a commit did to the table's rows. */
  public enum Kind {
    APPEND,
    COMPACT,
    OVERWRITE,
    ANALYZE
  }

  /** A manifest list's name and, where the writer recorded it, its length. */
  public record ListFile(String name, @Nullable Long length) implements Serializable {}

  /** The state before the commit, its changes, its changelog and all index files. */
  public record Manifests(
      ListFile base, ListFile delta, @Nullable ListFile changelog, @Nullable String index)
      implements Serializable {}

  /** Who committed what, and when. */
  public record Commit(
      String user,
      long identifier,
      Kind kind,
      long timeMillis,
      @Nullable String operation,
      @Nullable String writerVersion)
      implements Serializable {}

  /** Numbers of stored records, before any merge. */
  public record Counts(@Nullable Long total, @Nullable Long delta, @Nullable Long changelog)
      implements Serializable {}

  /** What each commit carries forward from the one before. */
  public record Inherited(
      @Nullable Long watermark, @Nullable String statistics, @Nullable Long nextRowId)
      implements Serializable {
    public static final Inherited NONE = new Inherited(null, null, null);
  }
}
