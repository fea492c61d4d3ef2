package io.millrace.core.write.change;

import io.millrace.core.store.TableStore;
import io.millrace.core.value.vector.Batch;
import io.millrace.core.value.vector.StructVector;
import io.millrace.core.write.TaskWriter;
import java.util.function.Supplier;

/**
 * One task's side of a statement that changes rows. It takes over the vectors that it is given.
 * Unless {@link #finish} has handed its files over, closing deletes them.
 */
public interface RowChangeWriter extends AutoCloseable {
  /**
   * A writer for one task.
   *
   * @param oldRows makes writers whose records come before those of all tasks' {@code newRows}
   * @param newRows makes writers of inserted and updated rows
   */
  static RowChangeWriter of(
      TableStore target, Supplier<TaskWriter> oldRows, Supplier<TaskWriter> newRows) {
    return target.schema().hasPrimaryKey()
        ? new KeyChangeWriter(target, oldRows, newRows)
        : new PositionChangeWriter(newRows.get());
  }

  /** Deletes the rows with these values of {@link RowId}. */
  void delete(StructVector ids);

  /** Replaces each row by the one beside its id. */
  void update(StructVector ids, Batch rows);

  void insert(Batch rows);

  RowDelta finish();

  @Override
  void close();
}
