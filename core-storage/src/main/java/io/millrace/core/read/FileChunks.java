package io.millrace.core.read;

import io.millrace.core.file.ColumnCursor;
import io.millrace.core.merge.Chunk;
import io.millrace.core.metadata.SystemFields;
import io.millrace.core.types.Field;
import io.millrace.core.vector.Batch;
import io.millrace.core.vector.LongVector;
import io.millrace.core.vector.Vector;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Iterator;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import org.roaringbitmap.PeekableIntIterator;

/**
 * One file's way through a merge. Each chunk's keys, and what orders its records, are decoded for
 * the merge; the other columns only afterwards, and only at the rows that are wanted.
 */
final class FileChunks {
  private final MergeInput input;
  private final RowChunks chunks;
  private final PeekableIntIterator candidates;
  private final boolean allAreCandidates;

  private final List<Field> headFields;
  private final ColumnCursor headCursor;
  private final Vector[] head;
  private final List<Field> tailFields;
  private @Nullable ColumnCursor tailCursor;
  private final Vector[] tail;
  private final Vector[] output;

  private int size;
  private boolean tailRead;

  /**
   * Opens the file.
   *
   * @param needsSequenceNumbers whether the file's range of them leaves the order of records open
   */
  FileChunks(MergeInput input, MergeColumns columns, boolean needsSequenceNumbers) {
    this.input = input;
    chunks = new RowChunks(input.rows(), columns.batchSize());
    candidates = input.candidates().getIntIterator();
    allAreCandidates = input.candidates().equals(input.rows());

    headFields = new ArrayList<>(columns.keys());
    if (needsSequenceNumbers) {
      headFields.add(SystemFields.SEQUENCE_NUMBER);
    }
    if (input.file().meta().mayHaveRetractions()) {
      headFields.add(SystemFields.VALUE_KIND);
    }
    headCursor = input.file().columns(headFields, input.rows());
    head = Vector.of(headFields);
    tailFields = columns.output().stream().filter(field -> inHead(field) == null).toList();
    tail = Vector.of(tailFields);
    Iterator<Vector> nextOfTail = List.of(tail).iterator();
    output =
        columns.output().stream()
            .map(field -> Objects.requireNonNullElseGet(inHead(field), nextOfTail::next))
            .toArray(Vector[]::new);
  }

  Optional<Chunk> next() {
    size = chunks.next();
    if (size == 0) {
      return Optional.empty();
    }
    tailRead = false;
    headCursor.read(chunks.positions(), size, head);
    return Optional.of(
        new Chunk(
            List.of(head),
            size,
            new Chunk.FileAge(input.keys().maxSequence(), input.file().meta().name()),
            (LongVector) inHead(SystemFields.SEQUENCE_NUMBER),
            (LongVector) inHead(SystemFields.VALUE_KIND)));
  }

  int size() {
    return size;
  }

  /** The output columns at every row of the chunk. */
  Vector[] readAll() {
    if (!tailRead) {
      readTail(size);
    }
    return output;
  }

  /**
   * The output columns at the candidates among {@code rows[0..count)} of the chunk, which cannot be
   * used afterwards.
   */
  Batch readCandidates(int[] rows, int count) {
    int kept = retainCandidates(rows, count);
    if (kept > 0) {
      int[] positions = chunks.positions();
      for (int i = 0; i < kept; i++) {
        positions[i] = positions[rows[i]];
      }
      for (Vector column : output) {
        if (tailRead || isInHead(column)) {
          column.retain(rows, kept);
        }
      }
      if (!tailRead) {
        readTail(kept);
      }
    }
    return Batch.of(output, kept);
  }

  void close() {
    input.file().close();
  }

  private int retainCandidates(int[] rows, int count) {
    int[] positions = chunks.positions();
    if (allAreCandidates || input.candidates().contains(positions[0], positions[size - 1] + 1L)) {
      return count;
    }
    int kept = 0;
    for (int i = 0; i < count && candidates.hasNext(); i++) {
      int position = positions[rows[i]];
      if (candidates.peekNext() < position) {
        candidates.advanceIfNeeded(position);
      }
      if (candidates.hasNext() && candidates.peekNext() == position) {
        rows[kept++] = rows[i];
        candidates.next();
      }
    }
    return kept;
  }

  private void readTail(int count) {
    if (tailCursor == null) {
      tailCursor = input.file().columns(tailFields, input.candidates());
    }
    tailCursor.read(chunks.positions(), count, tail);
    tailRead = true;
  }

  private boolean isInHead(Vector column) {
    return Arrays.asList(head).contains(column);
  }

  private @Nullable Vector inHead(Field field) {
    int index = Field.indexOf(headFields, field.id());
    return index < 0 ? null : head[index];
  }
}
