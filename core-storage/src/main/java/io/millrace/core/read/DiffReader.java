package io.millrace.core.read;

import io.millrace.core.metadata.SystemFields;
import io.millrace.core.metadata.TableSchema;
import io.millrace.core.plan.PlannedFile;
import io.millrace.core.plan.Section;
import io.millrace.core.plan.Split;
import io.millrace.core.predicate.Predicate;
import io.millrace.core.types.Field;
import io.millrace.core.types.RowKind;
import io.millrace.core.types.Value;
import io.millrace.core.vector.Batch;
import io.millrace.core.vector.BatchReader;
import io.millrace.core.vector.FlatVector;
import io.millrace.core.vector.ListVector;
import io.millrace.core.vector.LongVector;
import io.millrace.core.vector.StructVector;
import io.millrace.core.vector.Vector;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/**
 * Compares two states of one key range. Both are merged in key order; their keys are paired up a
 * batch at a time, and the pairs are then compared a column at a time.
 */
final class DiffReader implements BatchReader {
  private final boolean withRemovals;
  private final int outputCount;
  private final int kindColumn;
  private final int[] keyColumns;
  private final int[] valueColumns;
  private final State before;
  private final State after;
  private final Vector[] output;

  // The rows with equal keys that are not yet known to differ.
  private final int[] pairedBefore;
  private final int[] pairedAfter;
  private final int[] changed;
  private final int[] removed;
  private int pairCount;
  private int changedCount;
  private int removedCount;

  /** The spec's columns must be whole, since their values are compared. */
  DiffReader(ReadSpec spec, Section section, ReadMetrics metrics) {
    TableSchema schema = spec.schema();
    Section old = section.side(PlannedFile.Side.BEFORE);
    Section current = section.side(PlannedFile.Side.AFTER);
    List<Field> values =
        old.files().isEmpty() || current.files().isEmpty()
            ? List.of()
            : schema.fields().stream()
                .filter(field -> !schema.primaryKeys().contains(field.name()))
                .toList();
    List<Field> inputs = new ArrayList<>(spec.columns());
    Stream.concat(schema.keyFields().stream(), values.stream())
        .filter(field -> Field.indexOf(spec.columns(), field.id()) < 0)
        .forEach(inputs::add);
    withRemovals = spec.withRetractions();
    outputCount = spec.columns().size();
    kindColumn = spec.columns().indexOf(SystemFields.VALUE_KIND);
    keyColumns = positions(schema.keyFields(), inputs);
    valueColumns = positions(values, inputs);
    ReadSpec ofState = spec.reading(inputs, Predicate.always(), false);
    before = new State(ofState, old, metrics);
    after = new State(ofState, current, metrics);
    output = Vector.of(spec.columns());
    pairedBefore = new int[spec.batchSize()];
    pairedAfter = new int[spec.batchSize()];
    changed = new int[spec.batchSize()];
    removed = new int[spec.batchSize()];
  }

  @Override
  public Optional<Batch> next() {
    while (true) {
      boolean hasAfter = after.hasRows();
      boolean hasBefore = (hasAfter || withRemovals) && before.hasRows();
      if (!hasAfter && !hasBefore) {
        return Optional.empty();
      }
      pairCount = 0;
      changedCount = 0;
      removedCount = 0;
      if (hasAfter && hasBefore) {
        pairKeys();
        compareValues();
      } else if (hasAfter) {
        changedCount = after.takeRest(changed);
      } else {
        removedCount = before.takeRest(removed);
      }
      int count = changedCount + (withRemovals ? removedCount : 0);
      if (count > 0) {
        return Optional.of(gather(count));
      }
    }
  }

  @Override
  public void close() {
    try {
      before.close();
    } finally {
      after.close();
    }
  }

  /** Goes on until either state's batch is used up. */
  private void pairKeys() {
    while (before.row < before.size && after.row < after.size) {
      int order = compareKeys();
      if (order < 0) {
        removed[removedCount++] = before.row++;
      } else if (order > 0) {
        changed[changedCount++] = after.row++;
      } else {
        pairedBefore[pairCount] = before.row++;
        pairedAfter[pairCount++] = after.row++;
      }
    }
  }

  private int compareKeys() {
    for (int column : keyColumns) {
      int order =
          ((FlatVector) before.columns[column])
              .compare(before.row, (FlatVector) after.columns[column], after.row);
      if (order != 0) {
        return order;
      }
    }
    return 0;
  }

  private void compareValues() {
    for (int column : valueColumns) {
      Vector old = before.columns[column];
      Vector current = after.columns[column];
      int kept = 0;
      for (int i = 0; i < pairCount; i++) {
        if (isSame(old, pairedBefore[i], current, pairedAfter[i])) {
          pairedBefore[kept] = pairedBefore[i];
          pairedAfter[kept++] = pairedAfter[i];
        } else {
          changed[changedCount++] = pairedAfter[i];
        }
      }
      pairCount = kept;
    }
  }

  private Batch gather(int count) {
    for (int column = 0; column < outputCount; column++) {
      Vector out = output[column];
      out.clear();
      out.appendRows(after.columns[column], changed, 0, changedCount);
      if (column == kindColumn) {
        ((LongVector) out)
            .appendRepeated(Value.ofLong(RowKind.DELETE.code()), count - changedCount);
      } else {
        out.appendRows(before.columns[column], removed, 0, count - changedCount);
      }
    }
    return Batch.of(output, count);
  }

  private static boolean isSame(Vector left, int row, Vector right, int otherRow) {
    if (left.isNull(row) || right.isNull(otherRow)) {
      return left.isNull(row) == right.isNull(otherRow);
    } else if (left instanceof FlatVector flat) {
      return flat.compare(row, (FlatVector) right, otherRow) == 0;
    } else if (left instanceof StructVector struct) {
      boolean same = true;
      for (int i = 0; same && i < struct.memberCount(); i++) {
        same = isSame(struct.member(i), row, ((StructVector) right).member(i), otherRow);
      }
      return same;
    }
    ListVector list = (ListVector) left;
    ListVector other = (ListVector) right;
    int shift = other.start(otherRow) - list.start(row);
    boolean same = other.end(otherRow) - list.end(row) == shift;
    for (int i = list.start(row); same && i < list.end(row); i++) {
      same = isSame(list.elements(), i, other.elements(), i + shift);
    }
    return same;
  }

  private static int[] positions(List<Field> wanted, List<Field> all) {
    return wanted.stream().mapToInt(field -> Field.indexOf(all, field.id())).toArray();
  }

  /** A position in the rows of one state. */
  private static final class State {
    private final BatchReader reader;
    private final Vector[] columns;
    private int row;
    private int size;

    State(ReadSpec spec, Section files, ReadMetrics metrics) {
      reader =
          new SplitReader(
              new Split(files.files().isEmpty() ? List.of() : List.of(files)),
              section -> new SectionReading(spec, section, metrics).records(),
              new ReadMetrics());
      columns = Vector.of(spec.columns());
    }

    boolean hasRows() {
      if (row == size) {
        reader
            .next()
            .ifPresent(
                batch -> {
                  batch.columns().toArray(columns);
                  row = 0;
                  size = batch.rowCount();
                });
      }
      return row < size;
    }

    int takeRest(int[] rows) {
      int count = 0;
      while (row < size) {
        rows[count++] = row++;
      }
      return count;
    }

    void close() {
      reader.close();
    }
  }
}
