package io.millrace.core.format.parquet.write;

import io.millrace.core.UnsupportedFeatureException;
import io.millrace.core.io.codec.Compressor.Codec;
import io.millrace.core.options.FileOptions;
import io.millrace.core.options.Option;
import io.millrace.core.options.Options;
import io.millrace.core.options.ParquetOptions;

/** The options that shape a file, read once. */
record WriterSettings(
    Codec codec,
    int zstdLevel,
    long rowGroupBytes,
    long pageBytes,
    int pageRows,
    long dictionaryBytes,
    boolean dictionary,
    boolean delta) {
  // A page must fit an array, also after a codec has made it longer.
  private static final long MAX_PAGE_BYTES = 1L << 28;

  static WriterSettings of(Options options) {
    Option<String> codec = FileOptions.codecOption(options, ParquetOptions.COMPRESSION);
    return new WriterSettings(
        codec(options.get(codec), codec.key()),
        options.get(FileOptions.ZSTD_LEVEL),
        options
            .find(FileOptions.BLOCK_SIZE)
            .orElseGet(() -> options.get(ParquetOptions.BLOCK_SIZE)),
        Math.min(options.get(ParquetOptions.PAGE_SIZE), MAX_PAGE_BYTES),
        options.get(ParquetOptions.PAGE_ROW_LIMIT),
        Math.min(options.get(ParquetOptions.DICTIONARY_PAGE_SIZE), MAX_PAGE_BYTES),
        options.get(ParquetOptions.ENABLE_DICTIONARY),
        options.get(ParquetOptions.ENABLE_DELTA));
  }

  private static Codec codec(String name, String optionKey) {
    return switch (name) {
      case "zstd" -> Codec.ZSTD;
      case "snappy" -> Codec.SNAPPY;
      case "gzip" -> Codec.GZIP;
      case "lz4", "lz4_raw" -> Codec.LZ4_RAW;
      case "none", "uncompressed" -> Codec.UNCOMPRESSED;
      default ->
          throw new UnsupportedFeatureException(
              "write a Parquet file",
              "the codec '%s' (option '%s')".formatted(name, optionKey),
              "Use one of: zstd, snappy, gzip, lz4, none.");
    };
  }
}
