package io.millrace.core.metadata;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import io.millrace.core.types.Value;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.function.BiPredicate;
import java.util.stream.Stream;
import org.apache.avro.io.BinaryDecoder;
import org.jspecify.annotations.Nullable;

/** Decodes the records of one manifest or manifest list, of any release. */
final class ManifestDecoder {
  private final AvroInput input;
  private final BinaryDecoder in;
  private Bucket lastBucket = new Bucket(BinaryRow.EMPTY, 0, -1);
  private long addedCount;
  private long deletedCount;

  private ManifestDecoder(AvroInput input) {
    this.input = input;
    this.in = input.decoder();
  }

  static List<ManifestFile> readList(byte[] file) throws IOException {
    ManifestDecoder decoder = new ManifestDecoder(new AvroInput(file, ManifestSchemas.LIST));
    List<ManifestFile> manifests = new ArrayList<>();
    while (decoder.input.nextRecord()) {
      manifests.add(decoder.manifest());
    }
    return manifests;
  }

  /** The wanted entries of a manifest, after checking that it holds all that its list says. */
  static List<ManifestEntry> readEntries(
      byte[] file, ManifestFile manifest, BiPredicate<ManifestEntry.Kind, Bucket> wanted)
      throws IOException {
    ManifestDecoder decoder = new ManifestDecoder(new AvroInput(file, ManifestSchemas.ENTRY));
    FieldPlan[] fields = decoder.input.plan().fields();
    if (!Stream.of(fields)
        .dropWhile(field -> !field.name().equals("_FILE"))
        .skip(1)
        .allMatch(field -> ManifestSchemas.ENTRY.getField(field.name()) == null)) {
      throw new IOException("_FILE precedes other fields of its entry");
    }
    List<ManifestEntry> entries = new ArrayList<>();
    while (decoder.input.nextRecord()) {
      decoder.entry(wanted, entries);
    }
    if (decoder.addedCount != manifest.addedCount()
        || decoder.deletedCount != manifest.deletedCount()) {
      throw new IOException(
          "it adds %d files and removes %d, but its list says %d and %d"
              .formatted(
                  decoder.addedCount,
                  decoder.deletedCount,
                  manifest.addedCount(),
                  manifest.deletedCount()));
    }
    return entries;
  }

  private ManifestFile manifest() throws IOException {
    String name = "";
    long length = 0;
    long added = 0;
    long deleted = 0;
    RowStats partitionStats = RowStats.EMPTY;
    long schemaId = 0;
    Integer minBucket = null;
    Integer maxBucket = null;
    Integer minLevel = null;
    Integer maxLevel = null;
    Long minRowId = null;
    Long maxRowId = null;
    Integer totalBuckets = null;
    List<String> extraFiles = null;
    for (FieldPlan field : input.plan().fields()) {
      if (field.enter(in)) {
        switch (field.name()) {
          case "_VERSION" -> checkVersion();
          case "_FILE_NAME" -> name = string();
          case "_FILE_SIZE" -> length = in.readLong();
          case "_NUM_ADDED_FILES" -> added = in.readLong();
          case "_NUM_DELETED_FILES" -> deleted = in.readLong();
          case "_PARTITION_STATS" -> partitionStats = stats(field);
          case "_SCHEMA_ID" -> schemaId = in.readLong();
          case "_MIN_BUCKET" -> minBucket = in.readInt();
          case "_MAX_BUCKET" -> maxBucket = in.readInt();
          case "_MIN_LEVEL" -> minLevel = in.readInt();
          case "_MAX_LEVEL" -> maxLevel = in.readInt();
          case "_MIN_ROW_ID" -> minRowId = in.readLong();
          case "_MAX_ROW_ID" -> maxRowId = in.readLong();
          case "_TOTAL_BUCKETS" -> totalBuckets = in.readInt();
          case "_EXTRA_FILES" -> extraFiles = strings(field);
          default -> throw new IllegalStateException(field.name());
        }
      }
    }
    return new ManifestFile(
        name,
        length,
        added,
        deleted,
        partitionStats,
        schemaId,
        new ManifestFile.Bounds(
            minBucket, maxBucket, minLevel, maxLevel, minRowId, maxRowId, totalBuckets),
        extraFiles);
  }

  private void entry(BiPredicate<ManifestEntry.Kind, Bucket> wanted, List<ManifestEntry> entries)
      throws IOException {
    ManifestEntry.Kind kind = ManifestEntry.Kind.ADD;
    BinaryRow partition = BinaryRow.EMPTY;
    int number = 0;
    int total = 0;
    for (FieldPlan field : input.plan().fields()) {
      if (field.name().equals("_FILE") && !wanted.test(kind, bucket(partition, number, total))) {
        field.skip(in);
      } else if (field.enter(in)) {
        switch (field.name()) {
          case "_VERSION" -> checkVersion();
          case "_KIND" -> kind = kind();
          case "_PARTITION" -> partition = row();
          case "_BUCKET" -> number = in.readInt();
          case "_TOTAL_BUCKETS" -> total = in.readInt();
          case "_FILE" -> entries.add(new ManifestEntry(kind, lastBucket, file(field)));
          default -> throw new IllegalStateException(field.name());
        }
      }
    }
  }

  /** Neighbouring entries tend to share their bucket, and then share the object. */
  private Bucket bucket(BinaryRow partition, int number, int total) {
    boolean samePartition = partition.equals(lastBucket.partition());
    if (!samePartition || number != lastBucket.number() || total != lastBucket.total()) {
      lastBucket = new Bucket(samePartition ? lastBucket.partition() : partition, number, total);
    }
    return lastBucket;
  }

  private DataFile file(FieldPlan plan) throws IOException {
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
          case "_FILE_NAME" -> name = string();
          case "_FILE_SIZE" -> length = in.readLong();
          case "_ROW_COUNT" -> rowCount = in.readLong();
          case "_MIN_KEY" -> minKey = row();
          case "_MAX_KEY" -> maxKey = row();
          case "_KEY_STATS" -> keyStats = stats(field);
          case "_VALUE_STATS" -> valueStats = stats(field);
          case "_MIN_SEQUENCE_NUMBER" -> minSequence = in.readLong();
          case "_MAX_SEQUENCE_NUMBER" -> maxSequence = in.readLong();
          case "_SCHEMA_ID" -> schemaId = in.readLong();
          case "_LEVEL" -> level = in.readInt();
          case "_EXTRA_FILES" -> extraFiles = strings(field);
          case "_CREATION_TIME" -> creationTime = in.readLong();
          case "_DELETE_ROW_COUNT" -> retractionCount = in.readLong();
          case "_EMBEDDED_FILE_INDEX" -> index = Value.ofBytes(AvroInput.readBytes(in));
          case "_FILE_SOURCE" ->
              source = flag(field.name()) ? DataFile.Source.COMPACT : DataFile.Source.APPEND;
          case "_VALUE_STATS_COLS" -> statsColumns = strings(field);
          case "_EXTERNAL_PATH" -> externalPath = string();
          case "_FIRST_ROW_ID" -> firstRowId = in.readLong();
          case "_WRITE_COLS" -> writeColumns = strings(field);
          case "_WRITE_COLS_SEQUENCES" ->
              writeSequences = longs(field).stream().map(each -> requireNonNull(each)).toList();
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

  private RowStats stats(FieldPlan plan) throws IOException {
    BinaryRow min = BinaryRow.EMPTY;
    BinaryRow max = BinaryRow.EMPTY;
    List<@Nullable Long> nullCounts = RowStats.EMPTY.nullCounts();
    for (FieldPlan field : plan.fields()) {
      if (field.enter(in)) {
        switch (field.name()) {
          case "_MIN_VALUES" -> min = row();
          case "_MAX_VALUES" -> max = row();
          case "_NULL_COUNTS" -> nullCounts = longs(field);
          default -> throw new IllegalStateException(field.name());
        }
      }
    }
    return min.fieldCount() == 0 ? RowStats.EMPTY : new RowStats(min, max, nullCounts);
  }

  private void checkVersion() throws IOException {
    int version = in.readInt();
    if (version != ManifestSchemas.VERSION) {
      throw new IOException(
          "it has format version %d, and Millrace reads only version %d"
              .formatted(version, ManifestSchemas.VERSION));
    }
  }

  private ManifestEntry.Kind kind() throws IOException {
    if (flag("_KIND")) {
      deletedCount++;
      return ManifestEntry.Kind.DELETE;
    }
    addedCount++;
    return ManifestEntry.Kind.ADD;
  }

  private boolean flag(String field) throws IOException {
    int code = in.readInt();
    if (code != 0 && code != 1) {
      throw new IOException(field + " has the unknown value " + code);
    }
    return code == 1;
  }

  private BinaryRow row() throws IOException {
    return BinaryRow.unwrap(ByteBuffer.wrap(AvroInput.readBytes(in)));
  }

  private String string() throws IOException {
    return new String(AvroInput.readBytes(in), UTF_8);
  }

  private List<String> strings(FieldPlan array) throws IOException {
    List<String> values = new ArrayList<>();
    for (long count = in.readArrayStart(); count > 0; count = in.arrayNext()) {
      for (long i = 0; i < count; i++) {
        if (array.element().enter(in)) {
          values.add(string());
        }
      }
    }
    return List.copyOf(values);
  }

  private List<@Nullable Long> longs(FieldPlan array) throws IOException {
    List<@Nullable Long> values = new ArrayList<>();
    for (long count = in.readArrayStart(); count > 0; count = in.arrayNext()) {
      for (long i = 0; i < count; i++) {
        values.add(array.element().enter(in) ? in.readLong() : null);
      }
    }
    return Collections.unmodifiableList(values);
  }
}
