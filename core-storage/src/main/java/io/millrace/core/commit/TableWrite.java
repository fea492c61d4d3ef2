package io.millrace.core.commit;

import io.millrace.core.metadata.Snapshot;
import io.millrace.core.options.LayoutOptions;
import io.millrace.core.options.Options;
import io.millrace.core.runtime.TaskRunner;
import io.millrace.core.schema.OptionOverrides;
import io.millrace.core.schema.WriteGuards;
import io.millrace.core.store.TableStore;
import io.millrace.core.value.Field;
import io.millrace.core.value.table.Operation;
import io.millrace.core.value.table.TableSchema;
import io.millrace.core.write.BucketCounts;
import io.millrace.core.write.NewFiles;
import io.millrace.core.write.TaskWriter;
import java.io.Serializable;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;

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

  private final Committer committer;
  private final TableStore target;
  private final BucketCounts bucketCounts;
  private final long firstSequence;
  private final AfterCommit afterCommit;
  // Tasks have no use for them.
  private final transient List<TableRead> reads;

  /** {@code schema} is the table's, with the options of the write. */
  public TableWrite(
      Committer committer, TableSchema schema, BucketCounts bucketCounts, AfterCommit afterCommit) {
    TableStore table = committer.table();
    this.committer = committer.once(Transaction.of(schema.options()).orElse(null));
    this.target = table.withSchema(schema);
    this.bucketCounts = bucketCounts;
    this.firstSequence = schema.hasPrimaryKey() ? committer.nextSequenceNumber() : 0;
    this.afterCommit = afterCommit;
    this.reads = List.of();
  }

  private TableWrite(TableWrite write, Committer committer, List<TableRead> reads) {
    this.committer = committer;
    this.reads = reads;
    this.target = write.target;
    this.bucketCounts = write.bucketCounts;
    this.firstSequence = write.firstSequence;
    this.afterCommit = write.afterCommit;
  }

  /** Begins an insert or upsert. */
  public static TableWrite insert(Committer committer, Options options, AfterCommit afterCommit) {
    TableStore table = committer.table();
    WriteGuards.requireWritable(table);
    return new TableWrite(
        committer,
        schemaWith(committer, OptionOverrides.forWrite(table, options)),
        BucketCounts.stored(table),
        afterCommit);
  }

  /** Begins the write of an {@link Overwrite}, whose partitions get the present bucket count. */
  public static TableWrite overwrite(
      Committer committer, Options options, AfterCommit afterCommit) {
    TableStore table = committer.table();
    WriteGuards.requireWritable(table);
    return new TableWrite(
        committer,
        schemaWith(committer, OptionOverrides.forOverwrite(table, options)),
        new BucketCounts(table.options().get(LayoutOptions.BUCKET), Map.of()),
        afterCommit);
  }

  /** The same write, whose commit does nothing if the table has the transaction already. */
  public TableWrite once(Transaction next) {
    return new TableWrite(this, committer.once(next), reads);
  }

  /**
   * The same write, whose rows come of these reads too. Later commits can then conflict with it.
   */
  public TableWrite withReads(List<TableRead> more) {
    return new TableWrite(this, committer, Stream.concat(reads.stream(), more.stream()).toList());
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
  public Optional<Snapshot> commit(NewFiles written, TaskRunner runner) {
    return commit(written, runner, Operation.WRITE);
  }

  /** The same, for another statement than a plain write. */
  public Optional<Snapshot> commit(NewFiles written, TaskRunner runner, Operation operation) {
    PendingFiles files = pending(written, runner);
    ReadCheck check = ReadCheck.ofRows(this, written.data(), runner);

    Operation named =
        operation == Operation.WRITE && !reads.isEmpty() ? Operation.WRITE_AFTER_READ : operation;
    return files.commit(
        base -> {
          // A write of no rows might as well have ended when it had read the table.
          if (!written.data().isEmpty()) {
            check.upTo(base);
          }
          return files.addedTo(base, Set.of()).by(named);
        });
  }

  /** Ends a write that has no files, without a commit. */
  public void passEmpty() {
    committer.passEmpty();
  }

  /** Deletes the files of tasks that finished, for a write that will never be committed. */
  public void abort(NewFiles written) {
    target.discard(written.all());
  }

  public TableStore table() {
    return committer.table();
  }

  /** The table with the options of the write. */
  public TableStore target() {
    return target;
  }

  List<TableRead> reads() {
    return reads;
  }

  /** For commits that do more than add the files. */
  PendingFiles pending(NewFiles written, TaskRunner runner) {
    return new PendingFiles(committer, target, written, firstSequence, afterCommit, runner);
  }

  private static TableSchema schemaWith(Committer committer, Options options) {
    TableSchema overlaid = committer.table().schema().withOptions(options);
    return committer.pending() == null
        ? OptionOverrides.withOrcSettled(committer.table(), overlaid)
        : overlaid;
  }
}
