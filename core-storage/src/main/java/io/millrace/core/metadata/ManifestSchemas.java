package io.millrace.core.metadata;

import java.util.List;
import org.apache.avro.JsonProperties;
import org.apache.avro.LogicalTypes;
import org.apache.avro.Schema;

/** The Avro schemas of manifests and their lists, as Paimon 2.1 writes them. */
final class ManifestSchemas {
  /** The {@code _VERSION} of every record. */
  static final int VERSION = 2;

  /** That of the records of an index manifest. */
  static final int INDEX_VERSION = 1;

  private static final Schema INT = Schema.create(Schema.Type.INT);
  private static final Schema LONG = Schema.create(Schema.Type.LONG);
  private static final Schema STRING = Schema.create(Schema.Type.STRING);
  private static final Schema BYTES = Schema.create(Schema.Type.BYTES);
  private static final Schema STRINGS = Schema.createArray(STRING);
  private static final Schema MILLIS =
      LogicalTypes.timestampMillis().addToSchema(Schema.create(Schema.Type.LONG));

  static final Schema LIST =
      struct(
          "record",
          required("_VERSION", INT),
          required("_FILE_NAME", STRING),
          required("_FILE_SIZE", LONG),
          required("_NUM_ADDED_FILES", LONG),
          required("_NUM_DELETED_FILES", LONG),
          required("_PARTITION_STATS", stats("record__PARTITION_STATS")),
          required("_SCHEMA_ID", LONG),
          optional("_MIN_BUCKET", INT),
          optional("_MAX_BUCKET", INT),
          optional("_MIN_LEVEL", INT),
          optional("_MAX_LEVEL", INT),
          optional("_MIN_ROW_ID", LONG),
          optional("_MAX_ROW_ID", LONG),
          optional("_TOTAL_BUCKETS", INT),
          optional("_EXTRA_FILES", STRINGS));

  private static final Schema FILE =
      struct(
          "record__FILE",
          required("_FILE_NAME", STRING),
          required("_FILE_SIZE", LONG),
          required("_ROW_COUNT", LONG),
          required("_MIN_KEY", BYTES),
          required("_MAX_KEY", BYTES),
          required("_KEY_STATS", stats("record__FILE__KEY_STATS")),
          required("_VALUE_STATS", stats("record__FILE__VALUE_STATS")),
          required("_MIN_SEQUENCE_NUMBER", LONG),
          required("_MAX_SEQUENCE_NUMBER", LONG),
          required("_SCHEMA_ID", LONG),
          required("_LEVEL", INT),
          required("_EXTRA_FILES", STRINGS),
          optional("_CREATION_TIME", MILLIS),
          optional("_DELETE_ROW_COUNT", LONG),
          optional("_EMBEDDED_FILE_INDEX", BYTES),
          optional("_FILE_SOURCE", INT),
          optional("_VALUE_STATS_COLS", STRINGS),
          optional("_EXTERNAL_PATH", STRING),
          optional("_FIRST_ROW_ID", LONG),
          optional("_WRITE_COLS", STRINGS),
          optional("_WRITE_COLS_SEQUENCES", Schema.createArray(LONG)));

  static final Schema ENTRY =
      struct(
          "record",
          required("_VERSION", INT),
          required("_KIND", INT),
          required("_PARTITION", BYTES),
          required("_BUCKET", INT),
          required("_TOTAL_BUCKETS", INT),
          required("_FILE", FILE));

  static final String VECTOR_RANGES = "_DELETIONS_VECTORS_RANGES";

  private static final Schema VECTOR_RANGE =
      struct(
          "record_" + VECTOR_RANGES,
          required("f0", STRING),
          required("f1", INT),
          required("f2", INT),
          optional("_CARDINALITY", LONG));

  /** An index manifest, less the field that only other types of index have. */
  static final Schema INDEX =
      struct(
          "record",
          required("_VERSION", INT),
          required("_KIND", INT),
          required("_PARTITION", BYTES),
          required("_BUCKET", INT),
          required("_INDEX_TYPE", STRING),
          required("_FILE_NAME", STRING),
          required("_FILE_SIZE", LONG),
          required("_ROW_COUNT", LONG),
          optional(VECTOR_RANGES, Schema.createArray(nullable(VECTOR_RANGE))),
          optional("_EXTERNAL_PATH", STRING));

  private ManifestSchemas() {}

  private static Schema stats(String name) {
    return struct(
        name,
        required("_MIN_VALUES", BYTES),
        required("_MAX_VALUES", BYTES),
        optional("_NULL_COUNTS", Schema.createArray(nullable(LONG))));
  }

  private static Schema struct(String name, Schema.Field... fields) {
    return Schema.createRecord(
        name, null, "org.apache.paimon.avro.generated", false, List.of(fields));
  }

  private static Schema.Field required(String name, Schema type) {
    return new Schema.Field(name, type);
  }

  private static Schema.Field optional(String name, Schema type) {
    return new Schema.Field(name, nullable(type), null, JsonProperties.NULL_VALUE);
  }

  private static Schema nullable(Schema type) {
    return Schema.createUnion(Schema.create(Schema.Type.NULL), type);
  }
}
