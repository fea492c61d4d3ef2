package io.millrace.core.write.change;

import io.millrace.core.metadata.ManifestEntry;
import io.millrace.core.scan.merge.Chunk;
import io.millrace.core.scan.merge.MergeRules;
import io.millrace.core.store.TableStore;
import io.millrace.core.value.Field;
import io.millrace.core.value.RowKind;
import io.millrace.core.value.Value;
import io.millrace.core.value.table.TableSchema;
import io.millrace.core.value.vector.Batch;
import io.millrace.core.value.vector.FlatVector;
import io.millrace.core.value.vector.LongVector;
import io.millrace.core.value.vector.StructVector;
import io.millrace.core.value.vector.Vector;
import io.millrace.core.value.vector.Vectors;
import io.millrace.core.write.NewFiles;
import io.millrace.core.write.TaskWriter;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * Changes rows of a key table by writing records, and notes whether the merge engine would make the
 * intended rows of them. An update of the key is a delete and an insert.
 */
final class KeyChangeWriter implements RowChangeWriter {
  private final TableStore target;
  private final List<Field> fields;
  private final List<Field> idFields;
  private final List<Field> primaryKey;
  private final List<Field> retractionFields;
  private final MergeEngineTraits traits;
  private final MergeRules rules;
  private final boolean engineDeletes;
  private final boolean notesReplaced;
  private final TaskWriter deleted;
  private final TaskWriter replaced;
  private final TaskWriter added;
  private final TaskWriter moved;
  private final List<ManifestEntry> unclaimed = new ArrayList<>();
  private long movedRows;
  private boolean needsErasure;

  KeyChangeWriter(TableStore target, Supplier<TaskWriter> oldRows, Supplier<TaskWriter> newRows) {
    TableSchema schema = target.schema();
    this.target = target;
    fields = schema.fields();
    idFields = RowId.members(schema);
    primaryKey = schema.fields(schema.primaryKeys());
    traits = new MergeEngineTraits(schema);
    retractionFields = traits.retractionFields();
    rules = new MergeRules(schema);
    engineDeletes = traits.deletes();
    notesReplaced = !traits.lastRecordWins() || traits.logsInput();
    deleted = oldRows.get();
    replaced = oldRows.get();
    added = newRows.get();
    moved = newRows.get();
  }

  @Override
  public void delete(StructVector ids) {
    delete(ids, IntStream.range(0, ids.size()).toArray());
  }

  @Override
  public void update(StructVector ids, Batch rows) {
    boolean[] moves = changesOf(primaryKey, ids, rows);
    int[] staying = IntStream.range(0, moves.length).filter(row -> !moves[row]).toArray();
    int[] moving = IntStream.range(0, moves.length).filter(row -> moves[row]).toArray();
    delete(ids, moving);
    if (moving.length > 0) {
      // The new key may have a retraction stored, which must not act on the moved row.
      needsErasure |= !traits.lastRecordWins();
      movedRows += moving.length;
      moved.writeWithKinds(records(fields, field -> column(rows, field), moving, RowKind.INSERT));
    }
    if (notesReplaced && staying.length > 0) {
      needsErasure =
          needsErasure
              || !traits.overwrites()
              || lowersSequence(ids, rows, staying)
              || (traits.keepsValuesUnderNulls()
                  && (setsNull(ids, rows, staying) || changesPartition(ids, rows, staying)));
      replaced.writeWithKinds(retractions(ids, staying, RowKind.UPDATE_BEFORE));
    }
    if (moving.length > 0) {
      rows.columns().forEach(column -> column.retain(staying, staying.length));
    }
    added.writeWithKinds(labelled(rows.columns(), staying.length, RowKind.UPDATE_AFTER));
  }

  @Override
  public void insert(Batch rows) {
    added.write(rows);
  }

  @Override
  public RowDelta finish() {
    RowDelta delta =
        new RowDelta(
            finish(deleted),
            finish(replaced),
            finish(added),
            finish(moved),
            movedRows,
            Map.of(),
            needsErasure);
    unclaimed.clear();
    return delta;
  }

  @Override
  public void close() {
    try (deleted;
        replaced;
        added;
        moved) {
      target.discard(unclaimed);
    }
  }

  private NewFiles finish(TaskWriter writer) {
    NewFiles files = writer.finish();
    unclaimed.addAll(files.all());
    return files;
  }

  private void delete(StructVector ids, int[] rows) {
    if (rows.length > 0) {
      needsErasure |= !engineDeletes;
      deleted.writeWithKinds(retractions(ids, rows, RowKind.DELETE));
    }
  }

  /** A record of an engine that folds would follow its key to the old partition. */
  private boolean changesPartition(StructVector ids, Batch rows, int[] staying) {
    boolean[] changes = changesOf(target.schema().partitionFields(), ids, rows);
    return IntStream.of(staying).anyMatch(row -> changes[row]);
  }

  private boolean[] changesOf(List<Field> columns, StructVector ids, Batch rows) {
    boolean[] changes = new boolean[rows.rowCount()];
    for (Field field : columns) {
      FlatVector before = (FlatVector) old(ids, field);
      FlatVector after = (FlatVector) column(rows, field);
      for (int row = 0; row < changes.length; row++) {
        changes[row] |=
            before.isNull(row) != after.isNull(row) || before.compare(row, after, row) != 0;
      }
    }
    return changes;
  }

  private boolean lowersSequence(StructVector ids, Batch rows, int[] staying) {
    Chunk before = ordering(ids.size(), field -> old(ids, field));
    Chunk after = ordering(ids.size(), field -> column(rows, field));
    return IntStream.of(staying)
        .anyMatch(row -> rules.compareSequenceFields(after, row, before, row) < 0);
  }

  private Chunk ordering(int size, Function<Field, Vector> columns) {
    List<FlatVector> sequenceFields =
        rules.sequenceFields().stream().map(columns).map(FlatVector.class::cast).toList();
    return new Chunk(size, List.of(), sequenceFields, null, null, Chunk.FileAge.NONE);
  }

  private boolean setsNull(StructVector ids, Batch rows, int[] staying) {
    for (Field field : fields) {
      Vector before = old(ids, field);
      Vector after = column(rows, field);
      if (after.mayHaveNulls()
          && IntStream.of(staying).anyMatch(row -> after.isNull(row) && !before.isNull(row))) {
        return true;
      }
    }
    return false;
  }

  private Batch retractions(StructVector ids, int[] rows, RowKind kind) {
    return records(retractionFields, field -> old(ids, field), rows, kind);
  }

  /** The columns that are not {@code carried} are null. */
  private Batch records(
      List<Field> carried, Function<Field, Vector> source, int[] rows, RowKind kind) {
    Vector[] columns = Vectors.of(fields);
    for (int i = 0; i < columns.length; i++) {
      if (carried.contains(fields.get(i))) {
        columns[i].appendRows(source.apply(fields.get(i)), rows, 0, rows.length);
      } else {
        columns[i].appendNulls(rows.length);
      }
    }
    return labelled(List.of(columns), rows.length, kind);
  }

  private static Batch labelled(List<Vector> columns, int count, RowKind kind) {
    LongVector kinds = new LongVector();
    kinds.appendRepeated(Value.ofLong(kind.code()), count);
    return new Batch(Stream.concat(columns.stream(), Stream.of(kinds)).toList(), count);
  }

  private Vector old(StructVector ids, Field field) {
    return ids.member(Field.indexOf(idFields, field.id()));
  }

  private Vector column(Batch rows, Field field) {
    return rows.column(Field.indexOf(fields, field.id()));
  }
}
