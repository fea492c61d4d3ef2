package io.millrace.core.scan.read;

import io.millrace.core.scan.merge.Refs;
import io.millrace.core.scan.plan.PlannedFile;
import io.millrace.core.scan.plan.Section;
import io.millrace.core.value.Field;
import io.millrace.core.value.RowKind;
import io.millrace.core.value.table.SystemFields;
import io.millrace.core.value.table.TableSchema;
import io.millrace.core.value.vector.Batch;
import io.millrace.core.value.vector.BatchReader;
import io.millrace.core.value.vector.LongVector;
import io.millrace.core.value.vector.Vector;
import io.millrace.core.value.vector.Vectors;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Iterator;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import java.util.function.IntPredicate;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Compares two states of one key range. Both are merged in key order; their keys are paired up a
 * batch at a time, and the pairs are then compared a column at a time. Columns that nobody asked
 * for are read only once a pair is the same in all others.
 */
final class DiffReader implements BatchReader {
  private final Set<RowKind> wanted;
  private final boolean pairsUpdates;
  private final int kindColumn;
  private final int[] valueColumns;
  private final KeyJoin.Side before;
  private final KeyJoin.Side after;
  private final KeyJoin join;
  private final OtherColumns othersBefore;
  private final OtherColumns othersAfter;
  private final Vector[] output;
  private final LongVector kinds = new LongVector();

  // The keys of the stretch that both states have, and whose rows are not known to differ.
  private int[] alike = new int[0];
  private int alikeCount;
  private int[] refs = new int[0];

  /** Unless the section is a commit's, a changed row is given as an insert alone. */
  static BatchReader open(
      ReadSpec spec, Section section, Set<RowKind> wanted, ReadMetrics metrics) {
    ComparedRows rows = new ComparedRows(spec, section, metrics);
    if (!rows.haveTwins()) {
      return new DiffReader(spec, section, rows, wanted);
    }
    // A key then tells no row from another, so each bucket stands alone, and all deletes come
    // first.
    List<Section> buckets =
        ComparedRows.byBucket(section.files()).stream().map(section::withFiles).toList();
    Iterator<Set<RowKind>> kinds =
        Stream.of(true, false)
            .map(
                deletes ->
                    wanted.stream()
                        .filter(kind -> (kind == RowKind.DELETE) == deletes)
                        .collect(Collectors.toSet()))
            .flatMap(some -> Collections.nCopies(buckets.size(), some).stream())
            .iterator();
    return new SplitReader(
        Stream.concat(buckets.stream(), buckets.stream()).toList(),
        bucket -> open(spec, bucket, kinds.next(), metrics),
        new ReadMetrics(),
        () -> {});
  }

  private DiffReader(ReadSpec spec, Section section, ComparedRows rows, Set<RowKind> wanted) {
    this.wanted = wanted;
    pairsUpdates = section.commit() != null;
    TableSchema schema = spec.schema();
    List<Field> inputs = new ArrayList<>(spec.columns());
    kindColumn = inputs.indexOf(SystemFields.VALUE_KIND);
    inputs.remove(SystemFields.VALUE_KIND);
    schema.keyFields().stream().filter(key -> !inputs.contains(key)).forEach(inputs::add);
    boolean compares =
        rows.haveBothStates()
            && (!pairsUpdates
                || wanted.contains(RowKind.UPDATE_BEFORE)
                || wanted.contains(RowKind.UPDATE_AFTER));
    List<Field> values =
        schema.fields().stream()
            .filter(field -> compares && !schema.primaryKeys().contains(field.name()))
            .toList();
    valueColumns =
        values.stream()
            .mapToInt(field -> Field.indexOf(inputs, field.id()))
            .filter(at -> at >= 0)
            .toArray();
    // A struct that lacks members is among these too.
    List<Field> others = values.stream().filter(field -> !inputs.contains(field)).toList();
    othersBefore = new OtherColumns(others, columns -> rows.open(PlannedFile.Side.BEFORE, columns));
    othersAfter = new OtherColumns(others, columns -> rows.open(PlannedFile.Side.AFTER, columns));
    before =
        new KeyJoin.Side(rows.open(PlannedFile.Side.BEFORE, inputs), inputs, schema.keyFields());
    after = new KeyJoin.Side(rows.open(PlannedFile.Side.AFTER, inputs), inputs, schema.keyFields());
    join = new KeyJoin(before, after);
    output = Vectors.of(spec.columns());
  }

  @Override
  public Optional<Batch> next() {
    while (join.next()
        && (!before.isExhausted() || wanted.contains(RowKind.INSERT))
        && (!after.isExhausted() || wanted.contains(RowKind.DELETE))) {
      if (alike.length < join.size()) {
        alike = new int[join.size()];
        refs = new int[2 * join.size()];
      }
      findAlike();
      listChanges();
      if (kinds.size() > 0) {
        return Optional.of(gather());
      }
    }
    return Optional.empty();
  }

  @Override
  public void close() {
    try (join;
        othersBefore;
        othersAfter) {
      kinds.clear();
    }
  }

  private void findAlike() {
    int[] old = before.rows();
    int[] current = after.rows();
    alikeCount = 0;
    for (int key = 0; key < join.size(); key++) {
      alike[alikeCount] = key;
      alikeCount += old[key] != KeyJoin.ABSENT && current[key] != KeyJoin.ABSENT ? 1 : 0;
    }
    for (int column : valueColumns) {
      Vector left = before.column(column);
      Vector right = after.column(column);
      retainAlike(key -> Vectors.isSame(left, old[key], right, current[key]));
    }
    retainAlike(
        key ->
            othersBefore.isSame(
                before.ordinal(old[key]), othersAfter, after.ordinal(current[key])));
  }

  private void retainAlike(IntPredicate isSame) {
    int kept = 0;
    for (int i = 0; i < alikeCount; i++) {
      alike[kept] = alike[i];
      kept += isSame.test(alike[i]) ? 1 : 0;
    }
    alikeCount = kept;
  }

  private void listChanges() {
    kinds.clear();
    for (int key = 0, next = 0; key < join.size(); key++) {
      int old = before.rows()[key];
      int current = after.rows()[key];
      if (next < alikeCount && alike[next] == key) {
        next++;
      } else if (current == KeyJoin.ABSENT) {
        list(RowKind.DELETE, Refs.of(0, old));
      } else if (old == KeyJoin.ABSENT || !pairsUpdates) {
        list(RowKind.INSERT, Refs.of(1, current));
      } else {
        list(RowKind.UPDATE_BEFORE, Refs.of(0, old));
        list(RowKind.UPDATE_AFTER, Refs.of(1, current));
      }
    }
  }

  private void list(RowKind kind, int ref) {
    if (wanted.contains(kind)) {
      refs[kinds.size()] = ref;
      kinds.append(kind.code());
    }
  }

  private Batch gather() {
    for (int column = 0, input = 0; column < output.length; column++) {
      if (column == kindColumn) {
        output[column] = kinds;
      } else {
        output[column].clear();
        Vector[] states = {before.column(input), after.column(input)};
        Refs.gather(states, refs, 0, kinds.size(), output[column]);
        input++;
      }
    }
    return Batch.of(output, kinds.size());
  }

  /** More columns of a state's rows, which are opened at the first use and only move forward. */
  private static final class OtherColumns implements AutoCloseable {
    private final List<Field> columns;
    private final Function<List<Field>, BatchReader> opener;
    private @Nullable BatchReader reader;
    private Batch batch = new Batch(List.of(), 0);
    private long first;

    OtherColumns(List<Field> columns, Function<List<Field>, BatchReader> opener) {
      this.columns = columns;
      this.opener = opener;
    }

    boolean isSame(long ordinal, OtherColumns other, long otherOrdinal) {
      for (int column = 0; column < columns.size(); column++) {
        int row = seek(ordinal);
        int otherRow = other.seek(otherOrdinal);
        if (!Vectors.isSame(batch.column(column), row, other.batch.column(column), otherRow)) {
          return false;
        }
      }
      return true;
    }

    @Override
    public void close() {
      if (reader != null) {
        reader.close();
      }
    }

    private int seek(long ordinal) {
      while (ordinal >= first + batch.rowCount()) {
        if (reader == null) {
          reader = opener.apply(columns);
        }
        first += batch.rowCount();
        batch = reader.next().orElseThrow();
      }
      return (int) (ordinal - first);
    }
  }
}
