package io.millrace.core.scan.read;

import static java.util.Objects.requireNonNull;

import io.millrace.core.format.file.ColumnCursor;
import io.millrace.core.format.file.RowChunks;
import io.millrace.core.scan.merge.Chunk;
import io.millrace.core.scan.merge.MergeRules;
import io.millrace.core.value.Field;
import io.millrace.core.value.table.SystemFields;
import io.millrace.core.value.vector.Batch;
import io.millrace.core.value.vector.FlatVector;
import io.millrace.core.value.vector.LongVector;
import io.millrace.core.value.vector.Vector;
import io.millrace.core.value.vector.Vectors;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Iterator;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.stream.Stream;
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
  private final boolean readsAnyRow;

  private final List<Field> headFields;
  private final ColumnCursor headCursor;
  private final Vector[] head;
  private final List<Field> tailFields;
  private @Nullable ColumnCursor tailCursor;
  private final Vector[] tail;
  private final Vector[] columns;
  private final int outputCount;
  private final List<Vector> keys;
  private final List<FlatVector> sequenceFields;
  private final Chunk.FileAge age;

  private int size;
  private boolean tailRead;

  /**
   * Opens the file.
   *
   * @param needsSequenceNumbers whether the file's range of them leaves the order of records open
   */
  FileChunks(
      MergeInput input,
      MergeSpec spec,
      boolean needsSequenceNumbers,
      boolean ordered,
      long chunkBytes) {
    this.input = input;
    chunks = new RowChunks(input.rows(), spec.batchSize(), this::bytesAt, chunkBytes);
    readsAnyRow = ordered || spec.folding() != null;
    candidates = input.candidates().getIntIterator();
    allAreCandidates = input.candidates().equals(input.rows());

    MergeRules rules = spec.rules();
    headFields = new ArrayList<>(rules.keyFields());
    rules.sequenceFields().stream()
        .filter(each -> !headFields.contains(each))
        .forEach(headFields::add);
    if (needsSequenceNumbers) {
      headFields.add(SystemFields.SEQUENCE_NUMBER);
    }
    if (input.file().meta().mayHaveRetractions()
        || spec.output().contains(SystemFields.VALUE_KIND)) {
      headFields.add(SystemFields.VALUE_KIND);
    }
    head = Vectors.of(headFields);
    tailFields = spec.inputs().stream().filter(field -> inHead(field) == null).toList();
    if (allAreCandidates) {
      // As one announcement, neighbouring columns share requests.
      input
          .file()
          .expect(Stream.concat(headFields.stream(), tailFields.stream()).toList(), input.rows());
    } else {
      input.file().expect(tailFields, input.candidates());
    }
    headCursor = input.file().columns(headFields, input.rows());
    tail = Vectors.of(tailFields);
    Iterator<Vector> nextOfTail = List.of(tail).iterator();
    columns =
        spec.inputs().stream()
            .map(field -> Objects.requireNonNullElseGet(inHead(field), nextOfTail::next))
            .toArray(Vector[]::new);
    outputCount = spec.output().size();
    keys = List.of(head).subList(0, rules.keyFields().size());
    sequenceFields =
        rules.sequenceFields().stream()
            .map(each -> (FlatVector) requireNonNull(inHead(each)))
            .toList();
    age = spec.ageOf(input.file().meta());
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
            size,
            keys,
            sequenceFields,
            (LongVector) inHead(SystemFields.SEQUENCE_NUMBER),
            (LongVector) inHead(SystemFields.VALUE_KIND),
            age));
  }

  int size() {
    return size;
  }

  /** The merge's input columns at every row of the chunk. */
  Vector[] readAll() {
    if (!tailRead) {
      readTail(size);
    }
    return columns;
  }

  /**
   * The output columns at the candidates among {@code rows[0..count)} of the chunk, which cannot be
   * used afterwards.
   */
  Batch readCandidates(int[] rows, int count) {
    int kept = retainCandidates(rows, count);
    if (kept > 0) {
      for (Vector column : columns) {
        if (tailRead || isInHead(column)) {
          column.retain(rows, kept);
        }
      }
      if (!tailRead && tail.length > 0) {
        chunks.retain(rows, kept);
        readTail(kept);
      }
    }
    return new Batch(List.of(columns).subList(0, outputCount), kept);
  }

  void close() {
    input.file().close();
  }

  private int retainCandidates(int[] rows, int count) {
    int[] positions = chunks.positions();
    if (count == 0
        || allAreCandidates
        || input.candidates().contains(positions[0], positions[size - 1] + 1L)) {
      return count;
    }
    // The candidates lead, since they are usually few and their iterator is the costly part.
    int last = positions[rows[count - 1]];
    candidates.advanceIfNeeded(positions[rows[0]]);
    int kept = 0;
    for (int i = 0; candidates.hasNext() && candidates.peekNext() <= last; ) {
      int candidate = candidates.next();
      while (positions[rows[i]] < candidate) {
        i++;
      }
      if (positions[rows[i]] == candidate) {
        rows[kept++] = rows[i];
      }
    }
    return kept;
  }

  private double bytesAt(int[] rows, int count) {
    boolean mayReadTail =
        tail.length > 0
            && (readsAnyRow || input.candidates().intersects(rows[0], rows[count - 1] + 1L));
    return headCursor.bytesAt(rows, count) + (mayReadTail ? tailCursor().bytesAt(rows, count) : 0);
  }

  private void readTail(int count) {
    tailCursor().read(chunks.positions(), count, tail);
    tailRead = true;
  }

  private ColumnCursor tailCursor() {
    if (tailCursor == null) {
      tailCursor = input.file().columns(tailFields, input.candidates());
    }
    return tailCursor;
  }

  private boolean isInHead(Vector column) {
    return Arrays.asList(head).contains(column);
  }

  private @Nullable Vector inHead(Field field) {
    int index = Field.indexOf(headFields, field.id());
    return index < 0 ? null : head[index];
  }
}
