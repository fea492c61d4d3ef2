package io.millrace.core.tier;

import io.millrace.core.format.FileFormat;
import io.millrace.core.format.file.ColumnCursor;
import io.millrace.core.format.file.DataFileReader;
import io.millrace.core.format.file.DataFileWriter;
import io.millrace.core.format.file.RowChunks;
import io.millrace.core.io.Storage;
import io.millrace.core.io.StorageException;
import io.millrace.core.options.Options;
import io.millrace.core.store.SchemaStore;
import io.millrace.core.value.Field;
import io.millrace.core.value.Location;
import io.millrace.core.value.Value;
import io.millrace.core.value.predicate.Domain;
import io.millrace.core.value.predicate.Predicate;
import io.millrace.core.value.table.TableSchema;
import io.millrace.core.value.vector.Batch;
import io.millrace.core.value.vector.FlatVector;
import io.millrace.core.value.vector.Vector;
import io.millrace.core.value.vector.Vectors;
import java.io.OutputStream;
import java.util.ArrayList;
import java.util.List;
import java.util.zip.CRC32C;
import java.util.zip.CheckedOutputStream;
import org.roaringbitmap.RoaringBitmap;

/**
 * Decodes all rows of a data file, and tries filters on it so that its statistics and page indexes
 * are read too.
 *
 * @param branchRoot where the schema that it was written with is
 */
record DataFileCheck(Location branchRoot, long schemaId, long rowCount) implements FileCheck {
  private static final int BATCH_ROWS = 1024;
  private static final int BATCHES_BETWEEN_FILTERS = 32;

  @Override
  public Object read(Storage storage, Location file) {
    TableSchema schema = new SchemaStore(storage, branchRoot).read(schemaId);
    try (DataFileReader reader = FileFormat.of(file).open(storage.open(file), schema.options())) {
      if (reader.rowCount() != rowCount) {
        throw StorageException.damaged(
            file, "it does not have the %d rows that the table records".formatted(rowCount));
      }
      List<Field> columns =
          schema.fileFields().stream().filter(each -> reader.hasColumn(each.name())).toList();
      return List.of(columns, answers(reader, file, columns));
    }
  }

  /** What the filters let through, and a digest of the rows. */
  private static List<Object> answers(DataFileReader reader, Location file, List<Field> columns) {
    List<Object> answers = new ArrayList<>();
    CRC32C digest = new CRC32C();
    OutputStream digested = new CheckedOutputStream(OutputStream.nullOutputStream(), digest);
    int total = reader.rowCount();
    try (DataFileWriter rows = FileFormat.INDEXED.create(digested, file, columns, Options.EMPTY)) {
      RoaringBitmap all = RoaringBitmap.bitmapOfRange(0, total);
      ColumnCursor cursor = reader.columns(columns, all);
      Vector[] vectors = Vectors.of(columns);
      RowChunks chunks = new RowChunks(all, BATCH_ROWS, cursor);
      for (int done = 0, batch = 0; done < total; batch++) {
        int first = done;
        int count = chunks.next();
        cursor.read(chunks.positions(), count, vectors);
        rows.write(Batch.of(vectors, count));
        done += count;
        if (batch % BATCHES_BETWEEN_FILTERS == 0 || done == total) {
          for (Predicate filter : filtersFor(columns, vectors)) {
            answers.add(reader.candidates(filter, RoaringBitmap.bitmapOfRange(first, done)));
          }
        }
      }
      rows.finish();
    }
    answers.add(digest.getValue());
    return answers;
  }

  /** For each flat column, one that the batch's first row meets. */
  private static List<Predicate> filtersFor(List<Field> columns, Vector[] vectors) {
    List<Predicate> filters = new ArrayList<>();
    for (int i = 0; i < vectors.length; i++) {
      if (vectors[i] instanceof FlatVector flat) {
        Field column = columns.get(i);
        Value value = flat.valueAt(0);
        filters.add(
            Predicate.test(
                column, value == null ? Domain.NULL : Domain.equalTo(column.atomicType(), value)));
      }
    }
    return filters;
  }
}
