package io.millrace.core.metadata;

import static io.millrace.core.testing.SampleMetadata.schema;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.millrace.core.io.LocalStorage;
import io.millrace.core.io.StorageException;
import io.millrace.core.scan.plan.LiveFiles;
import io.millrace.core.testing.RandomData;
import io.millrace.core.testing.Rows;
import io.millrace.core.testing.SampleMetadata;
import io.millrace.core.value.ArrayType;
import io.millrace.core.value.AtomicType;
import io.millrace.core.value.Field;
import io.millrace.core.value.Location;
import io.millrace.core.value.Value;
import io.millrace.core.value.table.TableSchema;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.apache.avro.Schema;
import org.apache.avro.file.DataFileReader;
import org.apache.avro.file.DataFileWriter;
import org.apache.avro.generic.GenericData;
import org.apache.avro.generic.GenericDatumReader;
import org.apache.avro.generic.GenericDatumWriter;
import org.apache.avro.generic.GenericRecord;
import org.apache.paimon.manifest.ManifestFileMeta;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class ManifestStoreTest {
  private static final List<Field> FIELDS =
      List.of(
          new Field(0, "p", AtomicType.STRING), new Field(1, "id", AtomicType.INT.notNull()),
          new Field(2, "tags", new ArrayType(AtomicType.INT, true)),
              new Field(3, "price", AtomicType.decimal(38, 10)));
  private static final TableSchema SCHEMA = schema(FIELDS, "partition", "p");

  @TempDir Path root;

  @ParameterizedTest
  @ValueSource(ints = {1, 2, 3, 4, 5, 6, 7, 8})
  void paimonRewritesOurManifestsUnchanged(int seed) throws Exception {
    PaimonStore paimon = PaimonStore.create(root, SCHEMA);
    ManifestStore store = paimon.manifests();
    var theirManifests = paimon.table().store().manifestFileFactory().create();
    var theirLists = paimon.table().store().manifestListFactory().create();
    List<ManifestEntry> entries = entries(seed, 20);
    ManifestFile ours = store.write(entries).get(0);
    Snapshot.ListFile ourList = store.writeList(List.of(ours));

    ManifestFileMeta listed = theirLists.read(ourList.name(), ourList.length()).get(0);
    var theirList =
        theirLists.write(
            theirManifests.write(theirManifests.read(listed.fileName(), listed.fileSize())));
    ManifestFile theirs =
        store.readList(new Snapshot.ListFile(theirList.getLeft(), theirList.getRight())).get(0);

    assertThat(read(store, theirs)).isEqualTo(entries);
    assertThat(store.readList(ourList)).containsExactly(ours);
    assertThat(ours).usingRecursiveComparison().ignoringFields("name", "length").isEqualTo(theirs);
    Path directory = Path.of(paimon.root().text(), "manifest");
    assertThat(avroSchema(directory.resolve(ours.name())))
        .isEqualTo(avroSchema(directory.resolve(theirs.name())));
    assertThat(avroSchema(directory.resolve(ourList.name())))
        .isEqualTo(avroSchema(directory.resolve(theirList.getLeft())));
  }

  @Test
  void findsTheFilesThatPaimonFindsAfterCompactions() throws Exception {
    TableSchema schema =
        schema(
            FIELDS,
            "partition",
            "p",
            "primary-key",
            "p,id",
            "bucket",
            "2",
            "num-sorted-run.compaction-trigger",
            "2");
    PaimonStore paimon = PaimonStore.create(root, schema);
    for (int commit = 0; commit < 4; commit++) {
      paimon.commit(
          IntStream.range(commit, 10)
              .mapToObj(id -> Rows.of("p/" + id % 2, id, null, null))
              .toList());
    }
    TablePaths paths = new TablePaths(paimon.root(), schema);

    List<ManifestEntry> live = LiveFiles.all(paimon.store(), paimon.latest());

    assertThat(paimon.manifests().dataManifests(paimon.latest()))
        .anyMatch(each -> each.deletedCount() > 0);
    assertThat(live)
        .map(entry -> entry.file().name())
        .containsExactlyInAnyOrderElementsOf(
            paimon.table().store().newScan().plan().files().stream()
                .map(entry -> entry.fileName())
                .toList());
    assertThat(live)
        .allSatisfy(
            entry ->
                assertThat(Path.of(paths.dataFile(entry.bucket(), entry.file()).text()))
                    .hasSize(entry.file().length()));
  }

  @ParameterizedTest
  @ValueSource(strings = {"zstd", "Snappy", "deflate", "none"})
  void rollsAtTheTargetSize(String codec) {
    ManifestStore store = store("manifest.target-file-size", "4 kb", "manifest.compression", codec);
    List<ManifestEntry> entries = entries(1, 300);

    List<ManifestFile> manifests = store.write(entries);

    assertThat(manifests)
        .hasSizeGreaterThan(2)
        .flatMap(each -> read(store, each))
        .isEqualTo(entries);
    assertThat(store.write(List.of())).isEmpty();
    assertThat(store.readList(store.writeList(List.of()))).isEmpty();
  }

  @Test
  void keepsTheOrderOfAManifestThatIsLoadedInParts() {
    ManifestStore store = new ManifestStore(new LocalStorage(false), Location.of(root), SCHEMA);
    List<ManifestEntry> entries = entries(1, 12_000);
    ManifestFile large = store.write(entries).get(0);

    assertThat(large.length()).isGreaterThan(512 * 1024);
    assertThat(read(store, large)).isEqualTo(entries);
  }

  @Test
  void skipsUnwantedEntries() {
    List<ManifestEntry> entries = entries(1, 100);
    List<ManifestEntry> found = new ArrayList<>();

    store().read(store().write(entries), (kind, bucket) -> bucket.number() == 1, found::add);

    assertThat(found)
        .isNotEmpty()
        .isEqualTo(entries.stream().filter(entry -> entry.bucket().number() == 1).toList());
  }

  @Test
  void readsOtherFieldSetsAndUnions() throws IOException {
    DataFile file = SampleMetadata.file(SCHEMA, List.of(Rows.of("x", 1, null, null)), 1, 1);
    Bucket bucket =
        new Bucket(BinaryRow.of(SCHEMA.partitionFields(), List.of(Value.ofString("x"))), 0, -1);
    ManifestFile written = store().write(List.of(ManifestEntry.add(bucket, file))).get(0);
    Snapshot.ListFile list =
        store().writeList(List.of(withLength(written, reshape(written.name()))));
    reshape(list.name());

    ManifestFile manifest = store().readList(new Snapshot.ListFile(list.name(), null)).get(0);
    DataFile found = read(store(), manifest).get(0).file();

    assertThat(manifest.bounds()).hasAllNullFieldsOrProperties();
    assertThat(manifest.partitionStats()).isEqualTo(written.partitionStats());
    assertThat(found.keys()).isEqualTo(file.keys());
    assertThat(found.valueStats().stats()).isEqualTo(file.valueStats().stats());
    assertThat(found.source()).isNull();
    assertThat(found.mayHaveRetractions()).isTrue();
  }

  @Test
  void namesAManifestThatIsCutAnywhere() throws IOException {
    ManifestFile manifest = store().write(entries(1, 3)).get(0);
    byte[] whole = Files.readAllBytes(path(manifest.name()));
    for (int length = 0; length < whole.length; length++) {
      Files.write(path(manifest.name()), Arrays.copyOf(whole, length));
      // Even where the list records the shorter length.
      for (ManifestFile listed : List.of(manifest, withLength(manifest, length))) {
        assertThatThrownBy(() -> read(store(), listed))
            .as("cut at %d", length)
            .isInstanceOf(StorageException.class)
            .hasMessageContaining(manifest.name() + " is damaged");
      }
    }
  }

  @Test
  void namesAListThatIsCutThoughItsLengthIsUnknown() throws IOException {
    String name = store().writeList(store().write(entries(1, 3))).name();
    byte[] whole = Files.readAllBytes(path(name));
    Files.write(path(name), Arrays.copyOf(whole, whole.length - 20));

    assertThatThrownBy(() -> store().readList(new Snapshot.ListFile(name, null)))
        .hasMessageContaining(name + " is damaged");
  }

  @Test
  void aFlippedBitIsHarmlessOrNamed() throws IOException {
    List<ManifestEntry> entries = entries(1, 3);
    ManifestFile manifest = store().write(entries).get(0);
    byte[] whole = Files.readAllBytes(path(manifest.name()));
    for (int at = Math.toIntExact(headerLength(path(manifest.name()))); at < whole.length; at++) {
      byte[] damaged = whole.clone();
      damaged[at] ^= (byte) (1 << (at % 8));
      Files.write(path(manifest.name()), damaged);
      try {
        assertThat(read(store(), manifest)).as("byte %d", at).isEqualTo(entries);
      } catch (StorageException e) {
        assertThat(e).hasMessageContaining(manifest.name() + " is damaged");
      }
    }
  }

  @Test
  void namesAMissingManifestAndAnUnknownCodec() {
    ManifestFile manifest = store().write(entries(1, 1)).get(0);
    store().delete(manifest.name());

    assertThatThrownBy(() -> read(store(), manifest))
        .hasMessageContaining(manifest.name() + " is missing");
    assertThatThrownBy(() -> store("manifest.compression", "rar").writeList(List.of()))
        .hasMessageContaining("'rar' for option 'manifest.compression'");
  }

  private ManifestStore store(String... options) {
    return new ManifestStore(
        new LocalStorage(false),
        Location.of(root),
        SCHEMA.withOptions(schema(FIELDS, options).options()));
  }

  private Path path(String name) {
    return root.resolve("manifest").resolve(name);
  }

  private static List<ManifestEntry> read(ManifestStore store, ManifestFile manifest) {
    List<ManifestEntry> entries = new ArrayList<>();
    store.read(manifest, entries::add);
    return entries;
  }

  private static ManifestFile withLength(ManifestFile m, long length) {
    return new ManifestFile(
        m.name(),
        length,
        m.addedCount(),
        m.deletedCount(),
        m.partitionStats(),
        m.schemaId(),
        m.bounds(),
        m.extraFiles());
  }

  /** The seed also chooses the bucket counts, and whether all entries have the rare fields. */
  private static List<ManifestEntry> entries(int seed, int count) {
    RandomData random = new RandomData(seed);
    List<Integer> totals =
        List.of(List.of(4), List.of(4, 8), List.of(-1), List.of(-1, 4)).get(seed % 4);
    DataFile.Rare rare =
        new DataFile.Rare(
            List.of("f.index"),
            Value.ofString("index"),
            "file:/far/f",
            40L,
            List.of("id"),
            List.of(3L));
    List<ManifestEntry> entries = new ArrayList<>();
    for (int i = 0; i < count; i++) {
      List<List<Object>> rows = random.rows(FIELDS, 3);
      DataFile plain =
          SampleMetadata.file(
              schema(
                  FIELDS, "primary-key", "id", "metadata.stats-dense-store", "" + random.oneIn(2)),
              rows,
              i,
              100 + i);
      DataFile file =
          (seed > 4 || random.oneIn(2))
              ? new DataFile(
                  plain.name(),
                  1,
                  3,
                  plain.keys(),
                  plain.valueStats(),
                  i % 3,
                  1 + i % 5,
                  1_700_000_000_000L,
                  null,
                  DataFile.Source.COMPACT,
                  rare)
              : plain;
      Bucket bucket =
          new Bucket(
              SampleMetadata.project(SCHEMA.partitionFields(), FIELDS, rows.get(0)),
              i % 4,
              random.oneOf(totals));
      entries.add(
          random.oneIn(3) ? ManifestEntry.delete(bucket, file) : ManifestEntry.add(bucket, file));
    }
    return entries;
  }

  private static DataFileReader<GenericRecord> open(Path file) throws IOException {
    return new DataFileReader<>(file.toFile(), new GenericDatumReader<>());
  }

  private static String avroSchema(Path file) throws IOException {
    try (var reader = open(file)) {
      return reader.getSchema().toString();
    }
  }

  private static long headerLength(Path file) throws IOException {
    try (var reader = open(file)) {
      return reader.previousSync();
    }
  }

  /**
   * Rewrites a file of one record with every record in a union, no optional field, and a new one.
   */
  private long reshape(String name) throws IOException {
    GenericRecord record;
    try (var reader = open(path(name))) {
      record = reshape(reader.next());
    }
    try (var writer = new DataFileWriter<>(new GenericDatumWriter<>())) {
      writer.create(nullable(record.getSchema()), path(name).toFile()).append(record);
    }
    return Files.size(path(name));
  }

  private static GenericRecord reshape(GenericRecord record) {
    List<Schema.Field> fields = new ArrayList<>();
    Map<String, Object> values = new HashMap<>(Map.of("_NEW", Map.of("k", 1.5)));
    fields.add(new Schema.Field("_NEW", Schema.createMap(Schema.create(Schema.Type.DOUBLE))));
    for (Schema.Field field : record.getSchema().getFields()) {
      if (record.get(field.name()) instanceof GenericRecord nested) {
        GenericRecord reshaped = reshape(nested);
        fields.add(new Schema.Field(field.name(), nullable(reshaped.getSchema())));
        values.put(field.name(), reshaped);
      } else if (!field.schema().isUnion() || field.name().equals("_NULL_COUNTS")) {
        fields.add(new Schema.Field(field.name(), field.schema()));
        values.put(field.name(), record.get(field.name()));
      }
    }
    GenericRecord reshaped =
        new GenericData.Record(
            Schema.createRecord(record.getSchema().getName(), null, "other", false, fields));
    values.forEach(reshaped::put);
    return reshaped;
  }

  private static Schema nullable(Schema schema) {
    return Schema.createUnion(Schema.create(Schema.Type.NULL), schema);
  }
}
