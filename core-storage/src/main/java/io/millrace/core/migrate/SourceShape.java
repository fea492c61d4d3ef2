package io.millrace.core.migrate;

import io.millrace.core.format.FileFormat;
import io.millrace.core.format.file.ForeignColumns;
import io.millrace.core.io.Storage;
import io.millrace.core.value.ArrayType;
import io.millrace.core.value.DataType;
import io.millrace.core.value.Field;
import io.millrace.core.value.Location;
import io.millrace.core.value.MapType;
import io.millrace.core.value.RowType;
import java.io.Serializable;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;

/** The one format of a source's files, and all the columns that they and their directories have. */
record SourceShape(FileFormat format, List<Field> fields, List<Field> partitionFields)
    implements Serializable {
  /** Reads every footer. */
  static SourceShape of(
      Storage storage,
      Location root,
      List<SourceFile> files,
      List<Field> partitionFields,
      Jobs jobs) {
    // Most files are alike, and a task's result holds each kind only once.
    Map<SourceFormat, SourceFormat> kinds = new ConcurrentHashMap<>();
    List<SourceFormat> found =
        jobs.map(
            "Read the footers in " + root,
            files,
            file -> kinds.computeIfAbsent(SourceFormat.of(storage, file), kind -> kind));
    SourceShape shape = new SourceShape(found.get(0).format(), List.of(), partitionFields);
    Set<SourceFormat> seen = new HashSet<>();
    for (int i = 0; i < files.size(); i++) {
      shape = seen.add(found.get(i)) ? shape.with(files.get(i).location(), found.get(i)) : shape;
    }
    return new SourceShape(
        shape.format,
        new ColumnUnion(root).of(shape.fields, partitionFields, partitionFields),
        partitionFields);
  }

  /** With room for the columns of one more file. */
  SourceShape with(Location file, SourceFormat found) {
    if (found.format() != format) {
      throw ForeignColumns.refusal(
          file,
          "its format is %s, but that of other files is %s"
              .formatted(found.format().extension(), format.extension()));
    }
    return new SourceShape(
        format,
        new ColumnUnion(file).of(fields, found.columns().fields(), partitionFields),
        partitionFields);
  }

  /**
   * Whether Paimon reads a file rightly as part of the table. It must have each column just as the
   * table has: after one file that lacks a column, old releases read nulls for it from all others.
   */
  boolean suits(SourceFormat file) {
    return file.columns().isPortable()
        && fields.stream()
            .allMatch(
                field ->
                    partitionFields.contains(field) || file.columns().fields().contains(field));
  }

  /** Joins the columns of one more file to those of others, by name in any letter case. */
  private record ColumnUnion(Location file) {
    /**
     * A partition column takes its values from the directory, whatever a file holds under its name.
     */
    List<Field> of(List<Field> known, List<Field> ofFile, List<Field> partitionFields) {
      return members(
          known,
          ofFile.stream()
              .map(field -> Field.named(partitionFields, field.name()).orElse(field))
              .toList(),
          "");
    }

    private List<Field> members(List<Field> known, List<Field> ofFile, String prefix) {
      List<Field> union = new ArrayList<>(known);
      List<Field> seen = new ArrayList<>();
      for (Field field : ofFile) {
        String path = prefix + field.name();
        if (Field.named(seen, field.name()).isPresent()) {
          throw ForeignColumns.refusal(
              file, "it has two columns named '%s', but for letter case".formatted(path));
        }
        seen.add(field);
        Field old = Field.named(union, field.name()).orElse(null);
        if (old == null) {
          union.add(field.withType(type(field.type(), field.type(), path)));
        } else {
          union.set(union.indexOf(old), old.withType(type(old.type(), field.type(), path)));
        }
      }
      return union;
    }

    private DataType type(DataType known, DataType ofFile, String path) {
      if (known instanceof RowType row && ofFile instanceof RowType other) {
        return new RowType(members(row.fields(), other.fields(), path + "."), row.nullable());
      } else if (known instanceof ArrayType array && ofFile instanceof ArrayType other) {
        return new ArrayType(
            type(array.element(), other.element(), path + ".element"), array.nullable());
      } else if (known instanceof MapType map
          && ofFile instanceof MapType other
          && map.key().equals(other.key())) {
        return MapType.of(map.key(), type(map.value(), other.value(), path + ".value"))
            .withNullable(map.nullable());
      } else if (!known.equals(ofFile)) {
        throw ForeignColumns.refusal(
            file, "column '%s' is %s there, but %s in other files".formatted(path, ofFile, known));
      }
      return known;
    }
  }
}
