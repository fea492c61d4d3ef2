package io.millrace.core.migrate;

import io.millrace.core.format.FileFormat;
import io.millrace.core.format.file.ForeignColumns;
import io.millrace.core.io.Storage;
import io.millrace.core.value.Field;
import io.millrace.core.value.Location;
import java.io.Serializable;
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
}
