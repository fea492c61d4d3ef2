package io.millrace.core.format.deletion;

import static io.millrace.core.testing.PaimonTable.FIELDS;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatCode;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.millrace.core.io.Storage;
import io.millrace.core.metadata.FileStats;
import io.millrace.core.metadata.IndexEntry;
import io.millrace.core.metadata.ManifestEntry;
import io.millrace.core.options.Options;
import io.millrace.core.runtime.TaskRunner;
import io.millrace.core.testing.InMemory;
import io.millrace.core.testing.PaimonTable;
import io.millrace.core.testing.Rows;
import io.millrace.core.testing.Tables;
import io.millrace.core.value.AtomicType;
import io.millrace.core.value.Value;
import io.millrace.core.value.predicate.Domain;
import io.millrace.core.value.predicate.Predicate;
import io.millrace.core.version.TableVersion;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.function.IntPredicate;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class AppendTableVectorsTest {
  private static final String VECTORS = "deletion-vectors.enabled=true;";

  @TempDir(factory = InMemory.class)
  Path directory;

  @ParameterizedTest
  @ValueSource(strings = {"", "deletion-vectors.bitmap64=true", "bucket=1;bucket-key=k"})
  void positionsHoldWhenRowGroupsAndPagesAreSkipped(String options) throws Exception {
    PaimonTable table =
        PaimonTable.create(
            directory,
            VECTORS + "file.block-size=32 kb;parquet.page.row.count.limit=500;" + options);
    table.insert(rows(0, 80_000));
    IntPredicate deleted = k -> k % 7 == 0 || (k >= 70_000 && k < 75_000);
    table.mask(file(table, 0), IntStream.range(0, 80_000).filter(deleted).toArray());
    List<List<Object>> expected =
        IntStream.range(0, 80_000)
            .filter(deleted.negate())
            .mapToObj(k -> Rows.of(0, k, k))
            .toList();

    TableVersion version =
        table.inMillrace().version(new Options(Map.of("source.split.open-file-cost", "1 b")));
    Predicate few =
        Predicate.test(
            FIELDS.get(1),
            Domain.in(
                AtomicType.INT,
                LongStream.of(13, 14, 39_998, 39_999, 74_999, 75_000)
                    .mapToObj(Value::ofLong)
                    .toList()));
    assertThat(Tables.read(version, FIELDS, few, 3))
        .containsExactly(
            Rows.of(0, 13, 13), Rows.of(0, 39_999, 39_999), Rows.of(0, 75_000, 75_000));
    Tables.assertSameRows("all", Tables.read(version, FIELDS, Predicate.always(), 3), expected);
    assertThat(version.plan(Predicate.always(), 3).rowCount()).isEqualTo(expected.size());

    assertThat(table.inMillrace().compact(TaskRunner.SEQUENTIAL).orElseThrow().counts().total())
        .isEqualTo(expected.size());
    Tables.assertSameRows("compacted", table.readInPaimon(), expected);
  }

  @Test
  void eachSnapshotHasItsOwnVectorsWhileTheOptionIsOn() throws Exception {
    PaimonTable table = PaimonTable.create(directory, VECTORS);
    table.insert(rows(0, 3));
    table.mask(file(table, 0), 0);
    table.mask(file(table, 0), 1, 2);
    assertThat(table.inMillrace().newestVersion().plan(Predicate.always(), 1).splits()).isEmpty();

    table.alter("deletion-vectors.enabled=false");
    assertThat(Tables.read(table.inMillrace())).isEqualTo(table.readInPaimon()).hasSize(3);
    TableVersion second = table.inMillrace().version(new Options(Map.of("scan.snapshot-id", "2")));
    assertThat(Tables.read(second, FIELDS, Predicate.always(), 1)).isEqualTo(rows(1, 3));
  }

  @ParameterizedTest
  @ValueSource(strings = {"", "deletion-vectors.bitmap64=true"})
  void aCompactionCarriesTheVectorsOfOtherFiles(String options) throws Exception {
    PaimonTable table = PaimonTable.create(directory, VECTORS + "bucket=1;bucket-key=k;" + options);
    table.insert(rows(0, 3));
    table.mask(file(table, 0), 0);

    compactDuring(
        table,
        () -> {
          table.insert(rows(3, 6));
          table.mask(file(table, 3), 1);
        });
    List<List<Object>> expected = IntStream.of(1, 2, 3, 5).mapToObj(k -> Rows.of(0, k, k)).toList();
    assertThat(Tables.read(table.inMillrace())).isEqualTo(expected);
    assertThat(table.readInPaimon()).isEqualTo(expected);
    table.mask(file(table, 3), 0);
    assertThat(table.readInPaimon()).isEqualTo(Tables.read(table.inMillrace())).hasSize(3);
  }

  @ParameterizedTest
  @ValueSource(ints = {0, 3})
  void aCompactionStartsAgainAfterADeleteFromItsFiles(int fileOfDelete) throws Exception {
    PaimonTable table = PaimonTable.create(directory, VECTORS + "bucket=1;bucket-key=k");
    table.insert(rows(0, 3));
    table.insert(rows(3, 6));
    table.mask(file(table, 0), 0);
    ManifestEntry file = file(table, fileOfDelete);

    compactDuring(table, () -> table.mask(file, 2));
    assertThat(Tables.read(table.inMillrace())).hasSize(4);
    assertThat(directory.resolve("p=0/bucket-0").toFile().list()).hasSize(3);
    assertThat(table.inMillrace().newestVersion().files()).hasSize(1);
  }

  @ParameterizedTest
  @ValueSource(strings = {"", "deletion-vectors.bitmap64=true"})
  void anyDamageToAVectorFileNamesIt(String options) throws Exception {
    PaimonTable table = PaimonTable.create(directory, VECTORS + options);
    table.insert(rows(0, 9));
    table.mask(file(table, 0), 1, 5);
    Path path = Path.of(vector(table).file().text());
    byte[] content = Files.readAllBytes(path);

    for (int i = 0; i < content.length; i++) {
      byte[] flipped = content.clone();
      flipped[i] ^= 0x40;
      Files.write(path, flipped);
      // The first byte is the version, and a later one need not be damage.
      assertUnreadable(table, path + (i == 0 ? ": Millrace does not support" : " is damaged"));
      Files.write(path, Arrays.copyOf(content, i));
      assertUnreadable(table, path + " is damaged");
    }
    Files.delete(path);
    assertUnreadable(table, path + " is missing");
  }

  @Test
  void aVectorMustAgreeWithItsEntryAndItsDataFile() throws Exception {
    PaimonTable table = PaimonTable.create(directory, VECTORS);
    table.insert(rows(0, 9));
    table.mask(file(table, 0), 1, 5);
    DeletionVector vector = vector(table);
    IndexEntry.VectorRange range = vector.range();
    DeletionVector miscounted =
        new DeletionVector(
            vector.file(),
            vector.fileLength(),
            new IndexEntry.VectorRange(range.dataFile(), range.offset(), range.length(), 3L));
    Storage storage = table.inMillrace().store().storage();

    assertThatThrownBy(() -> vector.read(storage, 5))
        .hasMessageContainingAll(vector.file().text(), "past the 5 rows");
    assertThatThrownBy(() -> miscounted.read(storage, 9))
        .hasMessageContainingAll(vector.file().text(), "deletes 2 rows where the table records 3");
  }

  @Test
  void aTruncatedOrMissingIndexManifestIsNamed() throws Exception {
    PaimonTable table = PaimonTable.create(directory, VECTORS);
    table.insert(rows(0, 9));
    table.mask(file(table, 0), 1);
    Path path =
        directory.resolve(
            "manifest/" + table.inMillrace().newestVersion().snapshot().manifests().index());
    byte[] content = Files.readAllBytes(path);

    for (int length :
        new int[] {0, 3, content.length / 2, content.length - 17, content.length - 1}) {
      Files.write(path, Arrays.copyOf(content, length));
      assertUnreadable(table, path + " is damaged");
    }
    Files.delete(path);
    assertUnreadable(table, path + " is missing");
  }

  private static void assertUnreadable(PaimonTable table, String message) {
    assertThatThrownBy(() -> Tables.read(table.inMillrace())).hasMessageContaining(message);
  }

  private static void compactDuring(
      PaimonTable table, org.junit.jupiter.api.function.Executable other) {
    table
        .inMillrace()
        .compact(
            new TaskRunner() {
              private boolean isFirst = true;

              @Override
              public <T> List<T> run(String description, List<? extends Task<T>> tasks) {
                if (isFirst) {
                  isFirst = false;
                  assertThatCode(other::execute).doesNotThrowAnyException();
                }
                return SEQUENTIAL.run(description, tasks);
              }
            });
  }

  private static List<List<Object>> rows(int from, int to) {
    return IntStream.range(from, to).mapToObj(k -> Rows.of(0, k, k)).toList();
  }

  private static ManifestEntry file(PaimonTable table, int firstKey) {
    TableVersion version = table.inMillrace().newestVersion();
    return version.files().stream()
        .filter(
            e ->
                Value.ofLong(firstKey)
                    .equals(FileStats.column(e.file(), version.schema(), 1).min()))
        .findAny()
        .orElseThrow();
  }

  private static DeletionVector vector(PaimonTable table) {
    return table
        .inMillrace()
        .newestVersion()
        .deletionVectors()
        .find(file(table, 0).file())
        .orElseThrow();
  }
}
