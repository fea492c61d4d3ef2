package io.millrace.core.scan.read;

import io.millrace.core.UnsupportedFeatureException;
import io.millrace.core.format.FileFormat;
import io.millrace.core.format.file.ColumnCursor;
import io.millrace.core.format.file.DataFileReader;
import io.millrace.core.format.index.FileIndex;
import io.millrace.core.io.StorageException;
import io.millrace.core.metadata.Bucket;
import io.millrace.core.metadata.DataFile;
import io.millrace.core.options.MergeOptions;
import io.millrace.core.scan.plan.PlannedFile;
import io.millrace.core.value.ArrayType;
import io.millrace.core.value.DataType;
import io.millrace.core.value.Field;
import io.millrace.core.value.Location;
import io.millrace.core.value.MapType;
import io.millrace.core.value.RowType;
import io.millrace.core.value.Value;
import io.millrace.core.value.predicate.Predicate;
import io.millrace.core.value.table.MetadataFields;
import io.millrace.core.value.table.SystemFields;
import io.millrace.core.value.table.TableSchema;
import io.millrace.core.value.vector.FlatVector;
import io.millrace.core.value.vector.LongVector;
import io.millrace.core.value.vector.Vector;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.BooleanSupplier;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.roaringbitmap.RoaringBitmap;

/**
 * A data file as the table sees it: with today's columns, and partition values from its manifest
 * entry. It opens on first use, and again if it is used after {@link #close}.
 */
final class TableFile implements AutoCloseable {
  private final Supplier<DataFileReader> opener;
  private final Location location;
  private final DataFile meta;
  private final ColumnMapping mapping;
  // By field id; empty stands for SQL's null.
  private final Map<Integer, Optional<Value>> constants;
  private BooleanSupplier isCostly = () -> false;
  private @Nullable RequiredColumns required;
  private @Nullable FileIndex index;
  private @Nullable DataFileReader reader;

  TableFile(
      Supplier<DataFileReader> opener,
      Location location,
      DataFile meta,
      List<Field> storedColumns,
      Map<Integer, Optional<Value>> constants) {
    this.opener = opener;
    this.location = location;
    this.meta = meta;
    this.mapping = new ColumnMapping(storedColumns);
    this.constants = constants;
    if (meta.rowCount() > Integer.MAX_VALUE) {
      throw new UnsupportedFeatureException(
          "read " + location,
          "data files of more than " + Integer.MAX_VALUE + " rows",
          "Rewrite the table with a smaller 'target-file-size'.");
    }
  }

  static TableFile of(
      TableSchema schema,
      TableSchema fileSchema,
      Bucket bucket,
      PlannedFile file,
      FileOpener files) {
    DataFile meta = file.meta();

    List<Field> stored = new ArrayList<>(fileSchema.fields());
    Map<Integer, Optional<Value>> constants = new HashMap<>();
    List<Field> partitionFields =
        bucket.isStaged(schema.partitionKeys().size()) ? List.of() : schema.partitionFields();
    for (int i = 0; i < partitionFields.size(); i++) {
      Field field = partitionFields.get(i);
      constants.put(field.id(), Optional.ofNullable(bucket.partition().get(i, field.atomicType())));
    }
    constants.put(
        MetadataFields.FILE_PATH.id(), Optional.of(Value.ofString(file.location().text())));
    constants.put(MetadataFields.BUCKET.id(), Optional.of(Value.ofLong(bucket.number())));
    if (schema.hasPrimaryKey()) {
      stored.add(SystemFields.SEQUENCE_NUMBER);
      stored.add(SystemFields.VALUE_KIND);
    }
    boolean mayHaveBlankKeys =
        meta.mayHaveRetractions() && fileSchema.options().get(MergeOptions.ENGINE).folds();
    Supplier<DataFileReader> opener =
        () -> {
          DataFileReader reader =
              FileFormat.of(file.location())
                  .open(files.data(file), schema.options(), files.metrics().batches());
          return mayHaveBlankKeys ? new KeyCopyReader(reader, fileSchema.keyFields()) : reader;
        };
    TableFile opened = new TableFile(opener, file.location(), meta, stored, constants);
    opened.index =
        FileIndex.of(schema, fileSchema, meta, file.location(), files::sidecar).orElse(null);
    opened.isCostly = files::isCostly;
    opened.required = new RequiredColumns(file, fileSchema);
    return opened;
  }

  DataFile meta() {
    return meta;
  }

  /** Whether it pays to say early what will be read, by {@link #expect}. */
  boolean isCostly() {
    return isCostly.getAsBoolean();
  }

  /** Has a costly store begin to send some columns, without waiting for them. */
  void expect(List<Field> columns, RoaringBitmap rows) {
    if (isCostly() && !columns.isEmpty() && !rows.isEmpty()) {
      // A cursor announces its ranges when it is made, and a later one finds them requested.
      columns(columns, rows);
    }
  }

  RoaringBitmap allRows() {
    return RoaringBitmap.bitmapOfRange(0, meta.rowCount());
  }

  /** What is left of a filter once the columns that are constant in this file are filled in. */
  Predicate simplify(Predicate filter) {
    return filter.rewrite(
        test -> {
          if (storedAs(test.column()).isPresent()) {
            return test;
          }
          boolean matches = test.domain().contains(constant(test.column()));
          return matches ? Predicate.always() : Predicate.never();
        });
  }

  /** Those of {@code rows} that the file's statistics and indexes cannot rule out. */
  RoaringBitmap candidates(Predicate filter, RoaringBitmap rows) {
    return candidatesByFormat(
        filter, index == null ? rows : index.candidates(simplify(filter), rows));
  }

  private RoaringBitmap candidatesByFormat(Predicate filter, RoaringBitmap rows) {
    Predicate stored = simplify(filter).rewrite(mapping::inFile);
    if (stored.isNever() || rows.isEmpty()) {
      return new RoaringBitmap();
    }
    if (stored.isAlways()) {
      return rows;
    }
    requireStored(stored.columns());
    return reader().candidates(stored, rows);
  }

  /** A cursor over some of today's columns; see {@link DataFileReader#columns}. */
  ColumnCursor columns(List<Field> columns, RoaringBitmap rows) {
    List<Optional<Field>> stored = columns.stream().map(this::storedAs).toList();
    List<Field> present = stored.stream().flatMap(Optional::stream).toList();
    List<Field> wanted = columns.stream().filter(each -> storedAs(each).isPresent()).toList();
    requireStored(present);
    // Opened even for no columns, so that a count fails on a missing file as other queries do.
    ColumnCursor cursor =
        CastingCursor.over(reader().columns(present, rows), present, wanted, location);
    if (present.size() == columns.size()) {
      return cursor;
    }
    Vector[] fromFile = new Vector[present.size()];
    ColumnCursor completed =
        (positions, count, out) -> {
          for (int i = 0, next = 0; i < out.length; i++) {
            if (stored.get(i).isPresent()) {
              fromFile[next++] = out[i];
            } else if (columns.get(i).id() == MetadataFields.ROW_INDEX.id()) {
              fillPositions((LongVector) out[i], positions, count);
            } else {
              fill(out[i], constant(columns.get(i)), count);
            }
          }
          cursor.read(positions, count, fromFile);
        };
    return ColumnCursor.of(completed, cursor);
  }

  @Override
  public void close() {
    DataFileReader open = reader;
    reader = null;
    if (index != null) {
      index.close();
    }
    if (open != null) {
      open.close();
    }
  }

  private Optional<Field> storedAs(Field column) {
    return constants.containsKey(column.id()) ? Optional.empty() : mapping.inFile(column);
  }

  private @Nullable Value constant(Field column) {
    return constants.getOrDefault(column.id(), Optional.empty()).orElse(null);
  }

  private static void fillPositions(LongVector vector, int[] positions, int count) {
    vector.clear();
    vector.reserve(count);
    for (int i = 0; i < count; i++) {
      vector.append(positions[i]);
    }
  }

  private static void fill(Vector vector, @Nullable Value value, int count) {
    vector.clear();
    if (vector instanceof FlatVector flat) {
      flat.appendRepeated(value, count);
    } else {
      vector.appendNulls(count);
    }
  }

  private void requireStored(List<Field> columns) {
    if (required != null) {
      required.check(reader(), columns);
    }
  }

  private DataFileReader reader() {
    if (reader == null) {
      reader = opener.get();
    }
    if (reader.rowCount() != meta.rowCount()) {
      throw StorageException.damaged(
          location,
          "it has %d rows where the table records %d"
              .formatted(reader.rowCount(), meta.rowCount()));
    }
    return reader;
  }

  /**
   * Holds a file to the schema that it was written with, since a reader gives nulls for a column
   * that it does not find. Only an adopted file may lack one. Nothing marks it as adopted, but it
   * is in an append table, no compaction wrote it, and its statistics count no value in that
   * column.
   */
  private record RequiredColumns(PlannedFile file, TableSchema fileSchema) {
    /** Takes the columns as {@link ColumnMapping} names them. */
    void check(DataFileReader reader, List<Field> columns) {
      boolean mayBeAdopted =
          !fileSchema.hasPrimaryKey() && file.meta().source() != DataFile.Source.COMPACT;
      for (Field column : columns) {
        if (!reader.hasColumn(column.name())) {
          require(mayBeAdopted && !file.filled().contains(fileSchema, column), column);
        } else if (!mayBeAdopted) {
          members(column.type())
              .forEach(
                  member -> require(reader.mayHaveMember(column.name(), member.name()), member));
        }
      }
    }

    private static Stream<Field> members(DataType type) {
      if (type instanceof RowType row) {
        return row.fields().stream()
            .filter(ColumnMapping::isStored)
            .flatMap(member -> Stream.concat(Stream.of(member), members(member.type())));
      } else if (type instanceof MapType map) {
        return Stream.concat(members(map.key()), members(map.value()));
      }
      return type instanceof ArrayType array ? members(array.element()) : Stream.empty();
    }

    private void require(boolean isRight, Field column) {
      if (!isRight) {
        throw StorageException.damaged(
            file.location(),
            "it lacks the column '%s' of the schema that it was written with"
                .formatted(column.name()));
      }
    }
  }
}
