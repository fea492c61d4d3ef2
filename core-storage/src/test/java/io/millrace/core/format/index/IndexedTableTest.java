package io.millrace.core.format.index;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.millrace.core.api.Table;
import io.millrace.core.io.LocalStorage;
import io.millrace.core.metadata.DataFile;
import io.millrace.core.metadata.ManifestEntry;
import io.millrace.core.options.Options;
import io.millrace.core.runtime.TaskRunner;
import io.millrace.core.scan.plan.ScanPlan;
import io.millrace.core.scan.read.ReadMetrics;
import io.millrace.core.scan.read.SplitOpener;
import io.millrace.core.store.TableStore;
import io.millrace.core.testing.InMemory;
import io.millrace.core.testing.ObservedStorage;
import io.millrace.core.testing.PaimonRows;
import io.millrace.core.testing.Rows;
import io.millrace.core.testing.Tables;
import io.millrace.core.value.AtomicType;
import io.millrace.core.value.Field;
import io.millrace.core.value.Location;
import io.millrace.core.value.MapType;
import io.millrace.core.value.Value;
import io.millrace.core.value.predicate.Domain;
import io.millrace.core.value.predicate.Predicate;
import io.millrace.core.value.table.TableSchema;
import io.millrace.core.version.TableVersion;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.function.BiConsumer;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.paimon.fs.local.LocalFileIO;
import org.apache.paimon.predicate.PredicateBuilder;
import org.apache.paimon.table.FileStoreTable;
import org.apache.paimon.table.FileStoreTableFactory;
import org.apache.paimon.table.sink.BatchTableCommit;
import org.apache.paimon.table.sink.BatchTableWrite;
import org.apache.paimon.table.sink.BatchWriteBuilder;
import org.apache.paimon.table.source.ReadBuilder;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;
import org.roaringbitmap.RoaringBitmap;

/** Indexes at work in tables. Every file spans all codes, so statistics rule nothing out. */
class IndexedTableTest {
  private static final Field ID = new Field(0, "id", AtomicType.INT);
  private static final Field CODE = new Field(1, "code", AtomicType.INT);
  private static final List<Field> FIELDS = List.of(ID, CODE);
  private static final String EMBEDDED = "1 mb";
  private static final String SIDECAR = "0 b";
  private static final Map<String, String> KEYED = Map.of("primary-key", "id", "bucket", "1");

  @TempDir(factory = InMemory.class)
  Path directory;

  private final List<String> opened = new ArrayList<>();

  @ParameterizedTest
  @EnumSource
  void embeddedIndexesDropFilesFromThePlan(IndexKind kind) {
    Table table = create(kind, EMBEDDED, Map.of());
    IntStream.range(0, 3).forEach(file -> Tables.write(table, rowsOfFile(file)));

    assertThat(plannedFiles(table.version(Options.EMPTY), code(31))).isEqualTo(1);
    assertThat(read(code(31))).containsExactly(Rows.of(110, 31));
    assertThat(plannedFiles(table.version(withoutIndexes()), code(31))).isEqualTo(3);
    assertThat(files(".index")).isEmpty();
  }

  @ParameterizedTest
  @EnumSource
  void sidecarsKeepDataFilesShutAndAreOpenedOnlyForTheirColumns(IndexKind kind) {
    Table table = create(kind, SIDECAR, Map.of());
    IntStream.range(0, 3).forEach(file -> Tables.write(table, rowsOfFile(file)));

    assertThat(read(code(31))).containsExactly(Rows.of(110, 31));
    assertThat(opened).filteredOn(name -> name.endsWith(".parquet")).hasSize(1);
    assertThat(opened).filteredOn(name -> name.endsWith(".index")).hasSize(3);

    assertThat(read(equalTo(ID, 110))).containsExactly(Rows.of(110, 31));
    assertThat(opened).noneMatch(name -> name.endsWith(".index"));
  }

  @ParameterizedTest
  @EnumSource(names = {"BITMAP", "RANGE_BITMAP"})
  void bitmapsSelectRowsWithinAFile(IndexKind kind) {
    Table table = create(kind, SIDECAR, Map.of());
    // Most rows match, so that without an index the scan would let whole batches through.
    Tables.write(table, IntStream.range(0, 20_000).mapToObj(i -> Rows.of(i, i % 10)).toList());
    Predicate filter =
        Predicate.test(CODE, Domain.equalTo(AtomicType.INT, Value.ofLong(4)).otherValues());

    assertThat(rowsReturned(table.version(Options.EMPTY), filter)).isEqualTo(18_000);
    assertThat(rowsReturned(table.version(withoutIndexes()), filter)).isGreaterThan(18_000);
  }

  @ParameterizedTest
  @CsvSource({
    "BITMAP, 0 b",
    "BITMAP, 1 mb",
    "RANGE_BITMAP, 0 b",
    "BLOOM_FILTER, 0 b",
    "BLOOM_FILTER, 1 mb"
  })
  void anOldVersionOfAKeyNeverReappears(IndexKind kind, String threshold) {
    Map<String, String> options = new HashMap<>(KEYED);
    options.put(kind.columnsOption().key(), "id,code");
    Table table = create(kind, threshold, options);
    Random random = new Random(7);
    Map<Integer, List<Object>> model = new HashMap<>();
    for (int commit = 0; commit < 5; commit++) {
      List<List<Object>> rows = new ArrayList<>();
      for (int i = 0; i < 12; i++) {
        int id = random.nextInt(20);
        rows.add(Rows.of(id, random.nextInt(25)));
        model.put(id, rows.get(i));
      }
      Tables.write(table, rows);
      if (commit == 2) {
        table.compact(TaskRunner.SEQUENTIAL);
      }
    }

    for (int value = 0; value < 25; value++) {
      for (Predicate filter : List.of(code(value), equalTo(ID, value))) {
        assertThat(read(filter))
            .as("%s", filter)
            .containsExactlyInAnyOrderElementsOf(
                model.values().stream().filter(row -> Rows.matches(filter, FIELDS, row)).toList());
      }
    }
    assertThat(table.version(Options.EMPTY).files())
        .extracting(entry -> entry.file().rare())
        .doesNotContain(DataFile.Rare.NONE);
  }

  @ParameterizedTest
  @CsvSource({"BITMAP, 0 b", "BITMAP, 1 mb", "RANGE_BITMAP, 0 b", "BLOOM_FILTER, 0 b"})
  void paimonAndMillracePruneByEachOthersIndexes(IndexKind kind, String threshold)
      throws Exception {
    Table table = create(kind, threshold, Map.of());
    Tables.write(table, rowsOfFile(0));
    Tables.write(table, rowsOfFile(1));
    paimonWrite(rowsOfFile(2));

    ReadBuilder builder =
        paimon()
            .newReadBuilder()
            .withFilter(new PredicateBuilder(PaimonRows.toRowType(FIELDS)).equal(1, 31));
    assertThat(PaimonRows.drain(FIELDS, builder.newRead().createReader(builder.newScan().plan())))
        .contains(Rows.of(110, 31))
        .isSubsetOf(kind == IndexKind.BLOOM_FILTER ? rowsOfFile(1) : List.of(Rows.of(110, 31)));

    assertThat(read(code(31))).containsExactly(Rows.of(110, 31));
    assertThat(opened).filteredOn(name -> name.endsWith(".parquet")).hasSize(1);
    assertThat(read(code(32))).containsExactly(Rows.of(210, 32));
  }

  @Test
  void indexesThatOnlyPaimonWritesAreIgnored() throws Exception {
    Field tags = new Field(2, "tags", MapType.of(AtomicType.STRING.notNull(), AtomicType.INT));
    create(IndexKind.BITMAP, EMBEDDED, Map.of());
    evolve(
        List.of(ID, CODE, tags),
        Map.of("file-index.bsi.columns", "id", "file-index.bitmap.columns", "code,tags[a]"));
    paimonWrite(List.of(Rows.of(1, 1, null), Rows.of(3, 3, null)));
    Tables.write(Tables.open(directory), List.of(Rows.of(2, 2, null)));

    assertThat(read(equalTo(ID, 3))).containsExactly(Rows.of(3, 3));
    assertThat(read(code(2))).containsExactly(Rows.of(2, 2));
    assertThat(opened).filteredOn(name -> name.endsWith(".parquet")).hasSize(1);
  }

  @ParameterizedTest
  @ValueSource(strings = {EMBEDDED, SIDECAR})
  void anIndexFollowsItsColumnThroughRenamesButNotThroughAChangeOfType(String threshold) {
    Tables.write(create(IndexKind.BITMAP, threshold, Map.of()), rowsOfFile(1));
    List<Field> swapped = List.of(ID.withName("code"), CODE.withName("id"));
    TableVersion version = evolve(swapped, Map.of()).version(Options.EMPTY);

    assertThat(Tables.read(version, swapped, equalTo(swapped.get(0), 110), 1)).hasSize(1);
    assertThat(Tables.read(version, swapped, equalTo(swapped.get(1), 31), 1)).hasSize(1);

    Field text = CODE.withType(AtomicType.STRING);
    ManifestEntry entry = version.files().get(0);
    try (FileIndex index =
        FileIndex.of(
                version.schema(),
                version.fileSchema(0),
                entry.file(),
                version.paths().dataFile(entry.bucket(), entry.file()),
                version.table().storage()::open)
            .orElseThrow()) {
      Predicate filter =
          Predicate.test(text, Domain.equalTo(AtomicType.STRING, Value.ofString("31")));
      assertThat(index.candidates(filter, RoaringBitmap.bitmapOfRange(0, 100))).hasSize(100);
    }
  }

  @Test
  void aTruncatedOrMissingSidecarFailsTheQueryByName() throws IOException {
    Table table = create(IndexKind.BLOOM_FILTER, SIDECAR, Map.of());
    Tables.write(table, rowsOfFile(1));
    Path sidecar = files(".index").get(0);

    Files.write(sidecar, Arrays.copyOf(Files.readAllBytes(sidecar), 100));
    assertThatThrownBy(() -> read(code(31)))
        .hasMessageContainingAll(sidecar.toString(), "damaged", "file-index.read.enabled");
    Files.delete(sidecar);
    assertThatThrownBy(() -> read(code(31)))
        .hasMessageContainingAll(sidecar.toString(), "missing", "file-index.read.enabled");
    assertThat(Tables.read(table.version(withoutIndexes()), FIELDS, code(31), 1)).hasSize(1);
  }

  @ParameterizedTest
  @ValueSource(strings = {".index", "manifest-"})
  void aFailedWriteLeavesNoSidecar(String failingFile) {
    create(IndexKind.BITMAP, SIDECAR, Map.of("target-file-size", "1 b"));
    int[] sidecars = {0};
    Table table =
        observed(
            (call, file) -> {
              boolean isCreated = call.equals("create");
              sidecars[0] += isCreated && file.name().endsWith(".index") ? 1 : 0;
              if (isCreated && sidecars[0] > 1 && file.name().contains(failingFile)) {
                throw ObservedStorage.fault(file);
              }
            });

    assertThatThrownBy(() -> Tables.write(table, rowsOfFile(0), 1, 30))
        .hasMessageContaining("injected fault");
    assertThat(files(".index")).isEmpty();
    assertThat(files(".parquet")).isEmpty();
  }

  @Test
  void filesMergedBeforeACommitTakeTheirSidecarsAlong() {
    Tables.write(create(IndexKind.BITMAP, SIDECAR, KEYED), rowsOfFile(0), 4, 10);

    assertThat(files(".index")).containsExactly(Path.of(files(".parquet").get(0) + ".index"));
  }

  private static List<List<Object>> rowsOfFile(int file) {
    return IntStream.range(0, 100).mapToObj(i -> Rows.of(100 * file + i, 3 * i + file)).toList();
  }

  private static Predicate code(int value) {
    return equalTo(CODE, value);
  }

  private static Predicate equalTo(Field column, int value) {
    return Predicate.test(column, Domain.equalTo(AtomicType.INT, Value.ofLong(value)));
  }

  private static Options withoutIndexes() {
    return new Options(Map.of("file-index.read.enabled", "false"));
  }

  private static long plannedFiles(TableVersion version, Predicate filter) {
    return version.plan(filter, 1).filesRead();
  }

  private static long rowsReturned(TableVersion version, Predicate filter) {
    ScanPlan plan = version.plan(filter, 1);
    ReadMetrics metrics = new ReadMetrics();
    plan.splits()
        .forEach(
            split ->
                Rows.drain(
                    SplitOpener.open(version.readSpec(plan, FIELDS, filter), split, metrics)));
    return metrics.rowsRead();
  }

  private Table create(IndexKind kind, String threshold, Map<String, String> more) {
    Map<String, String> options = new HashMap<>(more);
    options.putIfAbsent(kind.columnsOption().key(), "code");
    options.put("file-index.in-manifest-threshold", threshold);
    return Tables.create(directory, FIELDS, List.of(), options);
  }

  /** Publishes the next schema unchecked, as Paimon's ALTER might. */
  private Table evolve(List<Field> fields, Map<String, String> options) {
    TableStore stored =
        Table.open(new LocalStorage(false), Location.of(directory), "t").orElseThrow().store();
    TableSchema old = stored.schema();
    Options merged = old.options().with(options);
    stored
        .commitLog()
        .publish(
            new TableSchema(1, fields, fields.size() - 1, List.of(), List.of(), merged, null, 0));
    return Tables.open(directory);
  }

  private Table observed(BiConsumer<String, Location> observer) {
    return Table.open(new ObservedStorage(observer), Location.of(directory), "test").orElseThrow();
  }

  private List<List<Object>> read(Predicate filter) {
    opened.clear();
    Table table =
        observed(
            (call, file) -> {
              if (call.equals("open") && file.name().startsWith("data-")) {
                opened.add(file.name());
              }
            });
    return Tables.read(table.version(Options.EMPTY), FIELDS, filter, 1);
  }

  private List<Path> files(String suffix) {
    try (Stream<Path> files = Files.walk(directory)) {
      return files.filter(file -> file.toString().endsWith(suffix)).toList();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  private FileStoreTable paimon() {
    return FileStoreTableFactory.create(
        new LocalFileIO(), new org.apache.paimon.fs.Path(directory.toString()));
  }

  private void paimonWrite(List<List<Object>> rows) throws Exception {
    FileStoreTable table = paimon();
    List<Field> fields = PaimonRows.fromRowType(table.rowType());
    BatchWriteBuilder builder = table.newBatchWriteBuilder();
    try (BatchTableWrite write = builder.newWrite();
        BatchTableCommit commit = builder.newCommit()) {
      for (List<Object> row : rows) {
        write.write(PaimonRows.toRow(fields, row));
      }
      commit.commit(write.prepareCommit());
    }
  }
}
