package io.millrace.core.metadata;

import static io.millrace.core.metadata.AvroType.BYTES;
import static io.millrace.core.metadata.AvroType.INT;
import static io.millrace.core.metadata.AvroType.LONG;
import static io.millrace.core.metadata.AvroType.MILLIS;
import static io.millrace.core.metadata.AvroType.ROW;
import static io.millrace.core.metadata.AvroType.STRING;
import static io.millrace.core.metadata.AvroType.struct;

import io.millrace.core.metadata.IndexEntry.VectorRange;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The records of manifests and their lists, as Paimon 2.1 writes them. */
final class ManifestSchemas {
  /** The {@code _VERSION} of every record. */
  static final int VERSION = 2;

  /** That of the records of an index manifest. */
  static final int INDEX_VERSION = 1;

  static final AvroType<ManifestFile> LIST =
      struct(
          "record",
          INT.field("_VERSION", m -> VERSION),
          STRING.field("_FILE_NAME", ManifestFile::name),
          LONG.field("_FILE_SIZE", ManifestFile::length),
          LONG.field("_NUM_ADDED_FILES", ManifestFile::addedCount),
          LONG.field("_NUM_DELETED_FILES", ManifestFile::deletedCount),
          stats("record__PARTITION_STATS").field("_PARTITION_STATS", ManifestFile::partitionStats),
          LONG.field("_SCHEMA_ID", ManifestFile::schemaId),
          INT.orNull().field("_MIN_BUCKET", m -> m.bounds().minBucket()),
          INT.orNull().field("_MAX_BUCKET", m -> m.bounds().maxBucket()),
          INT.orNull().field("_MIN_LEVEL", m -> m.bounds().minLevel()),
          INT.orNull().field("_MAX_LEVEL", m -> m.bounds().maxLevel()),
          LONG.orNull().field("_MIN_ROW_ID", m -> m.bounds().minRowId()),
          LONG.orNull().field("_MAX_ROW_ID", m -> m.bounds().maxRowId()),
          INT.orNull().field("_TOTAL_BUCKETS", m -> m.bounds().totalBuckets()),
          STRING.array().orNull().field("_EXTRA_FILES", ManifestFile::extraFiles));

  private static final AvroType<DataFile> FILE =
      struct(
          "record__FILE",
          STRING.field("_FILE_NAME", DataFile::name),
          LONG.field("_FILE_SIZE", DataFile::length),
          LONG.field("_ROW_COUNT", DataFile::rowCount),
          ROW.field("_MIN_KEY", f -> f.keys().min()),
          ROW.field("_MAX_KEY", f -> f.keys().max()),
          stats("record__FILE__KEY_STATS").field("_KEY_STATS", f -> f.keys().stats()),
          stats("record__FILE__VALUE_STATS").field("_VALUE_STATS", f -> f.valueStats().stats()),
          LONG.field("_MIN_SEQUENCE_NUMBER", f -> f.keys().minSequence()),
          LONG.field("_MAX_SEQUENCE_NUMBER", f -> f.keys().maxSequence()),
          LONG.field("_SCHEMA_ID", DataFile::schemaId),
          INT.field("_LEVEL", DataFile::level),
          STRING.array().field("_EXTRA_FILES", f -> f.rare().extraFiles()),
          MILLIS.orNull().field("_CREATION_TIME", DataFile::creationTime),
          LONG.orNull().field("_DELETE_ROW_COUNT", DataFile::retractionCount),
          BYTES.orNull().field("_EMBEDDED_FILE_INDEX", f -> f.rare().embeddedIndex()),
          INT.orNull().field("_FILE_SOURCE", ManifestSchemas::sourceCode),
          STRING.array().orNull().field("_VALUE_STATS_COLS", f -> f.valueStats().columns()),
          STRING.orNull().field("_EXTERNAL_PATH", f -> f.rare().externalPath()),
          LONG.orNull().field("_FIRST_ROW_ID", f -> f.rare().firstRowId()),
          STRING.array().orNull().field("_WRITE_COLS", f -> f.rare().writeColumns()),
          LONG.array()
              .orNull()
              .field("_WRITE_COLS_SEQUENCES", f -> f.rare().writeColumnSequences()));

  static final AvroType<ManifestEntry> ENTRY =
      struct(
          "record",
          INT.field("_VERSION", e -> VERSION),
          INT.field("_KIND", e -> e.kind() == ManifestEntry.Kind.ADD ? 0 : 1),
          ROW.field("_PARTITION", e -> e.bucket().partition()),
          INT.field("_BUCKET", e -> e.bucket().number()),
          INT.field("_TOTAL_BUCKETS", e -> e.bucket().total()),
          FILE.field("_FILE", ManifestEntry::file));

  static final String VECTOR_RANGES = "_DELETIONS_VECTORS_RANGES";

  private static final AvroType<List<VectorRange>> RANGES =
      struct(
              "record_" + VECTOR_RANGES,
              STRING.field("f0", VectorRange::dataFile),
              INT.field("f1", VectorRange::offset),
              INT.field("f2", VectorRange::length),
              LONG.orNull().field("_CARDINALITY", VectorRange::cardinality))
          .orNull()
          .array()
          .orNull();

  /** An index manifest, less the field that only other types of index have. */
  static final AvroType<IndexEntry> INDEX =
      struct(
          "record",
          INT.field("_VERSION", e -> INDEX_VERSION),
          INT.field("_KIND", e -> 0),
          ROW.field("_PARTITION", IndexEntry::partition),
          INT.field("_BUCKET", IndexEntry::bucket),
          STRING.field("_INDEX_TYPE", IndexEntry::type),
          STRING.field("_FILE_NAME", IndexEntry::fileName),
          LONG.field("_FILE_SIZE", IndexEntry::length),
          LONG.field("_ROW_COUNT", IndexEntry::count),
          RANGES.field(
              VECTOR_RANGES, e -> e.type().equals(IndexEntry.VECTORS) ? e.vectors() : null),
          STRING.orNull().field("_EXTERNAL_PATH", IndexEntry::externalPath));

  private ManifestSchemas() {}

  private static AvroType<RowStats> stats(String name) {
    return struct(
        name,
        ROW.field("_MIN_VALUES", RowStats::min),
        ROW.field("_MAX_VALUES", RowStats::max),
        LONG.orNull().array().orNull().field("_NULL_COUNTS", RowStats::nullCounts));
  }

  private static @Nullable Integer sourceCode(DataFile file) {
    return file.source() == null ? null : file.source() == DataFile.Source.APPEND ? 0 : 1;
  }
}
