package io.millrace.core.format.orc;

import io.millrace.core.UnsupportedFeatureException;
import io.millrace.core.options.FileOptions;
import io.millrace.core.options.KnownOptions;
import io.millrace.core.options.Option;
import io.millrace.core.options.OptionType;
import io.millrace.core.options.Options;
import io.millrace.core.options.OrcOptions;
import java.util.Locale;
import java.util.Map;
import java.util.TreeMap;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.Path;
import org.apache.orc.CompressionKind;
import org.apache.orc.MemoryManager;
import org.apache.orc.OrcConf;
import org.apache.orc.OrcFile;

/** Turns a table's options into those of the library's writer. */
final class WriterSettings {
  private WriterSettings() {}

  static OrcFile.WriterOptions of(Options options) {
    Configuration settings = new Configuration(false);
    OrcConf.COMPRESSION_ZSTD_LEVEL.setInt(settings, options.get(FileOptions.ZSTD_LEVEL));
    OrcConf.BLOCK_PADDING.setBoolean(settings, false);
    // After each batch, since the usual 5,000 rows can be gigabytes.
    OrcConf.ROWS_BETWEEN_CHECKS.setInt(settings, 0);
    passedOn(options).forEach((key, value) -> settings.set(key, value.strip()));
    OrcConf.COMPRESS.setString(settings, codec(options).name());
    OrcFile.WriterOptions writer =
        OrcFile.writerOptions(settings)
            .memory(new OwnStripeOnly())
            // Wall clocks are handed over as if in UTC, and days and seconds are stored unchanged.
            .useUTCTimestamp(true)
            .setProlepticGregorian(false);
    options.find(FileOptions.BLOCK_SIZE).ifPresent(writer::stripeSize);
    if (writer.getVersion().getMajor() > 0
        || options.text(OrcConf.ENCRYPTION.getAttribute()).isPresent()) {
      throw new UnsupportedFeatureException(
          "write an ORC file",
          "encryption or ORC version 2",
          "Remove 'orc.encrypt' and 'orc.write.format'.");
    }
    return writer;
  }

  /** The options that the library reads for itself. */
  static Map<String, String> passedOn(Options options) {
    Map<String, String> passed = new TreeMap<>();
    options.asMap().forEach((key, value) -> passed.put(OptionType.normalize(key), value));
    passed.keySet().removeIf(key -> !key.startsWith(OrcOptions.PREFIX));
    passed.keySet().removeIf(key -> KnownOptions.find(key).isPresent());
    return passed;
  }

  private static CompressionKind codec(Options options) {
    Option<String> option = FileOptions.codecOption(options, OrcOptions.COMPRESSION);
    String name = options.get(option);
    return switch (name) {
      case "zstd", "zlib", "snappy", "lz4", "lzo" ->
          CompressionKind.valueOf(name.toUpperCase(Locale.ROOT));
      case "none", "uncompressed" -> CompressionKind.NONE;
      default ->
          throw new UnsupportedFeatureException(
              "write an ORC file",
              "the codec '%s' (option '%s')".formatted(name, option.key()),
              "Use one of: zstd, zlib, snappy, lz4, lzo, none.");
    };
  }

  /** The library's own manager is static, and would hold on to every abandoned writer. */
  private static final class OwnStripeOnly implements MemoryManager {
    @Override
    public void addWriter(Path path, long requestedAllocation, Callback callback) {}

    @Override
    public void removeWriter(Path path) {}

    @Override
    public void addedRow(int rows) {}
  }
}
