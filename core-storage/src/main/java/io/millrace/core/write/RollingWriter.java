package io.millrace.core.write;

import io.millrace.core.format.FileStyle;
import io.millrace.core.format.file.DataFileReader;
import io.millrace.core.format.index.FileIndexWriter;
import io.millrace.core.metadata.Bucket;
import io.millrace.core.metadata.DataFile;
import io.millrace.core.metadata.ManifestEntry;
import io.millrace.core.options.ChangelogOptions;
import io.millrace.core.options.FileOptions;
import io.millrace.core.options.Option;
import io.millrace.core.options.WriteOptions;
import io.millrace.core.runtime.TaskContext;
import io.millrace.core.scan.merge.Refs;
import io.millrace.core.store.TableStore;
import io.millrace.core.value.Field;
import io.millrace.core.value.Location;
import io.millrace.core.value.table.TableSchema;
import io.millrace.core.value.vector.Batch;
import io.millrace.core.value.vector.BatchReader;
import io.millrace.core.value.vector.Vector;
import io.millrace.core.value.vector.Vectors;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.UUID;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/**
 * Writes records to data files of about the target size, one open at a time. Unless {@link #finish}
 * has handed them over, closing deletes them.
 */
public final class RollingWriter implements AutoCloseable {
  private static final long MAX_FILE_ROWS = Integer.MAX_VALUE - Refs.MAX_ROWS;
  private static final long MIN_SLACK_BYTES = 16L << 20;

  private final TableStore target;
  private final int level;
  private final DataFile.Source source;
  private final boolean isChangelog;
  private final long fileSize;
  private final long fileRows;
  private final String nameStem;
  private final FileStyle style;
  private final List<Location> created = new ArrayList<>();
  private final List<ManifestEntry> finished = new ArrayList<>();
  private @Nullable OpenFile open;

  public RollingWriter(TableStore target, int level, DataFile.Source source) {
    this(target, level, source, false, FileSizes.ofData(target));
  }

  private RollingWriter(
      TableStore target, int level, DataFile.Source source, boolean isChangelog, long fileSize) {
    this.target = target;
    this.level = level;
    this.source = source;
    this.isChangelog = isChangelog;
    this.fileSize = fileSize;
    TableSchema schema = target.schema();
    this.fileRows =
        source == DataFile.Source.APPEND && !isChangelog
            ? FileOptions.targetRows(schema.options())
            : Long.MAX_VALUE;
    Option<String> prefix =
        isChangelog ? ChangelogOptions.FILE_PREFIX : WriteOptions.DATA_FILE_PREFIX;
    this.nameStem = schema.options().get(prefix) + UUID.randomUUID() + "-";
    this.style = isChangelog ? FileStyle.ofChangelog(schema) : FileStyle.of(schema, level);
  }

  public static RollingWriter ofChangelog(TableStore target) {
    return new RollingWriter(target, 0, DataFile.Source.APPEND, true, FileSizes.of(target, true));
  }

  /**
   * For rewritten rows of a log that were chosen to fill one file. An estimate that is a little off
   * leaves no second file, but rows that have grown, as under a weaker codec, do.
   */
  public static RollingWriter ofOneFile(TableStore target) {
    long size = FileSizes.ofData(target);
    long slack = Math.min(Long.MAX_VALUE - size, Math.max(size / 4, MIN_SLACK_BYTES));
    return new RollingWriter(target, 0, DataFile.Source.COMPACT, false, size + slack);
  }

  /** Appends a batch of {@link TableSchema#recordFields}, in a new file if the bucket changes. */
  public void write(Bucket bucket, Batch records) {
    int from = 0;
    while (from < records.rowCount()) {
      RecordFileWriter writer = writerFor(bucket);
      int count = (int) Math.min(records.rowCount() - from, fileRows - writer.rowCount());
      writer.write(
          count == records.rowCount()
              ? records
              : copyOf(records, target.schema().recordFields(), from, count));
      endIfFull(writer);
      from += count;
    }
  }

  /** See {@link DataFileWriter#copyAll}. After a refusal, the caller must write those rows. */
  public boolean copyAll(Bucket bucket, DataFileReader source) {
    RecordFileWriter writer = writerFor(bucket);
    boolean isCopied = source.rowCount() <= fileRows - writer.rowCount() && writer.copyAll(source);
    if (isCopied) {
      endIfFull(writer);
    }
    return isCopied;
  }

  /** Appends all that a reader of {@link TableSchema#recordFields} has left. */
  public void writeAll(Bucket bucket, BatchReader records) {
    for (Optional<Batch> batch = records.next(); batch.isPresent(); batch = records.next()) {
      write(bucket, batch.get());
    }
  }

  /** Completes the open file, if there is one. */
  public void endFile() {
    if (open != null) {
      try (RecordFileWriter writer = open.writer()) {
        finished.add(ManifestEntry.add(open.bucket(), writer.finish(level, source)));
      } finally {
        open = null;
      }
    }
  }

  /** Completes the files and lists them in the order written. */
  public List<ManifestEntry> finish() {
    return finish(UnaryOperator.identity());
  }

  /** The same, with a last step whose failure also deletes the files. */
  public List<ManifestEntry> finish(UnaryOperator<List<ManifestEntry>> completion) {
    endFile();
    List<ManifestEntry> files = completion.apply(List.copyOf(finished));
    created.clear();
    return files;
  }

  @Override
  public void close() {
    try {
      if (open != null) {
        open.writer().close();
      }
    } finally {
      open = null;
      for (Location file : created) {
        target.discard(file);
        target.discard(FileIndexWriter.sidecarOf(file));
      }
      created.clear();
    }
  }

  private RecordFileWriter writerFor(Bucket bucket) {
    TaskContext.current().requireNotKilled();
    if (open != null && !open.bucket().equals(bucket)) {
      endFile();
    }
    if (open == null) {
      String name = nameStem + created.size() + style.suffix();
      Location file = target.paths().bucketDirectory(bucket).child(name);
      created.add(file);
      open = new OpenFile(bucket, new RecordFileWriter(target, style, file, !isChangelog));
    }
    return open.writer();
  }

  /** Some rows of a batch of {@code fields}, in vectors of their own. */
  public static Batch copyOf(Batch records, List<Field> fields, int from, int count) {
    Vector[] columns = Vectors.of(fields);
    for (int column = 0; column < columns.length; column++) {
      columns[column].appendRange(records.column(column), from, from + count);
    }
    return Batch.of(columns, count);
  }

  private void endIfFull(RecordFileWriter writer) {
    if (writer.estimatedLength() >= fileSize
        || writer.rowCount() >= Math.min(fileRows, MAX_FILE_ROWS)
        || writer.hasFullIndexes()) {
      endFile();
    }
  }

  private record OpenFile(Bucket bucket, RecordFileWriter writer) {}
}
