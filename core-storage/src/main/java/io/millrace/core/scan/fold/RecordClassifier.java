package io.millrace.core.scan.fold;

import static java.util.Objects.requireNonNull;

import io.millrace.core.MillraceException;
import io.millrace.core.scan.merge.KeyGroups;
import io.millrace.core.scan.merge.Refs;
import io.millrace.core.value.Field;
import io.millrace.core.value.RowKind;
import io.millrace.core.value.vector.Vector;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/**
 * Gives each record its {@link RecordEffect}, for the ungrouped columns and for each sequence
 * group, and each key the kind of its folded row. It looks at kinds and ordering columns only.
 */
final class RecordClassifier {
  private final boolean partialUpdate;

  private final boolean hasGroups;
  private final boolean ignoresDeletes;
  private final boolean removesOnDelete;
  private final Map<Integer, Ordering> orderingsByGroup = new HashMap<>();
  private final Ordering[] orderings;
  private byte[] ungrouped = new byte[0];
  private byte[] resultKinds = new byte[0];

  RecordClassifier(FoldRules rules, List<Field> inputs) {
    partialUpdate = rules.isPartialUpdate();

    hasGroups = !rules.groups().isEmpty();
    ignoresDeletes = rules.ignoresDeletes();
    removesOnDelete = rules.removesOnDelete();
    for (int group : rules.groupsFor(inputs)) {
      orderingsByGroup.put(group, new Ordering(rules.groups().get(group), inputs));
    }
    orderings = orderingsByGroup.values().toArray(Ordering[]::new);
  }

  /**
   * Classifies all records.
   *
   * @param sources by input column, then by chunk
   */
  void classify(KeyGroups keys, Vector[][] sources, Folder.Kinds kinds) {
    if (ungrouped.length < keys.recordCount()) {
      ungrouped = new byte[2 * keys.recordCount()];
      resultKinds = new byte[ungrouped.length];
      for (Ordering ordering : orderings) {
        ordering.effects = new byte[ungrouped.length];
      }
    }
    for (int key = 0; key < keys.groupCount(); key++) {
      int start = keys.start(key);
      if (keys.end(key) - start == 1) {
        // A lone record does not pass through the engine, and so keeps its kind.
        decideAll(start, keys.refs()[start], RecordEffect.REPLACES);
        resultKinds[key] = (byte) kinds.of(keys.refs()[start]);
      } else {
        resultKinds[key] =
            (byte) classifyKey(keys.refs(), start, keys.end(key), sources, kinds).code();
      }
    }
  }

  /** By record, in the order of {@link KeyGroups#refs}. */
  byte[] effects(int group) {
    return group == FoldRules.NO_GROUP
        ? ungrouped
        : requireNonNull(orderingsByGroup.get(group)).effects;
  }

  int resultKind(int key) {
    return resultKinds[key];
  }

  /** Returns the kind of the folded record. */
  private RowKind classifyKey(
      int[] refs, int start, int end, Vector[][] sources, Folder.Kinds kinds) {
    boolean sawAddition = !partialUpdate;
    boolean removed = false;
    for (Ordering ordering : orderings) {
      ordering.current = Refs.NULL;
    }
    for (int i = start; i < end; i++) {
      int kind = kinds.of(refs[i]);
      // Under partial-update, only an addition brings a removed row back.
      removed &= partialUpdate;
      if (!RowKind.isRetraction(kind)) {
        sawAddition = true;
        // If a sequence group removed the row, the addition must be current in such a group.
        removed &= hasGroups;
        ungrouped[i] = RecordEffect.ADDS;
        for (Ordering ordering : orderings) {
          ordering.effects[i] =
              ordering.classify(refs[i], sources, RecordEffect.ADDS, RecordEffect.ADDS_STALE);
          removed &= !(ordering.removesRow && ordering.effects[i] == RecordEffect.ADDS);
        }
        continue;
      }
      boolean seeds = partialUpdate && i == start;
      if (seeds) {
        decideAll(i, refs[i], RecordEffect.REPLACES);
      }
      if (classifyRetraction(i, refs[i], kind == RowKind.DELETE.code(), sources)) {
        removed = true;
        decideAll(i, refs[i], RecordEffect.REPLACES);
      } else if (seeds) {
        ungrouped[i] |= RecordEffect.SEEDS;
        for (Ordering ordering : orderings) {
          ordering.effects[i] |= RecordEffect.SEEDS;
        }
      }
    }
    // Retractions that removed no row must not do so when their result is merged again.
    return removed ? RowKind.DELETE : sawAddition ? RowKind.INSERT : RowKind.UPDATE_BEFORE;
  }

  /** Returns whether the record removes the row. */
  private boolean classifyRetraction(int i, int ref, boolean isDelete, Vector[][] sources) {
    if (ignoresDeletes) {
      decideAll(i, ref, RecordEffect.IGNORED);
      return false;
    }
    if (partialUpdate && !hasGroups && !removesOnDelete) {
      throw new MillraceException(
          "Cannot merge a retraction into a partial-update table that has no rule for one. Set"
              + " 'ignore-delete' or 'partial-update.remove-record-on-delete', or use sequence groups.");
    }
    ungrouped[i] = RecordEffect.RETRACTS;
    boolean removes = removesOnDelete;
    for (Ordering ordering : orderings) {
      ordering.effects[i] =
          ordering.classify(ref, sources, RecordEffect.RETRACTS, RecordEffect.RETRACTS_STALE);
      removes |= ordering.removesRow && ordering.effects[i] == RecordEffect.RETRACTS;
    }
    return isDelete && removes;
  }

  private void decideAll(int i, int ref, byte effect) {
    ungrouped[i] = effect;
    for (Ordering ordering : orderings) {
      ordering.effects[i] = effect;
      ordering.current = effect == RecordEffect.REPLACES ? ref : ordering.current;
    }
  }

  /** The ordering columns of one sequence group. */
  private static final class Ordering {
    final int[] columns;
    final boolean removesRow;
    byte[] effects = new byte[0];
    // The record whose ordering values the row has.
    int current = Refs.NULL;

    Ordering(FoldRules.SequenceGroup group, List<Field> inputs) {
      columns =
          group.ordering().stream().mapToInt(each -> Field.indexOf(inputs, each.id())).toArray();
      removesRow = group.removesRow();
    }

    byte classify(int ref, Vector[][] sources, byte ifCurrent, byte ifStale) {
      boolean allNull = true;
      int order = 0;
      for (int column : columns) {
        allNull &= sources[column][Refs.chunk(ref)].isNull(Refs.row(ref));
        if (order == 0 && current != Refs.NULL) {
          order = Refs.compare(sources[column], ref, current);
        }
      }
      if (allNull) {
        return RecordEffect.IGNORED;
      }
      current = order >= 0 ? ref : current;
      return order >= 0 ? ifCurrent : ifStale;
    }
  }
}
