package io.millrace.core.table;

import io.millrace.core.commit.Change;
import io.millrace.core.commit.CommitUnknownException;
import io.millrace.core.commit.Renumberer;
import io.millrace.core.deletion.DeletionVectors;
import io.millrace.core.metadata.BinaryRow;
import io.millrace.core.metadata.Bucket;
import io.millrace.core.metadata.DataFile;
import io.millrace.core.metadata.ManifestEntry;
import io.millrace.core.metadata.ManifestStore;
import io.millrace.core.metadata.Snapshot;
import io.millrace.core.metadata.TablePaths;
import io.millrace.core.metadata.TableSchema;
import io.millrace.core.options.LayoutOptions;
import io.millrace.core.plan.LiveFiles;
import io.millrace.core.plan.Sections;
import io.millrace.core.predicate.Predicate;
import io.millrace.core.task.TaskRunner;
import io.millrace.core.types.Field;
import io.millrace.core.write.BucketCounts;
import io.millrace.core.write.FileTarget;
import io.millrace.core.write.Rewrite;
import io.millrace.core.write.TaskWriter;
import java.io.Serializable;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.LongStream;

/**
 * One insert or upsert: any number of tasks write files, and then one commit publishes them all.
 *
 * <p>The tasks need no shuffle before them. Each has its own sequence numbers, in the order of the
 * input, so of two rows with one key the later wins. Before the commit, the runs that several tasks
 * or spills left in a bucket are merged into one.
 *
 * <pre>{@code
 * TableWrite write = table.newWrite(Options.EMPTY);
 * try (TaskWriter writer = write.newTaskWriter(0)) {
 *   writer.write(batch);
 *   write.commit(writer.finish(), TaskRunner.SEQUENTIAL);
 * }
 * }</pre>
 */
public final class TableWrite implements Serializable {
  private static final long serialVersionUID = 1L;
  private static final int TINY_FILES_PER_TARGET_SIZE = 64;

  private final Table table;
  private final FileTarget target;
  private final BucketCounts bucketCounts;
  private final long firstSequence;

  TableWrite(Table table, TableSchema schema) {
    this.table = table;
    this.target = new FileTarget(table.storage(), new TablePaths(table.location(), schema), schema);
    this.bucketCounts = bucketCounts(table, schema);
    this.firstSequence = schema.hasPrimaryKey() ? table.committer().nextSequenceNumber() : 0;
  }

  /** The columns of the batches to write. */
  public List<Field> fields() {
    return target.schema().fields();
  }

  /** A writer for the part of the input with this index. */
  public TaskWriter newTaskWriter(int taskIndex) {
    return new TaskWriter(
        target, bucketCounts, firstSequence + (long) taskIndex * TaskWriter.SEQUENCE_NUMBERS);
  }

  /**
   * Publishes the tasks' files, given in task order. After a failure they are deleted, unless the
   * commit may have succeeded.
   */
  public Optional<Snapshot> commit(List<ManifestEntry> written, TaskRunner runner) {
    List<ManifestEntry> own = new ArrayList<>(written);
    Renumberer merger =
        (files, sequence) -> {
          List<ManifestEntry> merged = merge(files, sequence, runner);
          own.addAll(merged);
          return merged;
        };
    try {
      List<ManifestEntry> added = new ArrayList<>();
      List<ManifestEntry> scattered = new ArrayList<>();
      ManifestEntry.filesByBucket(written)
          .forEach(
              (bucket, files) ->
                  (isScattered(files) ? scattered : added)
                      .addAll(
                          files.stream().map(file -> ManifestEntry.add(bucket, file)).toList()));
      added.addAll(merger.renumber(scattered, firstSequence));
      target.discard(scattered);
      return table.committer().commit(Change.append(added, merger));
    } catch (CommitUnknownException e) {
      throw e;
    } catch (RuntimeException e) {
      target.discard(own);
      throw e;
    }
  }

  /** Deletes the files of tasks that finished, for a write that will never be committed. */
  public void abort(List<ManifestEntry> written) {
    target.discard(written);
  }

  /** Reads manifests only if the table has ever had another count. */
  private static BucketCounts bucketCounts(Table table, TableSchema schema) {
    int usual = schema.options().get(LayoutOptions.BUCKET);
    Map<BinaryRow, Integer> exceptions = new HashMap<>();
    Snapshot newest = usual > 0 ? table.snapshots().latest().orElse(null) : null;
    if (newest != null
        && LongStream.rangeClosed(0, newest.schemaId())
            .filter(id -> id != schema.id())
            .mapToObj(table.schemas()::find)
            .flatMap(Optional::stream)
            .anyMatch(other -> other.options().get(LayoutOptions.BUCKET) != usual)) {
      LiveFiles.forEach(
          new ManifestStore(table.storage(), table.location(), schema),
          schema,
          newest,
          Predicate.always(),
          entry -> {
            Bucket bucket = entry.bucket();
            if (bucket.total() > 0 && bucket.total() != usual) {
              exceptions.put(bucket.partition(), bucket.total());
            }
          });
    }
    return new BucketCounts(usual, exceptions);
  }

  /** Whether a key table's new files in one bucket overlap, or are too small to leave apart. */
  private boolean isScattered(List<DataFile> files) {
    if (!target.schema().hasPrimaryKey() || files.size() == 1) {
      return false;
    }
    long meanLength = files.stream().mapToLong(DataFile::length).sum() / files.size();
    return meanLength < target.fileSize() / TINY_FILES_PER_TARGET_SIZE
        || sections(files).size() < files.size();
  }

  private List<ManifestEntry> merge(List<ManifestEntry> files, long sequence, TaskRunner runner) {
    Map<Long, TableSchema> schemas = Map.of(target.schema().id(), target.schema());
    Rewrite.Output output = Rewrite.Output.newRun(sequence);
    List<Rewrite> tasks =
        ManifestEntry.filesByBucket(files).entrySet().stream()
            .map(
                each ->
                    new Rewrite(
                        target,
                        schemas,
                        each.getKey(),
                        sections(each.getValue()),
                        DeletionVectors.NONE,
                        output))
            .toList();
    return runner.run("Merge the new files of " + table.name(), tasks).stream()
        .flatMap(List::stream)
        .toList();
  }

  private List<List<DataFile>> sections(List<DataFile> files) {
    return Sections.of(target.schema().keyFields(), files);
  }
}
