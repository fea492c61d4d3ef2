package io.millrace.core.migrate;

import io.millrace.core.format.FileFormat;
import io.millrace.core.format.file.ForeignColumns;
import io.millrace.core.io.Storage;
import io.millrace.core.value.Field;
import io.millrace.core.value.Location;
import java.io.Serializable;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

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
    List<Sample> samples =
        jobs.run("Read the footers in " + root, files, share -> distinct(storage, share));
    SourceShape shape =
        new SourceShape(samples.get(0).found().format(), List.of(), partitionFields);
    for (Sample sample : samples) {
      shape = shape.with(sample.file(), sample.found());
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

  // Most files are alike, and the driver needs only one of a kind.
  private static List<Sample> distinct(Storage storage, List<SourceFile> files) {
    Map<SourceFormat, Sample> samples = new LinkedHashMap<>();
    for (SourceFile file : files) {
      samples.computeIfAbsent(
          SourceFormat.of(storage, file), found -> new Sample(file.location(), found));
    }
    return List.copyOf(samples.values());
  }

  private record Sample(Location file, SourceFormat found) implements Serializable {}
}
