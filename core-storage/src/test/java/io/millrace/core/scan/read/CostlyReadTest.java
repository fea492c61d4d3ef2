package io.millrace.core.scan.read;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.millrace.core.api.Table;
import io.millrace.core.format.deletion.DeletionVectors;
import io.millrace.core.io.Storage;
import io.millrace.core.options.Options;
import io.millrace.core.scan.plan.ScanPlan;
import io.millrace.core.testing.CostlyFile;
import io.millrace.core.testing.InMemory;
import io.millrace.core.testing.ObservedStorage;
import io.millrace.core.testing.Rows;
import io.millrace.core.testing.Tables;
import io.millrace.core.value.AtomicType;
import io.millrace.core.value.Field;
import io.millrace.core.value.Location;
import io.millrace.core.value.Value;
import io.millrace.core.value.predicate.Domain;
import io.millrace.core.value.predicate.Predicate;
import io.millrace.core.value.predicate.Range;
import io.millrace.core.value.vector.BatchReader;
import io.millrace.core.version.TableVersion;
import java.nio.file.Path;
import java.util.Base64;
import java.util.List;
import java.util.SplittableRandom;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Tables on a store whose requests are costly. */
class CostlyReadTest {
  private static final int ROWS = 30_000;
  private static final List<Field> FIELDS =
      List.of(
          new Field(0, "id", AtomicType.BIGINT),
          new Field(1, "price", AtomicType.BIGINT),
          new Field(2, "note", AtomicType.STRING));
  private static final List<List<Object>> LOAD =
      IntStream.range(0, ROWS).mapToObj(id -> row(id, id)).toList();
  private static final String KEYED = "primary-key=id;bucket=1;write-only=true;";
  private static final Predicate ONE_PRICE =
      Predicate.test(FIELDS.get(1), Domain.in(AtomicType.BIGINT, List.of(Value.ofLong(20_001))));

  @TempDir(factory = InMemory.class)
  Path directory;

  private final List<String> calls = new CopyOnWriteArrayList<>();
  private CostlyFile.Counts counts = new CostlyFile.Counts();

  @ParameterizedTest
  @CsvSource({
    "file.format=parquet;parquet.page.row.count.limit=1000, true",
    "file.format=orc, true",
    "file.format=avro, false",
    "table.log.format=arrow, true",
    "table.log.format=indexed, false"
  })
  void everyFormatTakesFewRequests(String options, boolean prunes) {
    Tables.write(create(options), LOAD);

    Tables.assertSameRows("all", read(FIELDS, Predicate.always()), LOAD);
    assertThat(counts.requests).as("the tail and the rest").hasValue(2);
    long whole = counts.bytes.get();
    assertThat(whole).isGreaterThan(2 << 20);

    assertThat(read(FIELDS.subList(1, 2), Predicate.always())).hasSize(ROWS);
    assertThat(counts.bytes.get()).isLessThanOrEqualTo(prunes ? whole / 2 : whole);

    assertThat(read(FIELDS, ONE_PRICE)).containsExactly(LOAD.get(20_001));
    // In a log, the tested column lies in eight batches, which are requested together.
    assertThat(counts.requests.get()).isLessThanOrEqualTo(options.contains("arrow") ? 10 : 6);
    assertThat(counts.bytes.get()).isLessThanOrEqualTo(prunes ? whole * 2 / 3 : whole);
  }

  @Test
  void theSmallFilesOfAMergeTakeOneRequestEachAndAllAtOnce() {
    Table table = withUpserts(KEYED);
    CountDownLatch all = new CountDownLatch(4);
    List<Boolean> met = new CopyOnWriteArrayList<>();
    counts.duringRequest = file -> met.add(meet(all));

    Tables.assertSameRows("merged", Tables.read(costly()), Tables.read(table));
    assertThat(met).containsExactly(true, true, true, true);
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        KEYED,
        KEYED + "merge-engine=partial-update",
        "primary-key=id;bucket=1;deletion-vectors.enabled=true"
      })
  void cutSectionsAndFiltersGiveTheRowsOfALocalRead(String options) {
    Table table =
        withUpserts(options + ";source.split.target-size=32 kb;source.split.open-file-cost=1 b");
    Predicate cheap = Predicate.test(FIELDS.get(1), Domain.of(new Range(null, Value.ofLong(100))));

    TableVersion version = costly().version(Options.EMPTY);
    assertThat(cuts(version, 1)).isZero();
    assertThat(cuts(version, 4)).isPositive();
    for (Predicate filter : List.of(Predicate.always(), cheap)) {
      Tables.assertSameRows(
          "rows",
          read(FIELDS, filter, 4),
          Tables.read(table.version(Options.EMPTY), FIELDS, filter, 1));
    }
  }

  @Test
  void aReaderThatStopsEarlyLeavesNothingOpen() {
    withUpserts("write-only=true");
    TableVersion version = costly().version(Options.EMPTY);
    ScanPlan plan = version.plan(Predicate.always(), 1);
    ReadSpec spec = version.readSpec(plan, FIELDS, Predicate.always());

    try (BatchReader reader = SplitOpener.open(spec, plan.splits().get(0), new ReadMetrics())) {
      assertThat(reader.next()).isPresent();
      assertThat(counts.open).as("the later files are opened ahead").hasValue(4);
    }

    assertThat(counts.open).hasValue(0);
    assertThat(counts.running).hasValue(0);
  }

  @Test
  void aFailedRequestNamesItsFileAndLeavesNothingOpen() {
    withUpserts(KEYED);
    counts.duringRequest =
        file -> {
          throw ObservedStorage.fault(file);
        };

    assertThatThrownBy(() -> Tables.read(costly()))
        .hasMessageContainingAll("bucket-0/data-", "injected fault");
    assertThat(counts.open).hasValue(0);
  }

  @Test
  void planningAsksNothingAboutKnownManifestsAndSeesEachCommit() {
    Table table = withUpserts(KEYED);
    Table costly = costly();
    Tables.read(costly);
    Tables.write(table, List.of(row(-1, 0)));
    calls.clear();

    assertThat(Tables.read(costly)).contains(row(-1, 0));
    assertThat(calls).filteredOn(call -> call.matches(".* manifest-(?!list).*")).hasSize(1);
  }

  @Test
  void aRepeatedQueryReadsOnlyWhatCanChange() {
    withUpserts(KEYED);
    Table costly = costly();
    Tables.read(costly);
    calls.clear();

    costly.version(Options.EMPTY).plan(Predicate.always(), 1);

    assertThat(calls)
        .containsExactlyInAnyOrder(
            "read LATEST", "exists snapshot-5", "read snapshot-4", "list schema", "read schema-0");
  }

  @Test
  void aTableThatIsMadeAgainIsReadAsItNowIs() {
    withUpserts(KEYED);
    Table costly = costly();
    Tables.read(costly);
    costly.store().storage().deleteTree(costly.location());
    Table again = withUpserts("write-only=true");

    Tables.assertSameRows("rows", Tables.read(costly), Tables.read(again));
  }

  private Table create(String options) {
    return Tables.create(directory, FIELDS, List.of(), Tables.options(options));
  }

  private Table withUpserts(String options) {
    Table table = create(options);
    Tables.write(table, LOAD.subList(0, 2000));
    for (int write = 1; write <= 3; write++) {
      int step = write + 6;
      Tables.write(
          table, IntStream.range(0, 200).mapToObj(i -> row((long) step * i, -step)).toList());
    }
    return table;
  }

  private Table costly() {
    Storage storage =
        new ObservedStorage((call, file) -> calls.add(call + " " + file.name()), counts);
    return Table.open(storage, Location.of(directory), "test").orElseThrow();
  }

  /** Reads with fresh counts. */
  private List<List<Object>> read(List<Field> columns, Predicate filter) {
    return read(columns, filter, 1);
  }

  private List<List<Object>> read(List<Field> columns, Predicate filter, int cores) {
    counts = new CostlyFile.Counts();
    TableVersion version = costly().version(Options.EMPTY);
    ScanPlan plan = version.plan(filter, cores);
    ReadSpec spec = version.readSpec(plan, columns, filter);
    ReadMetrics metrics = new ReadMetrics();
    List<List<Object>> rows =
        plan.splits().stream()
            .flatMap(split -> Rows.drain(SplitOpener.open(spec, split, metrics)).stream())
            .filter(row -> Rows.matches(filter, columns, row))
            .toList();
    assertThat(counts.open).hasValue(0);
    if (!DeletionVectors.areEnabled(version.schema())) {
      assertThat(metrics.bytesRead()).isEqualTo(counts.bytes.get());
    }
    return rows;
  }

  private static long cuts(TableVersion version, int cores) {
    return version.plan(Predicate.always(), cores).splits().stream()
        .flatMap(split -> split.sections().stream())
        .filter(section -> section.to() != null)
        .count();
  }

  private static boolean meet(CountDownLatch all) {
    all.countDown();
    try {
      return all.await(20, TimeUnit.SECONDS);
    } catch (InterruptedException e) {
      throw new IllegalStateException(e);
    }
  }

  private static List<Object> row(long id, long price) {
    byte[] note = new byte[72];
    new SplittableRandom(id).nextBytes(note);
    return Rows.of(id, price, Base64.getEncoder().encodeToString(note));
  }
}
