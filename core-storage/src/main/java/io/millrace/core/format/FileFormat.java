package io.millrace.core.format;

import io.millrace.core.UnsupportedFeatureException;
import io.millrace.core.format.arrow.ArrowEncoder;
import io.millrace.core.format.arrow.ArrowReader;
import io.millrace.core.format.avro.AvroEncoder;
import io.millrace.core.format.avro.AvroReader;
import io.millrace.core.format.file.BatchCounts;
import io.millrace.core.format.file.DataFileReader;
import io.millrace.core.format.file.DataFileWriter;
import io.millrace.core.format.file.FormatReader;
import io.millrace.core.format.indexed.IndexedEncoder;
import io.millrace.core.format.indexed.IndexedReader;
import io.millrace.core.format.orc.OrcEncoder;
import io.millrace.core.format.orc.OrcReader;
import io.millrace.core.format.parquet.ParquetReader;
import io.millrace.core.format.parquet.write.ParquetEncoder;
import io.millrace.core.io.InputFile;
import io.millrace.core.io.Storage;
import io.millrace.core.io.fetch.Prefetcher;
import io.millrace.core.metadata.JoinedChangelog;
import io.millrace.core.options.AvroOptions;
import io.millrace.core.options.Option;
import io.millrace.core.options.Options;
import io.millrace.core.options.OrcOptions;
import io.millrace.core.options.ParquetOptions;
import io.millrace.core.value.Field;
import io.millrace.core.value.Location;
import java.io.OutputStream;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;

/** The formats of data files. One table may mix them, so a file's name decides how it is read. */
public enum FileFormat {
  PARQUET,
  ORC,
  AVRO,
  ARROW,
  INDEXED;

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
                    "Use parquet, orc or avro as 'file.format', and have Paimon rewrite existing files."));
  }

  /** The part of a file's name that gives its format, supported or not. */
  public static String extension(String fileName) {
    String[] parts = fileName.split("\\.", -1);
    int last = parts.length - 1;
    String format = parts[last > 1 && CODEC_EXTENSIONS.contains(parts[last]) ? last - 1 : last];
    return format.startsWith(JoinedChangelog.FORMAT_PREFIX)
        ? format.substring(JoinedChangelog.FORMAT_PREFIX.length())
        : format;
  }

  public String extension() {
    return name().toLowerCase(Locale.ROOT);
  }

  /** Opens a reader under the table's options. It owns the file from then on. */
  public DataFileReader open(InputFile file, Options options) {
    return open(file, options, new BatchCounts());
  }

  /** Likewise, and has the reader of a log file count what it fetches and skips. */
  public DataFileReader open(InputFile stored, Options options, BatchCounts counts) {
    InputFile file = Prefetcher.alone(stored);
    return FormatReader.open(
        file,
        () ->
            switch (this) {
              case PARQUET -> new ParquetReader(file);
              case ORC -> new OrcReader(file, options);
              case AVRO -> new AvroReader(file);
              case ARROW -> new ArrowReader(file, counts);
              case INDEXED -> new IndexedReader(file, counts);
            });
  }

  public DataFileWriter create(
      Storage storage, Location file, List<Field> columns, Options options) {
    return create(storage.create(file), file, columns, options);
  }

  /** Takes over the stream, and closes it also if the columns or options are refused. */
  public DataFileWriter create(
      OutputStream out, Location file, List<Field> columns, Options options) {
    return DataFileWriter.create(
        out,
        file,
        stream ->
            switch (this) {
              case PARQUET -> new ParquetEncoder(stream, columns, options);
              case ORC -> new OrcEncoder(stream, columns, options);
              case AVRO -> new AvroEncoder(stream, columns, options);
              case ARROW -> new ArrowEncoder(stream, columns, options);
              case INDEXED -> new IndexedEncoder(stream, columns);
            });
  }

  /**
   * The option that takes the place of {@code file.compression} in this format, if that applies.
   */
  Optional<Option<String>> codecOption() {
    return switch (this) {
      case PARQUET -> Optional.of(ParquetOptions.COMPRESSION);
      case ORC -> Optional.of(OrcOptions.COMPRESSION);
      case AVRO -> Optional.of(AvroOptions.COMPRESSION);
      case ARROW, INDEXED -> Optional.empty();
    };
  }
}
