package io.millrace.core.metadata;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import io.millrace.core.value.Value;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.function.BiPredicate;
import org.apache.avro.io.BinaryDecoder;
import org.apache.avro.io.DecoderFactory;
import org.jspecify.annotations.Nullable;

/** Decodes the records of one manifest or manifest list, of any release. */
final class ManifestDecoder {
  private final BinaryDecoder in;

  private ManifestDecoder(BinaryDecoder in) {
    this.in = in;
  }

  static List<ManifestFile> readList(byte[] file) throws IOException {
    AvroInput input = new AvroInput(file, ManifestSchemas.LIST);
    ManifestDecoder decoder = new ManifestDecoder(input.decoder());
    List<ManifestFile> manifests = new ArrayList<>();
    while (input.nextRecord()) {
      manifests.add(decoder.manifest(input.plan()));
    }
    return manifests;
  }

  static List<ManifestEntry> entries(
      LoadedManifest manifest, BiPredicate<ManifestEntry.Kind, Bucket> wanted) throws IOException {
    List<LoadedManifest.Group> groups = manifest.groups();
    boolean[] isWanted = new boolean[groups.size()];
    for (int i = 0; i < isWanted.length; i++) {
      isWanted[i] = wanted.test(groups.get(i).kind(), groups.get(i).bucket());
    }
    BinaryDecoder in = DecoderFactory.get().binaryDecoder(new byte[0], null);
    ManifestDecoder decoder = new ManifestDecoder(in);
    List<ManifestEntry> entries = new ArrayList<>();
    for (LoadedManifest.Block block : manifest.blocks()) {
      for (int i = 0; i < block.groups.length; i++) {
        if (isWanted[block.groups[i]]) {
          int offset = block.offsets[i];
          DecoderFactory.get()
              .binaryDecoder(block.bytes, offset, block.bytes.length - offset, /* reuse= */ in);
          manifest.filePlan().enter(in);
          LoadedManifest.Group group = groups.get(block.groups[i]);
          entries.add(
              new ManifestEntry(group.kind(), group.bucket(), decoder.file(manifest.filePlan())));
        }
      }
    }
    return entries;
  }

  static void checkVersion(BinaryDecoder in) throws IOException {
    int version = in.readInt();
    if (version != ManifestSchemas.VERSION) {
      throw new UnknownFormatException("manifests of format version " + version);
    }
  }

  static boolean flag(BinaryDecoder in, String field) throws IOException {
    int code = in.readInt();
    if (code != 0 && code != 1) {
      throw new UnknownFormatException("the value %d of %s in a manifest".formatted(code, field));
    }
    return code == 1;
  }

  private ManifestFile manifest(FieldPlan plan) throws IOException {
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
    for (FieldPlan field : plan.fields()) {
      if (field.enter(in)) {
        switch (field.name()) {
          case "_VERSION" -> checkVersion(in);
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
              source = flag(in, field.name()) ? DataFile.Source.COMPACT : DataFile.Source.APPEND;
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
