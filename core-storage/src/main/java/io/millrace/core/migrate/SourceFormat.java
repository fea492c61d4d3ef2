package io.millrace.core.migrate;

import static java.nio.charset.StandardCharsets.US_ASCII;

import io.millrace.core.format.FileFormat;
import io.millrace.core.format.file.ForeignColumns;
import io.millrace.core.format.orc.OrcColumns;
import io.millrace.core.format.parquet.ParquetColumns;
import io.millrace.core.io.InputFile;
import io.millrace.core.io.Storage;
import java.io.Serializable;

/** A file's format and columns. Hive's files have no extension, so the content decides. */
record SourceFormat(FileFormat format, ForeignColumns columns) implements Serializable {
  private static final int MAGIC_BYTES = 3;

  static SourceFormat of(Storage storage, SourceFile file) {
    try (InputFile input = storage.open(file.location(), file.length())) {
      return switch (new String(
          input.read(0, (int) Math.min(MAGIC_BYTES, file.length())), US_ASCII)) {
        case "PAR" -> new SourceFormat(FileFormat.PARQUET, ParquetColumns.of(input));
        case "ORC" -> new SourceFormat(FileFormat.ORC, OrcColumns.of(input));
        default ->
            throw ForeignColumns.refusal(
                file.location(), "it is neither a Parquet nor an ORC file");
      };
    }
  }
}
