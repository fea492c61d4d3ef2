package io.millrace.core.migrate;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import io.millrace.core.MillraceException;
import io.millrace.core.format.file.ForeignColumns;
import io.millrace.core.metadata.BinaryRow;
import io.millrace.core.value.Field;
import io.millrace.core.value.Location;
import io.millrace.core.value.Value;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HexFormat;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** The partition columns and values that Hive's {@code column=value} directories stand for. */
record Partitioning(List<Field> fields, Map<List<String>, BinaryRow> byDirectories) {
  private static final String NULL = "__HIVE_DEFAULT_PARTITION__";
  private static final Pattern ESCAPES = Pattern.compile("(%\\p{XDigit}{2})+");

  /** Columns that {@code declared} lacks get the type that Spark gives them. */
  static Partitioning of(List<SourceFile> files, List<Field> declared) {
    Map<List<String>, Directory> directories = new LinkedHashMap<>();
    files.forEach(
        file -> directories.computeIfAbsent(file.directories(), path -> Directory.of(file)));
    Directory first = Directory.of(files.get(0));
    directories.values().forEach(first::requireSameColumns);

    List<Field> fields = new ArrayList<>();
    for (String name : first.names()) {
      int column = fields.size();
      List<String> texts =
          directories.values().stream()
              .flatMap(each -> each.values().get(column).stream())
              .toList();
      fields.add(
          ForeignColumns.field(
              name,
              Field.named(declared, name)
                  .map(PartitionValues::declaredType)
                  .orElseGet(() -> PartitionValues.inferredType(name, texts))));
    }
    for (Field field : declared) {
      if (Field.named(fields, field.name()).isEmpty()) {
        throw new MillraceException(
            "Cannot give a type to '%s': the partition columns of the directories are %s. Name only those."
                .formatted(field.name(), first.names()));
      }
    }
    Map<List<String>, BinaryRow> rows = new HashMap<>();
    directories.forEach((path, directory) -> rows.put(path, directory.row(fields)));
    return new Partitioning(fields, rows);
  }

  BinaryRow valuesOf(SourceFile file) {
    return requireNonNull(byDirectories.get(file.directories()));
  }

  List<String> names() {
    return fields.stream().map(Field::name).toList();
  }

  /** A directory with data files. An absent value is null. */
  private record Directory(Location location, List<String> names, List<Optional<String>> values) {
    static Directory of(SourceFile file) {
      Directory directory =
          new Directory(file.location().parent(), new ArrayList<>(), new ArrayList<>());
      for (String name : file.directories()) {
        int mark = name.indexOf('=');
        if (mark <= 0) {
          throw ForeignColumns.refusal(
              file.location(),
              "the name of its directory '%s' is not column=value".formatted(name));
        }
        String value = name.substring(mark + 1);
        directory.names.add(directory.unescape(name.substring(0, mark)));
        directory.values.add(
            value.equals(NULL) ? Optional.empty() : Optional.of(directory.unescape(value)));
      }
      return directory;
    }

    void requireSameColumns(Directory other) {
      if (other.names.size() != names.size()
          || !IntStream.range(0, names.size())
              .allMatch(i -> names.get(i).equalsIgnoreCase(other.names.get(i)))) {
        throw ForeignColumns.refusal(
            other.location,
            "its files are partitioned by %s, but those of %s by %s"
                .formatted(other.names, location, names));
      }
    }

    BinaryRow row(List<Field> fields) {
      List<@Nullable Value> row = new ArrayList<>();
      for (Field field : fields) {
        row.add(values.get(row.size()).map(text -> value(text, field)).orElse(null));
      }
      return BinaryRow.of(fields, row);
    }

    private Value value(String text, Field field) {
      return PartitionValues.parse(text, field.atomicType())
          .orElseThrow(
              () ->
                  new MillraceException(
                      "Cannot adopt %s: '%s' is no value of the type %s. Give column '%s' another type."
                          .formatted(location, text, field.type(), field.name())));
    }

    /** Hive escapes only ASCII, and Arrow also the bytes of UTF-8. A lone '%' is itself. */
    private String unescape(String text) {
      String plain =
          ESCAPES
              .matcher(text)
              .replaceAll(
                  run ->
                      Matcher.quoteReplacement(
                          new String(
                              HexFormat.of().parseHex(run.group().replace("%", "")), UTF_8)));
      if (plain.indexOf('\uFFFD') >= 0) {
        throw ForeignColumns.refusal(
            location, "its name is not UTF-8 text, or the JVM's locale is not UTF-8");
      }
      return plain;
    }
  }
}
