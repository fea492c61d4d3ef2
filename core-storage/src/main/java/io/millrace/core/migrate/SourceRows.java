package io.millrace.core.migrate;

import io.millrace.core.format.file.ColumnCursor;
import io.millrace.core.format.file.DataFileReader;
import io.millrace.core.format.file.RowChunks;
import io.millrace.core.metadata.BinaryRow;
import io.millrace.core.options.ReadOptions;
import io.millrace.core.value.Field;
import io.millrace.core.value.table.TableSchema;
import io.millrace.core.value.vector.Batch;
import io.millrace.core.value.vector.BatchReader;
import io.millrace.core.value.vector.FlatVector;
import io.millrace.core.value.vector.Vector;
import io.millrace.core.value.vector.Vectors;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import org.roaringbitmap.RoaringBitmap;

/** The rows of a source file in the table's columns, with the values of its partition. */
final class SourceRows implements BatchReader {
  private final TableSchema schema;
  private final BinaryRow partition;
  private final ValueCheck check;
  private final DataFileReader reader;
  private final List<Field> stored;
  private final Vector[] vectors;
  private final Vector[] fromFile;

  private @Nullable ColumnCursor cursor;
  private @Nullable RowChunks chunks;

  /** Takes over the reader. */
  SourceRows(TableSchema schema, BinaryRow partition, ValueCheck check, DataFileReader reader) {
    this.schema = schema;
    this.partition = partition;
    this.check = check;
    this.reader = reader;
    stored =
        schema.fields().stream()
            .filter(field -> !schema.partitionKeys().contains(field.name()))
            .toList();
    vectors = Vectors.of(schema.fields());
    fromFile = stored.stream().map(this::vectorOf).toArray(Vector[]::new);
  }

  int rowCount() {
    return reader.rowCount();
  }

  @Override
  public Optional<Batch> next() {
    if (rowCount() == 0) {
      return Optional.empty();
    } else if (cursor == null || chunks == null) {
      RoaringBitmap all = RoaringBitmap.bitmapOfRange(0, rowCount());
      cursor = reader.columns(stored, all);
      chunks = new RowChunks(all, schema.options().get(ReadOptions.BATCH_SIZE), cursor);
    }
    int count = chunks.next();
    if (count == 0) {
      return Optional.empty();
    }
    cursor.read(chunks.positions(), count, fromFile);
    stored.forEach(field -> check.check(field.name(), field.type(), vectorOf(field)));
    fillPartition(count);
    return Optional.of(Batch.of(vectors, count));
  }

  @Override
  public void close() {
    reader.close();
  }

  private void fillPartition(int count) {
    List<Field> columns = schema.partitionFields();
    for (int i = 0; i < columns.size(); i++) {
      FlatVector vector = (FlatVector) vectorOf(columns.get(i));
      vector.clear();
      vector.appendRepeated(partition.get(i, columns.get(i).atomicType()), count);
    }
  }

  private Vector vectorOf(Field field) {
    return vectors[Field.indexOf(schema.fields(), field.id())];
  }
}
