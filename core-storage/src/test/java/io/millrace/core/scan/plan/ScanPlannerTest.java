package io.millrace.core.scan.plan;

import static io.millrace.core.testing.SampleMetadata.schema;
import static org.assertj.core.api.Assertions.assertThat;

import io.millrace.core.metadata.BinaryRow;
import io.millrace.core.metadata.Bucket;
import io.millrace.core.metadata.DataFile;
import io.millrace.core.metadata.ManifestEntry;
import io.millrace.core.metadata.RowStats;
import io.millrace.core.testing.InMemory;
import io.millrace.core.testing.Rows;
import io.millrace.core.testing.SampleMetadata;
import io.millrace.core.value.ArrayType;
import io.millrace.core.value.AtomicType;
import io.millrace.core.value.Field;
import io.millrace.core.value.Value;
import io.millrace.core.value.predicate.Domain;
import io.millrace.core.value.predicate.Predicate;
import io.millrace.core.value.table.TableSchema;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ScanPlannerTest {
  private static final Field ID = new Field(0, "id", AtomicType.INT);
  private static final Field PRICE = new Field(1, "price", AtomicType.INT);
  private static final List<Field> FIELDS = List.of(ID, PRICE);

  @TempDir(factory = InMemory.class)
  Path directory;

  @Test
  void keepsARuledOutFileOnlyWhereItCouldHideAMatch() {
    ModelTable table = keyTable();
    table.write(1, rows(0, 10, 8));
    table.write(1, rows(9, 20, 32));
    table.write(1, rows(15, 30, 32));

    ScanPlan plan = table.plan(equal(PRICE, 8), 1);

    assertThat(files(plan)).map(PlannedFile::mayMatch).containsExactly(true, false);
    assertThat(files(plan))
        .allMatch(file -> file.meta().valueStats().stats().equals(RowStats.EMPTY));
    assertThat(table.read(plan)).isEqualTo(rows(0, 9, 8));
    assertThat(
            List.of(
                plan.rowCount(),
                plan.bytes(),
                plan.filesRead(),
                plan.filesSkipped(),
                plan.rowsSkipped()))
        .containsExactly(10L, 10_000L, 2L, 1L, 15L);
    assertThat(files(table.plan(equal(ID, 3), 1))).hasSize(1);
    assertThat(table.plan(equal(PRICE, 99), 1).splits()).isEmpty();
  }

  @Test
  void opensNoManifestOfOtherPartitions() {
    TableSchema schema = schema(FIELDS, "partition", "price");
    ModelTable table = new ModelTable(directory, schema);
    table.write(-1, rows(0, 3, 1));
    List<ManifestEntry> wanted = new ArrayList<>(table.write(-1, rows(0, 3, 2)));
    wanted.addAll(table.write(-1, List.of(Rows.of(1, null))));
    table.store().delete(table.manifests().get(0).name());
    Set<BinaryRow> partitions =
        wanted.stream().map(entry -> entry.bucket().partition()).collect(Collectors.toSet());

    assertThat(table.read(table.plan(equal(PRICE, 2), 1))).isEqualTo(rows(0, 3, 2));
    assertThat(LiveFiles.inPartitions(table.table(), table.snapshot(), partitions))
        .isEqualTo(wanted);
  }

  @Test
  void hashesWithTheBucketCountOfEachFile() {
    ModelTable table = bucketedTable(ID);
    table.write(8, rows(0, 100, 1));
    table.write(6, rows(0, 100, 2));

    ScanPlan plan = table.plan(equal(ID, 42), 1);

    assertThat(files(plan)).hasSize(2);
    assertThat(table.read(plan)).contains(Rows.of(42, 1), Rows.of(42, 2));
  }

  @Test
  void prunesNoBucketForNaNOrAfterTheKeyChangedType() {
    Field real = ID.withType(AtomicType.DOUBLE);
    ModelTable reals = bucketedTable(real);
    reals.write(4, IntStream.range(0, 50).mapToObj(id -> Rows.of(id * 1.0, 0)).toList());
    Field wide = ID.withType(AtomicType.BIGINT);
    ModelTable widened = bucketedTable(ID);
    widened.write(4, rows(-50, 0, 0));
    widened.alter(wide, PRICE);

    assertThat(
            files(
                reals.plan(
                    Predicate.test(
                        real, Domain.equalTo(AtomicType.DOUBLE, Value.ofDouble(Double.NaN))),
                    1)))
        .hasSize(4);
    assertThat(files(widened.plan(equal(wide, -7), 1))).hasSize(4);
  }

  @Test
  void aRemovalCancelsItsAdditionWhateverItsBucketCount() {
    ModelTable table = bucketedTable(ID);
    ManifestEntry added = table.write(1, rows(0, 10, 1)).get(0);
    table.commit(List.of(ManifestEntry.delete(new Bucket(BinaryRow.EMPTY, 0, 1000), added.file())));

    assertThat(table.plan(equal(ID, 3), 1).splits()).isEmpty();
  }

  @Test
  void followsAChangeOfLevelAndIgnoresPostponedFiles() {
    ModelTable table = keyTable();
    ManifestEntry added = table.write(1, rows(0, 10, 1)).get(0);
    table.commit(
        List.of(
            ManifestEntry.delete(added.bucket(), added.file()),
            ManifestEntry.add(added.bucket(), added.file().atLevel(5)),
            ManifestEntry.add(new Bucket(BinaryRow.EMPTY, -2, -2), added.file())));

    assertThat(files(table.plan(Predicate.always(), 1)))
        .map(file -> file.meta().level())
        .containsExactly(5);
  }

  @Test
  void matchesStatisticsByFieldIdAndType() {
    ModelTable table = new ModelTable(directory, schema(FIELDS));
    table.write(-1, rows(0, 10, 500));
    Field widened = new Field(0, "price", AtomicType.BIGINT);
    Field rescaled = new Field(1, "cost", AtomicType.decimal(12, 2));
    Field added = new Field(2, "id", AtomicType.INT);
    table.alter(added, rescaled, widened);

    assertThat(table.plan(equal(widened, 5), 1).fileSchemas()).containsOnlyKeys(0L);
    assertThat(table.plan(equal(widened, 500), 1).splits()).isEmpty();
    assertThat(table.plan(equal(rescaled, 50_000), 1).splits()).hasSize(1);
    assertThat(table.plan(equal(added, 5), 1).splits()).isEmpty();
    assertThat(table.plan(Predicate.test(added, Domain.NULL), 1).splits()).hasSize(1);
  }

  @Test
  void ordersABucketOfAnAppendTableBySequenceNumber() {
    ModelTable table = bucketedTable(ID);
    table.write(1, rows(0, 2, 1));
    table.write(1, rows(0, 2, 2));
    Collections.reverse(table.manifests());

    assertThat(table.read(table.plan(Predicate.always(), 2)))
        .map(row -> ((Value) row.get(1)).asLong())
        .containsExactly(1L, 1L, 2L, 2L);
  }

  @Test
  void cutsOneLargeSectionForEveryCore() {
    ModelTable table = keyTable("source.split.open-file-cost", "1 kb");
    for (int from = 0; from < 400; from += 100) {
      table.write(1, rows(from, from + 100, 1));
    }
    table.write(1, IntStream.range(0, 134).mapToObj(id -> Rows.of(id * 3, 2)).toList());

    ScanPlan plan = table.plan(Predicate.always(), 8);

    assertThat(plan.splits())
        .hasSize(8)
        .allSatisfy(
            split -> {
              ScanPlan one = new ScanPlan(List.of(split), Map.of(), 0, 0, 0, 0, 0);
              assertThat(table.read(one)).hasSize(50);
              assertThat(files(one)).hasSizeBetween(2, 3);
            });
  }

  @ParameterizedTest
  @CsvSource({
    // files of 100 kB, open cost, target size, cores, splits
    "1, 4 mb, 128 mb, 8, 1",
    "40, 4 mb, 128 mb, 2, 2",
    "3, 1 kb, 128 mb, 2, 2",
    "12, 1 kb, 250 kb, 3, 6",
    "1, 4 mb, 10 kb, 2, 10"
  })
  void makesEqualSplitsInWholeRounds(
      int files, String openCost, String target, int cores, int splits) {
    ModelTable table =
        new ModelTable(
            directory,
            schema(
                FIELDS,
                "source.split.open-file-cost",
                openCost,
                "source.split.target-size",
                target));
    IntStream.range(0, files).forEach(file -> table.write(-1, rows(0, 100, file)));

    assertThat(table.plan(Predicate.always(), cores).splits())
        .hasSize(splits)
        .allSatisfy(
            split ->
                assertThat(table.read(new ScanPlan(List.of(split), Map.of(), 0, 0, 0, 0, 0)))
                    .hasSize(files * 100 / splits));
  }

  @Test
  void groupsFilesThatShareOrChainKeys() {
    TableSchema schema = schema(FIELDS, "primary-key", "id");
    List<DataFile> files =
        Stream.of(rows(21, 30, 0), rows(2, 4, 0), rows(0, 11, 0), rows(10, 21, 0))
            .map(rows -> SampleMetadata.file(schema, rows, 0, 1))
            .toList();

    assertThat(Sections.of(schema.keyFields(), files))
        .containsExactly(List.of(files.get(2), files.get(1), files.get(3)), List.of(files.get(0)));
  }

  @Test
  void estimatesDecodedSizes() {
    Field text = new Field(2, "text", AtomicType.STRING);
    Field tags = new Field(3, "tags", new ArrayType(AtomicType.INT, true));
    ScanPlan plan =
        new ScanPlan(
            List.of(), Map.of(0L, schema(List.of(ID, text, tags))), 1000, 500_000, 1, 0, 0);

    assertThat(plan.decodedBytes(FIELDS)).isEqualTo(8000);
    assertThat(plan.decodedBytes(List.of(text)))
        .isBetween(plan.bytes(), plan.decodedBytes(List.of(text, tags)));
    assertThat(plan.decodedBytes(List.of())).isPositive();
    assertThat(ScanPlan.EMPTY.decodedBytes(List.of(text))).isZero();
  }

  private ModelTable keyTable(String... options) {
    return new ModelTable(
        directory,
        schema(
            FIELDS,
            Stream.concat(Stream.of("primary-key", "id", "bucket", "1"), Stream.of(options))
                .toArray(String[]::new)));
  }

  private ModelTable bucketedTable(Field key) {
    return new ModelTable(
        directory,
        schema(
            List.of(key, PRICE), "bucket", "6", "bucket-key", "id", "metadata.stats-mode", "none"));
  }

  private static List<List<Object>> rows(int fromId, int toId, int price) {
    return IntStream.range(fromId, toId).mapToObj(id -> Rows.of(id, price)).toList();
  }

  private static Predicate equal(Field column, long value) {
    return Predicate.test(column, Domain.equalTo(column.atomicType(), Value.ofLong(value)));
  }

  private static List<PlannedFile> files(ScanPlan plan) {
    return plan.splits().stream()
        .flatMap(split -> split.sections().stream())
        .flatMap(section -> section.files().stream())
        .toList();
  }
}
