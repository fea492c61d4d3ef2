package io.millrace.core.write.change;

import io.millrace.core.MillraceException;
import io.millrace.core.options.MergeOptions;
import io.millrace.core.options.Options;
import io.millrace.core.scan.fold.FoldRules;
import io.millrace.core.scan.merge.Chunk;
import io.millrace.core.scan.merge.MergeRules;
import io.millrace.core.scan.merge.Refs;
import io.millrace.core.store.TableStore;
import io.millrace.core.value.Field;
import io.millrace.core.value.RowKind;
import io.millrace.core.value.table.TableSchema;
import io.millrace.core.value.vector.Batch;
import io.millrace.core.value.vector.BytesVector;
import io.millrace.core.value.vector.FlatVector;
import io.millrace.core.value.vector.LongVector;
import io.millrace.core.value.vector.Vector;
import io.millrace.core.value.vector.Vectors;
import io.millrace.core.write.KindNames;
import io.millrace.core.write.TaskWriter;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;

/**
 * Makes records of a table's changes, for a copy that merges as the table does. The changes are
 * whole rows that have been merged once, and the engine must not alter them a second time. A change
 * for which the engine has no such records is refused.
 */
public final class CopiedChanges {
  private static final int NONE = -1;
  private static final Set<String> NEWEST_VALUES = Set.of("last_value", "last_non_null_value");

  private final String tableName;
  private final TableSchema schema;
  private final MergeRules rules;
  private final boolean deletes;
  private final boolean replaces;
  private final boolean replacesAllButNulls;
  private final boolean subtracts;
  private final int[] keyColumns;
  private final int[] partitionColumns;
  private final TaskWriter out;

  // For each column, the old row with which the last batch ended, and the present batch.
  private final Vector[][] sources;
  private final Chunk[] orderings = new Chunk[2];
  private int before = NONE;
  private int[] refs = new int[0];
  private LongVector kinds = new LongVector();

  public CopiedChanges(TableStore target, TaskWriter out) {
    this.out = out;
    tableName = target.name();
    schema = target.schema();
    rules = new MergeRules(schema);
    MergeEngineTraits traits = new MergeEngineTraits(schema);
    deletes = traits.deletes();
    replacesAllButNulls = traits.keepsValuesUnderNulls();
    replaces = traits.overwrites() && !replacesAllButNulls;
    subtracts = subtractsExactly(schema);
    keyColumns =
        schema.fields(schema.primaryKeys()).stream().mapToInt(schema.fields()::indexOf).toArray();
    partitionColumns =
        schema.partitionFields().stream().mapToInt(schema.fields()::indexOf).toArray();
    sources = new Vector[schema.fields().size()][2];
    show(0, Vectors.of(schema.fields()), 0);
  }

  /** Takes the next changes, with each row's kind spelled in a column of that name. */
  public void write(Batch rows, BytesVector names, String column) {
    begin(rows);
    for (int row = 0; row < rows.rowCount(); row++) {
      RowKind kind = KindNames.parse(names, row, column);
      int ref = Refs.of(1, row);
      if (before != NONE && (kind != RowKind.UPDATE_AFTER || !agreeIn(keyColumns, before, ref))) {
        // A filter has let only the old row through.
        delete(before);
      }
      switch (kind) {
        case INSERT -> add(ref, kind);
        case UPDATE_BEFORE -> before = ref;
        case UPDATE_AFTER -> update(ref);
        case DELETE -> delete(ref);
      }
    }
    flush();
    if (before != NONE) {
      show(0, gather(new int[] {before}, 1), 1);
      before = Refs.of(0, 0);
    }
  }

  public void finish() {
    if (before != NONE) {
      begin(new Batch(List.of(Vectors.of(schema.fields())), 0));
      delete(before);
      flush();
    }
  }

  private void update(int after) {
    if (before != NONE && isOlder(after, before)) {
      throw refused("an update that lowers the 'sequence.field'");
    }
    // An engine that folds would keep the row in its old partition.
    boolean moves = before != NONE && !agreeIn(partitionColumns, before, after);
    boolean keepsValues = before != NONE && !moves && !setsNull(before, after);
    if (replaces || (keepsValues && subtracts)) {
      if (before != NONE && (deletes || !replaces)) {
        add(before, RowKind.UPDATE_BEFORE);
      }
    } else if (!keepsValues || !replacesAllButNulls) {
      if (!deletes) {
        throw refused(
            moves
                ? "an update that moves a row to another partition"
                : before != NONE && !keepsValues
                    ? "an update that sets a value to null"
                    : "an update");
      }
      add(before == NONE ? after : before, RowKind.DELETE);
    }
    add(after, RowKind.UPDATE_AFTER);
    before = NONE;
  }

  private void delete(int row) {
    if (!deletes) {
      throw refused("a delete");
    }
    add(row, RowKind.DELETE);
    before = NONE;
  }

  private void add(int row, RowKind kind) {
    refs[kinds.size()] = row;
    kinds.append(kind.code());
  }

  private void begin(Batch rows) {
    show(1, rows.columns().toArray(Vector[]::new), rows.rowCount());
    refs = new int[2 * rows.rowCount() + 1];
    kinds = new LongVector();
  }

  private void flush() {
    List<Vector> columns = new ArrayList<>(List.of(gather(refs, kinds.size())));
    columns.add(kinds);
    out.writeWithKinds(new Batch(columns, kinds.size()));
  }

  private void show(int chunk, Vector[] columns, int rowCount) {
    for (int i = 0; i < columns.length; i++) {
      sources[i][chunk] = columns[i];
    }
    List<FlatVector> sequence =
        rules.sequenceFields().stream()
            .map(field -> (FlatVector) columns[schema.fields().indexOf(field)])
            .toList();
    orderings[chunk] = new Chunk(rowCount, List.of(), sequence, null, null, Chunk.FileAge.NONE);
  }

  private Vector[] gather(int[] rows, int count) {
    Vector[] columns = Vectors.of(schema.fields());
    for (int i = 0; i < columns.length; i++) {
      Refs.gather(sources[i], rows, 0, count, columns[i]);
    }
    return columns;
  }

  private boolean agreeIn(int[] columns, int left, int right) {
    for (int column : columns) {
      if (Refs.compare(sources[column], left, right) != 0) {
        return false;
      }
    }
    return true;
  }

  private boolean isOlder(int left, int right) {
    return rules.compareSequenceFields(
            orderings[Refs.chunk(left)],
            Refs.row(left),
            orderings[Refs.chunk(right)],
            Refs.row(right))
        < 0;
  }

  private boolean setsNull(int old, int next) {
    for (Vector[] column : sources) {
      if (column[Refs.chunk(next)].isNull(Refs.row(next))
          && !column[Refs.chunk(old)].isNull(Refs.row(old))) {
        return true;
      }
    }
    return false;
  }

  /** Whether a retraction of the old row and an addition of the new leave just the new. */
  private static boolean subtractsExactly(TableSchema schema) {
    Options options = schema.options();
    return options.get(MergeOptions.ENGINE) == MergeOptions.Engine.AGGREGATION
        && !options.get(MergeOptions.IGNORE_DELETE)
        && new FoldRules(schema).accepts(RowKind.UPDATE_BEFORE)
        && schema.fields().stream()
            .filter(field -> !schema.primaryKeys().contains(field.name()))
            .allMatch(field -> subtractsExactly(field, options));
  }

  private static boolean subtractsExactly(Field field, Options options) {
    return options
        .find(MergeOptions.FUNCTION.forColumn(field.name()))
        .or(() -> options.find(MergeOptions.DEFAULT_FUNCTION))
        .map(
            function ->
                NEWEST_VALUES.contains(function)
                    || (function.equals("sum")
                        && !field.type().kind().isFloatingPoint()
                        && !options.get(MergeOptions.IGNORE_RETRACT.forColumn(field.name()))))
        .orElse(true);
  }

  private MillraceException refused(String change) {
    return new MillraceException(
        ("Cannot copy %s to table %s: it merges rows as its source does, and would not end up with the source's row."
                + " The changes are merged already, so copy them to a table that has the key but no 'merge-engine', 'sequence.field' or 'ignore-delete'.")
            .formatted(change, tableName));
  }
}
