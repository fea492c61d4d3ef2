package io.millrace.core.api;

import io.millrace.core.format.FileFormat;
import io.millrace.core.metadata.BinaryRow;
import io.millrace.core.metadata.Bucket;
import io.millrace.core.metadata.DataFile;
import io.millrace.core.metadata.FileStats;
import io.millrace.core.metadata.TablePaths;
import io.millrace.core.value.ColumnStats;
import io.millrace.core.value.Field;
import io.millrace.core.value.Location;
import io.millrace.core.value.Value;
import io.millrace.core.value.table.TableSchema;
import io.millrace.core.version.TableVersion;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** {@code $files}: the data files of one snapshot. */
final class FilesListing {
  static final Listing<Item> INSTANCE =
      Listing.of(FilesListing::items)
          .column("partition STRING", Item::partition)
          .column("bucket INT NOT NULL", f -> f.bucket().number())
          .column("file_path STRING NOT NULL", f -> f.location().text())
          .column("file_format STRING NOT NULL", Item::format)
          .column("schema_id BIGINT NOT NULL", f -> f.file().schemaId())
          .column("level INT NOT NULL", f -> f.file().level())
          .column("record_count BIGINT NOT NULL", f -> f.file().rowCount())
          .column("file_size_in_bytes BIGINT NOT NULL", f -> f.file().length())
          .column("min_key STRING", f -> f.key(f.file().keys().min()))
          .column("max_key STRING", f -> f.key(f.file().keys().max()))
          .column("null_value_counts STRING NOT NULL", f -> f.stats((s, field) -> s.nullCount()))
          .column("min_value_stats STRING NOT NULL", f -> f.stats((s, c) -> text(s.min(), c)))
          .column("max_value_stats STRING NOT NULL", f -> f.stats((s, c) -> text(s.max(), c)))
          .column("min_sequence_number BIGINT", f -> f.file().keys().minSequence())
          .column("max_sequence_number BIGINT", f -> f.file().keys().maxSequence())
          .column("creation_time TIMESTAMP_NTZ", f -> Listing.wallClock(f.file().wallClockTime()))
          .column("deleteRowCount BIGINT", f -> f.file().retractionCount())
          .column("file_source STRING", f -> Objects.toString(f.file().source(), null))
          .column("first_row_id BIGINT", f -> f.file().rare().firstRowId())
          .column("write_cols ARRAY<STRING>", f -> f.file().rare().writeColumns());

  private FilesListing() {}

  private static List<Item> items(Listing.Source source) {
    TableVersion version = source.state();
    TablePaths paths = version.paths();
    Map<Long, TableSchema> schemas = new HashMap<>();
    return version.files().stream()
        .map(
            entry ->
                new Item(
                    entry.bucket(),
                    entry.file(),
                    paths.dataFile(entry.bucket(), entry.file()),
                    schemas.computeIfAbsent(
                        entry.file().schemaId(), source.table().schemas()::read)))
        .toList();
  }

  private static @Nullable String text(@Nullable Value value, Field column) {
    return value == null ? null : value.toText(column.atomicType());
  }

  /** One figure of a column's statistics. */
  private interface Figure {
    @Nullable Object of(ColumnStats stats, Field column);
  }

  /** A file, with the schema that it was written under. */
  record Item(Bucket bucket, DataFile file, Location location, TableSchema schema) {
    private String partition() {
      return bucket.partition().toText(schema.partitionFields());
    }

    private String format() {
      return FileFormat.extension(file.name());
    }

    private @Nullable String key(BinaryRow key) {
      if (key.fieldCount() == 0) {
        return null;
      }
      String braced = key.toText(schema.keyFields());
      return "[" + braced.substring(1, braced.length() - 1) + "]";
    }

    private String stats(Figure figure) {
      return schema.fields().stream()
          .sorted(Comparator.comparing(Field::name))
          .map(c -> c.name() + "=" + figure.of(FileStats.column(file, schema, c.id()), c))
          .collect(Collectors.joining(", ", "{", "}"));
    }
  }
}
