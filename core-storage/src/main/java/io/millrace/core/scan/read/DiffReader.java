package io.millrace.core.scan.read;

import io.millrace.core.scan.plan.PlannedFile;
import io.millrace.core.scan.plan.Section;
import io.millrace.core.value.Field;
import io.millrace.core.value.RowKind;
import io.millrace.core.value.Value;
import io.millrace.core.value.table.SystemFields;
import io.millrace.core.value.table.TableSchema;
import io.millrace.core.value.vector.Batch;
import io.millrace.core.value.vector.BatchReader;
import io.millrace.core.value.vector.LongVector;
import io.millrace.core.value.vector.Vector;
import io.millrace.core.value.vector.Vectors;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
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

  private final int[] valueColumns;
  private final KeyJoin.Side before;
  private final KeyJoin.Side after;
  private final KeyJoin join;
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

    valueColumns = positions(values, inputs);
    ReadSpec ofState = spec.reading(inputs, false);
    before = state(ofState, old, metrics);
    after = state(ofState, current, metrics);
    join = new KeyJoin(before, after);
    output = Vectors.of(spec.columns());
    pairedBefore = new int[spec.batchSize()];
    pairedAfter = new int[spec.batchSize()];
    changed = new int[spec.batchSize()];
    removed = new int[spec.batchSize()];
  }

  @Override
  public Optional<Batch> next() {
    while ((withRemovals || !after.isExhausted()) && join.next()) {
      sortOutKeys();
      compareValues();
      int count = changedCount + (withRemovals ? removedCount : 0);
      if (count > 0) {
        return Optional.of(gather(count));
      }
    }
    return Optional.empty();
  }

  @Override
  public void close() {
    join.close();
  }

  private void sortOutKeys() {
    pairCount = 0;
    changedCount = 0;
    removedCount = 0;
    for (int i = 0; i < join.size(); i++) {
      int old = before.rows()[i];
      int current = after.rows()[i];
      if (current == KeyJoin.ABSENT) {
        removed[removedCount++] = old;
      } else if (old == KeyJoin.ABSENT) {
        changed[changedCount++] = current;
      } else {
        pairedBefore[pairCount] = old;
        pairedAfter[pairCount++] = current;
      }
    }
  }

  private void compareValues() {
    for (int column : valueColumns) {
      Vector old = before.column(column);
      Vector current = after.column(column);
      int kept = 0;
      for (int i = 0; i < pairCount; i++) {
        if (Vectors.isSame(old, pairedBefore[i], current, pairedAfter[i])) {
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
      out.appendRows(after.column(column), changed, 0, changedCount);
      if (column == kindColumn) {
        ((LongVector) out)
            .appendRepeated(Value.ofLong(RowKind.DELETE.code()), count - changedCount);
      } else {
        out.appendRows(before.column(column), removed, 0, count - changedCount);
      }
    }
    return Batch.of(output, count);
  }

  private static int[] positions(List<Field> wanted, List<Field> all) {
    return wanted.stream().mapToInt(field -> Field.indexOf(all, field.id())).toArray();
  }

  private static KeyJoin.Side state(ReadSpec spec, Section files, ReadMetrics metrics) {
    BatchReader reader = spec.openOrdered(List.of(files), Map.of(), false, metrics);
    return new KeyJoin.Side(reader, spec.columns(), spec.schema().keyFields());
  }
}
