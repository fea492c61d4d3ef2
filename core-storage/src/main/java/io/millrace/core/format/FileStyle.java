package io.millrace.core.format;

import io.millrace.core.format.file.DataFileWriter;
import io.millrace.core.io.Storage;
import io.millrace.core.options.ChangelogOptions;
import io.millrace.core.options.FileOptions;
import io.millrace.core.options.Option;
import io.millrace.core.options.Options;
import io.millrace.core.value.Field;
import io.millrace.core.value.Location;
import io.millrace.core.value.table.TableSchema;
import java.io.OutputStream;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.Stream;

/**
 * How the new data files at one level of a table are written.
 *
 * @param options the table's, with the level's codec as {@code file.compression}
 */
public record FileStyle(FileFormat format, Options options) {
  private static final int ANY_OTHER_LEVEL = -1;

  public static FileStyle of(TableSchema schema, int level) {
    Options options = schema.options();
    String codec =
        atLevel(schema, FileOptions.COMPRESSION_PER_LEVEL, level, FileOptions.COMPRESSION);
    String format = atLevel(schema, FileOptions.FORMAT_PER_LEVEL, level, FileOptions.FORMAT);
    return new FileStyle(
        FileFormat.named(format, "write a data file"),
        options.with(Map.of(FileOptions.COMPRESSION.key(), codec)));
  }

  /** The style of a table's changelog files. */
  public static FileStyle ofChangelog(TableSchema schema) {
    FileStyle data = of(schema, 0);
    Options options = data.options;
    return new FileStyle(
        options
            .find(ChangelogOptions.FILE_FORMAT)
            .map(name -> FileFormat.named(name, "write a changelog file"))
            .orElse(data.format),
        options
            .find(ChangelogOptions.FILE_COMPRESSION)
            .map(codec -> options.with(Map.of(FileOptions.COMPRESSION.key(), codec)))
            .orElse(options));
  }

  /** Every style that a table's options ask for. */
  public static List<FileStyle> all(TableSchema schema) {
    Set<Integer> levels = new TreeSet<>(Set.of(ANY_OTHER_LEVEL));
    levels.addAll(schema.options().get(FileOptions.FORMAT_PER_LEVEL).keySet());
    levels.addAll(schema.options().get(FileOptions.COMPRESSION_PER_LEVEL).keySet());
    return Stream.concat(
            levels.stream().map(level -> of(schema, level)), Stream.of(ofChangelog(schema)))
        .distinct()
        .toList();
  }

  /** How the files' names end, from the first dot on. */
  public String suffix() {
    return format
            .codecOption()
            .filter(option -> options.get(FileOptions.SUFFIX_INCLUDES_COMPRESSION))
            .map(option -> "." + extension(options.get(FileOptions.codecOption(options, option))))
            .orElse("")
        + "."
        + format.extension();
  }

  public DataFileWriter create(Storage storage, Location file, List<Field> columns) {
    return format.create(storage, file, columns, options);
  }

  /** Refuses the types, names, codecs and options that the format would, by beginning a file. */
  public void requireWritable(Location table, List<Field> columns) {
    format.create(OutputStream.nullOutputStream(), table, columns, options).close();
  }

  private static String atLevel(
      TableSchema schema, Option<Map<Integer, String>> perLevel, int level, Option<String> other) {
    Map<Integer, String> levels =
        schema.hasPrimaryKey() ? schema.options().get(perLevel) : Map.of();
    return levels.getOrDefault(level, schema.options().get(other));
  }

  private static String extension(String codec) {
    return switch (codec) {
      case "zstd", "zstandard" -> "zst";
      case "gzip" -> "gz";
      case "bzip2" -> "bz2";
      default -> codec;
    };
  }
}
