package io.millrace.core.scan.plan;

import io.millrace.core.format.deletion.DeletionVector;
import io.millrace.core.format.deletion.DeletionVectors;
import io.millrace.core.metadata.Bucket;
import io.millrace.core.metadata.DataFile;
import io.millrace.core.metadata.Snapshot;
import io.millrace.core.store.TableStore;
import io.millrace.core.value.Value;
import io.millrace.core.value.table.MetadataFields;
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
 * @param commit the commit whose changes the rows are. Unless the section is a comparison, they are
 *     all inserts.
 */
public record Section(
    Bucket bucket,
    List<PlannedFile> files,
    @Nullable Cut from,
    @Nullable Cut to,
    @Nullable Commit commit)
    implements Serializable {
  /**
   * What a comparison may read of the unchanged files for each changed key: a page of each column.
   */
  private static final long BYTES_PER_LOOKUP = 1 << 20;

  public Section {
    files = List.copyOf(files);
  }

  public Section(Bucket bucket, List<PlannedFile> files, @Nullable Cut from, @Nullable Cut to) {
    this(bucket, files, from, to, null);
  }

  public static Section whole(Bucket bucket, List<PlannedFile> files) {
    return new Section(bucket, files, null, null);
  }

  /** Whole files that are read together, less the rows that {@code vectors} mark. */
  public static Section of(
      TableStore table, Bucket bucket, List<DataFile> files, DeletionVectors vectors) {
    return whole(
        bucket, files.stream().map(file -> PlannedFile.of(table, bucket, file, vectors)).toList());
  }

  /** The rows {@code [first, end)} of a section of one file. */
  public Section ofRows(int first, int end) {
    PlannedFile file = files.get(0);
    return new Section(
        bucket,
        files,
        first == 0 ? null : new Cut(file, first),
        end == file.meta().rowCount() ? null : new Cut(file, end),
        commit);
  }

  /** The same keys in other files. */
  public Section withFiles(List<PlannedFile> others) {
    return new Section(bucket, others, from, to, commit);
  }

  public Section madeBy(Commit origin) {
    return new Section(bucket, files, from, to, origin);
  }

  /** The records of its files, whatever its cuts. */
  public long rowCount() {
    return files.stream().mapToLong(file -> file.meta().rowCount()).sum();
  }

  public long length() {
    return files.stream().mapToLong(file -> file.meta().length()).sum();
  }

  /** Whether it is some of the rows of one file. */
  boolean isPartOfFile() {
    return files.size() == 1
        && !isComparison()
        && (from != null || to != null)
        && Stream.of(from, to).allMatch(cut -> cut == null || cut.file().equals(files.get(0)));
  }

  int firstRow() {
    return from == null ? 0 : from.row();
  }

  int endRow() {
    return to == null ? Math.toIntExact(files.get(0).meta().rowCount()) : to.row();
  }

  /** The work of reading it, in bytes. */
  double weight() {
    if (isComparison()) {
      Section changed = withFiles(changedFiles());
      return (double) changed.length()
          + Math.min(length() - changed.length(), changed.rowCount() * BYTES_PER_LOOKUP);
    }
    double whole = (double) files.stream().mapToLong(PlannedFile::weight).sum();
    return isPartOfFile()
        ? whole * (endRow() - firstRow()) / (double) files.get(0).meta().rowCount()
        : whole;
  }

  /** Whether the rows are the difference between two states. */
  public boolean isComparison() {
    return files.stream().anyMatch(file -> file.side() != PlannedFile.Side.ONLY);
  }

  public List<PlannedFile> filesOn(PlannedFile.Side side) {
    return files.stream().filter(file -> file.side() == side).toList();
  }

  /** All but those that are the same in both states. */
  public List<PlannedFile> changedFiles() {
    return files.stream().filter(file -> file.side() != PlannedFile.Side.BOTH).toList();
  }

  /** Whether a comparison only adds records to one bucket, each written after all that it had. */
  public boolean onlyAddsLaterRecords() {
    long newest =
        filesOn(PlannedFile.Side.BOTH).stream()
            .mapToLong(file -> file.keys().maxSequence())
            .max()
            .orElse(Long.MIN_VALUE);
    return changedFiles().stream()
        .allMatch(
            file ->
                file.side() == PlannedFile.Side.AFTER
                    && file.bucketIn(bucket).equals(bucket)
                    && file.keys().minSequence() > newest);
  }

  /** The added files of a comparison, to be read by themselves. */
  public Section added() {
    return withFiles(
        filesOn(PlannedFile.Side.AFTER).stream()
            .map(file -> file.in(null, file.mayMatch()))
            .toList());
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
    return file.vector() == null && isPartOfFile()
        ? OptionalLong.of(endRow() - firstRow())
        : OptionalLong.empty();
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

  /** A snapshot, as the change feed shows it. */
  public record Commit(long version, long timeMillis) implements Serializable {
    public static Commit of(Snapshot snapshot) {
      return new Commit(snapshot.id(), snapshot.commit().timeMillis());
    }

    public Value timestamp() {
      return Value.ofTimestamp(MetadataFields.COMMIT_TIMESTAMP.atomicType(), timeMillis, 0);
    }
  }
}
