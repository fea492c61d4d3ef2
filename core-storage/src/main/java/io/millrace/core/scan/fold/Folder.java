package io.millrace.core.scan.fold;

import io.millrace.core.MillraceException;
import io.millrace.core.scan.merge.KeyGroups;
import io.millrace.core.value.Field;
import io.millrace.core.value.RowKind;
import io.millrace.core.value.table.SystemFields;
import io.millrace.core.value.vector.LongVector;
import io.millrace.core.value.vector.Vector;
import java.util.List;

/** Combines the records of each key into one, a column at a time. Not thread-safe. */
public final class Folder {
  private final List<Field> columns;
  private final RecordClassifier classifier;
  private final List<FoldRules.ColumnRule> rules;
  private final List<Accumulator> accumulators;
  private int[] keptKeys = new int[0];

  /**
   * Prepares to fold the first {@code outputCount} of the inputs.
   *
   * @param inputs as given by {@link FoldRules#inputsFor}
   */
  public Folder(FoldRules foldRules, List<Field> inputs, int outputCount) {
    columns = inputs.subList(0, outputCount);
    classifier = new RecordClassifier(foldRules, inputs);
    rules = columns.stream().map(foldRules::rule).toList();
    accumulators = columns.stream().map(foldRules::newAccumulator).toList();
  }

  /**
   * Appends one record for each key to the empty {@code out}, and counts them.
   *
   * @param sources by input column, then by chunk
   * @param withRetractions whether keys that end as a retraction are among them
   */
  public int fold(
      KeyGroups keys, Vector[][] sources, Kinds kinds, boolean withRetractions, Vector[] out) {
    classifier.classify(keys, sources, kinds);
    if (keptKeys.length < keys.groupCount()) {
      keptKeys = new int[2 * keys.groupCount()];
    }
    int count = 0;
    for (int key = 0; key < keys.groupCount(); key++) {
      keptKeys[count] = key;
      count += withRetractions || !RowKind.isRetraction(classifier.resultKind(key)) ? 1 : 0;
    }
    for (int column = 0; column < columns.size(); column++) {
      if (columns.get(column).id() == SystemFields.VALUE_KIND.id()) {
        for (int i = 0; i < count; i++) {
          ((LongVector) out[column]).append(classifier.resultKind(keptKeys[i]));
        }
      } else {
        accumulators.get(column).sources = sources[column];
        foldColumn(keys, count, rules.get(column), accumulators.get(column), out[column]);
        requireValues(columns.get(column), out[column]);
      }
    }
    return count;
  }

  private void foldColumn(
      KeyGroups keys, int count, FoldRules.ColumnRule rule, Accumulator accumulator, Vector out) {
    byte[] effects = classifier.effects(rule.group());
    ColumnRole.Step[] steps = rule.role().steps();
    int[] refs = keys.refs();
    for (int i = 0; i < count; i++) {
      accumulator.reset();
      for (int at = keys.start(keptKeys[i]), end = keys.end(keptKeys[i]); at < end; at++) {
        if ((effects[at] & RecordEffect.SEEDS) != 0) {
          accumulator.set(refs[at]);
        }
        switch (steps[effects[at] & ~RecordEffect.SEEDS]) {
          case SKIP -> {}
          case SET -> accumulator.set(refs[at]);
          case CLEAR -> accumulator.clear();
          case ADD -> accumulator.add(refs[at]);
          case ADD_BEFORE -> accumulator.addBefore(refs[at]);
          case RETRACT -> accumulator.retract(refs[at]);
        }
      }
      accumulator.emit(out);
    }
    accumulator.flush(out);
  }

  private static void requireValues(Field column, Vector folded) {
    if (!column.type().nullable() && folded.containsNull()) {
      throw new MillraceException(
          ("Merging gives null in the NOT NULL column '%1$s'. Allow it with ALTER TABLE ... ALTER"
                  + " COLUMN %1$s DROP NOT NULL.")
              .formatted(column.name()));
    }
  }

  /** Gives the code of a record's {@link RowKind}. */
  public interface Kinds {
    int of(int ref);
  }
}
