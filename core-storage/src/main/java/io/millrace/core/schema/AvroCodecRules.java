package io.millrace.core.schema;

import io.millrace.core.format.FileFormat;
import io.millrace.core.format.FileStyle;
import io.millrace.core.options.AvroOptions;
import io.millrace.core.options.ChangelogOptions;
import io.millrace.core.options.FileOptions;
import io.millrace.core.options.Options;
import io.millrace.core.value.table.TableSchema;
import java.util.Map;

/**
 * Paimon hands a table's codec to each format's library as it is stored. For no compression, Avro's
 * knows only the word "null", and the others only "none".
 */
final class AvroCodecRules {
  private static final String NONE = "none";

  private AvroCodecRules() {}

  /** Spells {@code file.compression} for the format that the options now have. */
  static void settle(Map<String, String> options) {
    Options given = new Options(options);
    if (given.get(FileOptions.COMPRESSION).equals(NONE)) {
      options.put(FileOptions.COMPRESSION.key(), isAllAvro(given) ? "null" : NONE);
    }
  }

  /** Refuses the tables for which no one spelling will do. */
  static void check(TableSchema schema, SchemaRules rules) {
    Options options = schema.options();
    boolean isSpelled =
        isAllAvro(options)
            && !options.get(FileOptions.COMPRESSION_PER_LEVEL).containsValue(NONE)
            && options.find(ChangelogOptions.FILE_COMPRESSION).filter(NONE::equals).isEmpty();
    rules.require(
        isSpelled
            || options.find(AvroOptions.COMPRESSION).isPresent()
            || FileStyle.all(schema).stream().noneMatch(AvroCodecRules::isUncompressedAvro),
        "Paimon could not write its Avro files with the codec 'none'. Set 'avro.codec' = 'none' too");
  }

  private static boolean isUncompressedAvro(FileStyle style) {
    return style.format() == FileFormat.AVRO
        && style.options().get(FileOptions.COMPRESSION).equals(NONE);
  }

  private static boolean isAllAvro(Options options) {
    String avro = FileFormat.AVRO.extension();
    return options.get(FileOptions.FORMAT).equals(avro)
        && options.get(FileOptions.FORMAT_PER_LEVEL).values().stream().allMatch(avro::equals)
        && options.find(ChangelogOptions.FILE_FORMAT).orElse(avro).equals(avro);
  }
}
