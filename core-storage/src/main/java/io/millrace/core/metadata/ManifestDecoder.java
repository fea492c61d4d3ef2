package io.millrace.core.metadata;

import static io.millrace.core.io.codec.FormatException.check;

import io.millrace.core.io.codec.AvroContainer;
import io.millrace.core.io.codec.ByteReader;
import io.millrace.core.io.codec.ByteSink;
import io.millrace.core.io.codec.FormatException;
import io.millrace.core.io.codec.UnknownFormatException;
import io.millrace.core.metadata.FieldPlan.Values;
import io.millrace.core.value.Value;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Objects;
import java.util.function.BiPredicate;
import java.util.function.Function;
import org.apache.avro.Schema;
import org.jspecify.annotations.Nullable;

/** Decodes the records of manifests, manifest lists and index manifests, of any release. */
final class ManifestDecoder {
  private ManifestDecoder() {}

  static List<ManifestFile> readList(byte[] file) {
    return readAll(file, ManifestSchemas.LIST.schema(), ManifestDecoder::manifest);
  }

  static List<IndexEntry> readIndex(byte[] file) {
    return readAll(file, ManifestSchemas.INDEX.schema(), ManifestDecoder::index);
  }

  static List<ManifestEntry> entries(
      LoadedManifest manifest, BiPredicate<ManifestEntry.Kind, Bucket> wanted) {
    List<LoadedManifest.Group> groups = manifest.groups();
    boolean[] isWanted = new boolean[groups.size()];
    for (int i = 0; i < isWanted.length; i++) {
      isWanted[i] = wanted.test(groups.get(i).kind(), groups.get(i).bucket());
    }
    List<ManifestEntry> entries = new ArrayList<>();
    for (LoadedManifest.Block block : manifest.blocks()) {
      for (int i = 0; i < block.groups.length; i++) {
        if (isWanted[block.groups[i]]) {
          int offset = block.offsets[i];
          ByteReader in = new ByteReader(block.bytes, offset, block.bytes.length - offset);
          LoadedManifest.Group group = groups.get(block.groups[i]);
          manifest.filePlan().enter(in);
          DataFile file = file(manifest.filePlan(), in);
          entries.add(new ManifestEntry(group.kind(), group.bucket(), file));
        }
      }
    }
    return entries;
  }

  /** Checks the count of a block's records before anything is sized by it. */
  static ByteReader open(AvroContainer file, AvroContainer.Block block, ByteSink buffer) {
    ByteReader in = file.read(block, buffer);
    check(
        block.records() <= in.remaining(),
        "a block's bytes cannot be the records that it declares");
    return in;
  }

  static void checkEnd(ByteReader block) {
    check(block.remaining() == 0, "a block holds more records than it declares");
  }

  static void checkVersion(int version) {
    if (version != ManifestSchemas.VERSION) {
      throw new UnknownFormatException("manifests of format version " + version);
    }
  }

  static boolean flag(int code, String field) {
    if (code != 0 && code != 1) {
      throw new UnknownFormatException("the value %d of %s in a manifest".formatted(code, field));
    }
    return code == 1;
  }

  private static <T> List<T> readAll(byte[] content, Schema expected, Function<Values, T> decoder) {
    AvroContainer file = AvroContainer.open(content);
    FieldPlan plan = FieldPlan.of(file, expected);
    ByteSink buffer = new ByteSink();
    List<T> records = new ArrayList<>();
    for (AvroContainer.Block block : file.blocks()) {
      ByteReader in = open(file, block, buffer);
      for (int i = 0; i < block.records(); i++) {
        records.add(decoder.apply(plan.readRecord(in)));
      }
      checkEnd(in);
    }
    return records;
  }

  private static ManifestFile manifest(Values in) {
    checkVersion(in.get("_VERSION"));
    return new ManifestFile(
        in.get("_FILE_NAME"),
        in.get("_FILE_SIZE"),
        in.get("_NUM_ADDED_FILES"),
        in.get("_NUM_DELETED_FILES"),
        stats(in.get("_PARTITION_STATS")),
        in.get("_SCHEMA_ID"),
        new ManifestFile.Bounds(
            in.find("_MIN_BUCKET"),
            in.find("_MAX_BUCKET"),
            in.find("_MIN_LEVEL"),
            in.find("_MAX_LEVEL"),
            in.find("_MIN_ROW_ID"),
            in.find("_MAX_ROW_ID"),
            in.find("_TOTAL_BUCKETS")),
        copy(in.find("_EXTRA_FILES")));
  }

  // Planning may decode a million files, so their fields go straight into variables.
  private static DataFile file(FieldPlan plan, ByteReader in) {
    String name = "";
    long length = 0;
    long rowCount = 0;
    BinaryRow minKey = BinaryRow.EMPTY;
    BinaryRow maxKey = BinaryRow.EMPTY;
    RowStats keyStats = RowStats.EMPTY;
    RowStats valueStats = RowStats.EMPTY;
    long minSequence = 0;
    long maxSequence = 0;
    long schemaId = 0;
    int level = 0;
    List<String> extraFiles = List.of();
    Long creationTime = null;
    Long retractionCount = null;
    Value index = null;
    DataFile.Source source = null;
    List<String> statsColumns = null;
    String externalPath = null;
    Long firstRowId = null;
    List<String> writeColumns = null;
    List<Long> writeSequences = null;
    for (FieldPlan field : plan.fields()) {
      if (field.enter(in)) {
        switch (field.name()) {
          case "_FILE_NAME" -> name = FieldPlan.string(in);
          case "_FILE_SIZE" -> length = in.readZigZag();
          case "_ROW_COUNT" -> rowCount = in.readZigZag();
          case "_MIN_KEY" -> minKey = row(in);
          case "_MAX_KEY" -> maxKey = row(in);
          case "_KEY_STATS" -> keyStats = stats(field.new Values(in));
          case "_VALUE_STATS" -> valueStats = stats(field.new Values(in));
          case "_MIN_SEQUENCE_NUMBER" -> minSequence = in.readZigZag();
          case "_MAX_SEQUENCE_NUMBER" -> maxSequence = in.readZigZag();
          case "_SCHEMA_ID" -> schemaId = in.readZigZag();
          case "_LEVEL" -> level = Math.toIntExact(in.readZigZag());
          case "_EXTRA_FILES" -> extraFiles = List.copyOf(field.readArray(in));
          case "_CREATION_TIME" -> creationTime = in.readZigZag();
          case "_DELETE_ROW_COUNT" -> retractionCount = in.readZigZag();
          case "_EMBEDDED_FILE_INDEX" -> index = Value.ofBytes(in.part(in.readZigZag()).toArray());
          case "_FILE_SOURCE" ->
              source =
                  flag(Math.toIntExact(in.readZigZag()), field.name())
                      ? DataFile.Source.COMPACT
                      : DataFile.Source.APPEND;
          case "_VALUE_STATS_COLS" -> statsColumns = List.copyOf(field.readArray(in));
          case "_EXTERNAL_PATH" -> externalPath = FieldPlan.string(in);
          case "_FIRST_ROW_ID" -> firstRowId = in.readZigZag();
          case "_WRITE_COLS" -> writeColumns = List.copyOf(field.readArray(in));
          case "_WRITE_COLS_SEQUENCES" -> writeSequences = List.copyOf(field.readArray(in));
          default -> throw new IllegalStateException(field.name());
        }
      }
    }
    DataFile.Rare rare =
        new DataFile.Rare(
            extraFiles, index, externalPath, firstRowId, writeColumns, writeSequences);
    return new DataFile(
        name,
        length,
        rowCount,
        new DataFile.Keys(minKey, maxKey, keyStats, minSequence, maxSequence),
        new DataFile.ValueStats(valueStats, statsColumns),
        schemaId,
        level,
        creationTime,
        retractionCount,
        source,
        rare.equals(DataFile.Rare.NONE) ? DataFile.Rare.NONE : rare);
  }

  private static BinaryRow row(ByteReader in) {
    return BinaryRow.unwrap(in.part(in.readZigZag()));
  }

  private static RowStats stats(Values in) {
    BinaryRow min = BinaryRow.unwrap(in.get("_MIN_VALUES"));
    BinaryRow max = BinaryRow.unwrap(in.get("_MAX_VALUES"));
    List<@Nullable Long> nullCounts = in.find("_NULL_COUNTS");
    return min.fieldCount() == 0
        ? RowStats.EMPTY
        : new RowStats(
            min, max, nullCounts == null ? List.of() : Collections.unmodifiableList(nullCounts));
  }

  private static IndexEntry index(Values in) {
    expect(in, "_VERSION", ManifestSchemas.INDEX_VERSION);
    expect(in, "_KIND", 0);
    List<@Nullable Values> ranges = in.find(ManifestSchemas.VECTOR_RANGES);
    IndexEntry entry =
        new IndexEntry(
            in.get("_INDEX_TYPE"),
            BinaryRow.unwrap(in.get("_PARTITION")),
            in.get("_BUCKET"),
            in.get("_FILE_NAME"),
            in.get("_FILE_SIZE"),
            in.get("_ROW_COUNT"),
            ranges == null
                ? List.of()
                : ranges.stream().filter(Objects::nonNull).map(ManifestDecoder::range).toList(),
            in.find("_EXTERNAL_PATH"));
    if (entry.vectors().size() != (entry.type().equals(IndexEntry.VECTORS) ? entry.count() : 0)) {
      throw new FormatException(
          "it locates %d deletion vectors in %s, a %s file of %d entries"
              .formatted(entry.vectors().size(), entry.fileName(), entry.type(), entry.count()));
    }
    return entry;
  }

  private static IndexEntry.VectorRange range(Values in) {
    return new IndexEntry.VectorRange(
        in.get("f0"), in.get("f1"), in.get("f2"), in.find("_CARDINALITY"));
  }

  private static void expect(Values in, String field, int expected) {
    int actual = in.get(field);
    if (actual != expected) {
      throw new UnknownFormatException(
          "the value %d of %s in an index manifest".formatted(actual, field));
    }
  }

  private static <T> @Nullable List<T> copy(@Nullable List<T> list) {
    return list == null ? null : List.copyOf(list);
  }
}
