package io.millrace.core.format;

import io.millrace.core.UnsupportedFeatureException;
import io.millrace.core.file.DataFileReader;
import io.millrace.core.file.DataFileWriter;
import io.millrace.core.file.parquet.ParquetReader;
import io.millrace.core.file.parquet.ParquetWriter;
import io.millrace.core.fs.InputFile;
import io.millrace.core.fs.Location;
import io.millrace.core.fs.Storage;
import io.millrace.core.options.Options;
import io.millrace.core.types.Field;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.stream.Stream;

/** The formats of data files. One table may mix them, so a file's name decides how it is read. */
public enum FileFormat {
  PARQUET;

  private static final Set<String> CODEC_EXTENSIONS =
      Set.of("gz", "bz2", "deflate", "snappy", "lz4", "zst");

  /** The format that a file's name announces. */
  public static FileFormat of(Location file) {
    return named(extension(file.name()), "read " + file);
  }

  /** The format that {@code file.format} names. */
  public static FileFormat named(String name, String action) {
    return Stream.of(values())
        .filter(format -> format.extension().equalsIgnoreCase(name))
        .findFirst()
        .orElseThrow(
            () ->
                new UnsupportedFeatureException(
                    action,
                    "the file format '" + name + "'",
                    "Use 'file.format' = 'parquet', and have Paimon rewrite existing files."));
  }

  /** The part of a file's name that gives its format, supported or not. */
  public static String extension(String fileName) {
    String[] parts = fileName.split("\\.", -1);
    int last = parts.length - 1;
    return parts[last > 1 && CODEC_EXTENSIONS.contains(parts[last]) ? last - 1 : last];
  }

  public String extension() {
    return name().toLowerCase(Locale.ROOT);
  }

  /** Opens a reader, which owns the file from then on. */
  public DataFileReader open(InputFile file) {
    try {
      return ParquetReader.open(file);
    } catch (RuntimeException e) {
      file.close();
      throw e;
    }
  }

  public DataFileWriter create(
      Storage storage, Location file, List<Field> columns, Options options) {
    return ParquetWriter.create(storage.create(file), file, columns, options);
  }
}
