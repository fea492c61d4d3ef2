package io.millrace.core.scan.read;

import io.millrace.core.format.file.DataFileReader;
import io.millrace.core.io.StorageException;
import io.millrace.core.metadata.DataFile;
import io.millrace.core.scan.plan.PlannedFile;
import io.millrace.core.value.ArrayType;
import io.millrace.core.value.DataType;
import io.millrace.core.value.Field;
import io.millrace.core.value.MapType;
import io.millrace.core.value.RowType;
import io.millrace.core.value.table.TableSchema;
import java.util.List;
import java.util.stream.Stream;

/**
 * Holds a file to the schema that it was written with, since a reader gives nulls for a column that
 * it does not find. Only an adopted file may lack one. Nothing marks it as adopted, but it is in an
 * append table, no compaction wrote it, and its statistics count no value in that column.
 */
record RequiredColumns(PlannedFile file, TableSchema fileSchema) {
  /** Takes the columns as {@link ColumnMapping} names them. */
  void check(DataFileReader reader, List<Field> columns) {
    boolean mayBeAdopted =
        !fileSchema.hasPrimaryKey() && file.meta().source() != DataFile.Source.COMPACT;
    for (Field column : columns) {
      if (!reader.hasColumn(column.name())) {
        require(mayBeAdopted && !file.filled().contains(fileSchema, column), column);
      } else if (!mayBeAdopted) {
        members(column.type())
            .forEach(member -> require(reader.mayHaveMember(column.name(), member.name()), member));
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
