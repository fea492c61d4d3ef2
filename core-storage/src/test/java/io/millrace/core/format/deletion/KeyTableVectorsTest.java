package io.millrace.core.format.deletion;

import static io.millrace.core.testing.PaimonTable.FIELDS;
import static org.assertj.core.api.Assertions.assertThat;

import io.millrace.core.api.Table;
import io.millrace.core.commit.Change;
import io.millrace.core.commit.Committer;
import io.millrace.core.metadata.ManifestEntry;
import io.millrace.core.metadata.Snapshot;
import io.millrace.core.options.Options;
import io.millrace.core.runtime.TaskRunner;
import io.millrace.core.scan.plan.ScanPlan;
import io.millrace.core.scan.plan.Section;
import io.millrace.core.testing.InMemory;
import io.millrace.core.testing.PaimonRows;
import io.millrace.core.testing.PaimonTable;
import io.millrace.core.testing.Rows;
import io.millrace.core.testing.Tables;
import io.millrace.core.value.Value;
import io.millrace.core.value.predicate.Domain;
import io.millrace.core.value.predicate.Predicate;
import io.millrace.core.value.predicate.Range;
import io.millrace.core.version.TableVersion;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.OptionalLong;
import java.util.Random;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class KeyTableVectorsTest {
  private static final String KEYED = "primary-key=p,k;bucket=1;";
  private static final String VECTORS = KEYED + "deletion-vectors.enabled=true;";

  @TempDir(factory = InMemory.class)
  Path directory;

  @ParameterizedTest
  @CsvSource({
    "1, ''",
    "2, deletion-vectors.bitmap64=true",
    "3, index-file-in-data-file-dir=true;target-file-size=8 kb"
  })
  void randomHistoriesOfBothEnginesEqualTheModel(long seed, String options) throws Exception {
    PaimonTable table =
        PaimonTable.create(
            directory,
            VECTORS + "file.block-size=4 kb;parquet.page.row.count.limit=100;" + options);
    Random random = new Random(seed);
    Map<List<Object>, List<Object>> model = new HashMap<>();
    boolean sawVectors = false;
    for (int step = 0; step < 8; step++) {
      int from = step == 0 ? 0 : random.nextInt(5000);
      List<List<Object>> upserts =
          step == 0
              ? IntStream.range(0, 12_000).mapToObj(i -> Rows.of(i % 2, i / 2, i / 2)).toList()
              : randomRows(random, from);
      List<List<Object>> deletes = step % 3 == 1 ? randomRows(random, from) : List.of();
      if (step % 3 == 2) {
        Tables.write(table.inMillrace(), upserts);
      } else {
        table.write(upserts, deletes, step == 7 ? "write-only=true" : "");
      }
      upserts.forEach(row -> model.put(row.subList(0, 2), row));
      deletes.forEach(row -> model.remove(row.subList(0, 2)));

      TableVersion version =
          table.inMillrace().version(new Options(Map.of("source.split.open-file-cost", "1 b")));
      sawVectors |= sections(version.plan(Predicate.always(), 1)).anyMatch(this::hasVector);
      for (Predicate filter :
          List.of(Predicate.always(), between(1, from + 200, 300), between(2, from, 700))) {
        Tables.assertSameRows(
            "seed %d, step %d, %s".formatted(seed, step, filter),
            Tables.read(version, FIELDS, filter, 1 + step),
            model.values().stream().filter(row -> Rows.matches(filter, FIELDS, row)).toList());
      }
    }
    assertThat(sawVectors).isTrue();

    Snapshot compacted = table.inMillrace().compact(TaskRunner.SEQUENTIAL).orElseThrow();
    assertThat(sections(plan(table, Predicate.always()))).noneMatch(this::hasVector);
    assertThat(compacted.counts().total()).isEqualTo(model.size());
    Tables.assertSameRows("compacted", table.readInPaimon(), List.copyOf(model.values()));
    table.insert(List.of(Rows.of(0, 5999, -1)));
    model.put(Rows.of(0, 5999), Rows.of(0, 5999, -1));
    Tables.assertSameRows("Paimon's", table.readInPaimon(), List.copyOf(model.values()));
    Tables.assertSameRows("ours", Tables.read(table.inMillrace()), List.copyOf(model.values()));
  }

  @Test
  void onlyFilesThatOverlapLevelZeroAreMerged() throws Exception {
    PaimonTable table = PaimonTable.create(directory, VECTORS);
    table.insert(IntStream.range(0, 1000).mapToObj(k -> Rows.of(0, k, k)).toList());
    table.insert(List.of(Rows.of(0, 10, -1), Rows.of(0, 20, -1)));
    assertThat(sections(plan(table, Predicate.always())).map(Section::exactRowCount))
        .containsExactly(OptionalLong.of(998), OptionalLong.of(2));
    assertThat(plan(table, between(2, 500, 1)).filesRead()).isOne();

    TableVersion finelyCut =
        table.inMillrace().version(new Options(Map.of("source.split.open-file-cost", "1 b")));
    assertThat(sections(finelyCut.plan(Predicate.always(), 8)).map(Section::exactRowCount))
        .contains(OptionalLong.empty());
    assertThat(finelyCut.plan(Predicate.always(), 8).rowCount()).isEqualTo(1000);

    table.alter("write-only=true");
    Tables.write(table.inMillrace(), List.of(Rows.of(0, 500, -2)));
    ScanPlan plan = plan(table, Predicate.always());
    assertThat(sections(plan).map(section -> section.files().size())).containsExactly(2, 1);
    assertThat(sections(plan).map(Section::exactRowCount)).contains(OptionalLong.empty());
    assertThat(Tables.read(table.inMillrace())).hasSize(1000).contains(Rows.of(0, 500, -2));
  }

  @Test
  void filesWrittenWhileVectorsWereOffAreStillMerged() throws Exception {
    PaimonTable table = PaimonTable.create(directory, KEYED);
    for (int level = 5; level > 3; level--) {
      Tables.write(table.inMillrace(), List.of(Rows.of(0, 1, level)));
      ManifestEntry newest =
          table.inMillrace().newestVersion().files().stream()
              .filter(entry -> entry.file().level() == 0)
              .findAny()
              .orElseThrow();
      List<ManifestEntry> promotion =
          List.of(
              ManifestEntry.delete(newest.bucket(), newest.file()),
              ManifestEntry.add(newest.bucket(), newest.file().atLevel(level)));
      new Committer(table.inMillrace().store())
          .commit(Change.compaction(promotion, DeletionVectors.NONE));
    }
    table.alter("deletion-vectors.enabled=true");
    assertThat(Tables.read(table.inMillrace())).containsExactly(Rows.of(0, 1, 4));
  }

  @Test
  void aTopLevelFileWithAVectorIsRewritten() throws Exception {
    PaimonTable table = PaimonTable.create(directory, VECTORS);
    table.insert(IntStream.range(0, 1000).mapToObj(k -> Rows.of(0, k, k)).toList());
    table.write(List.of(), List.of(Rows.of(0, 7, 7)), "");

    Snapshot compacted = table.inMillrace().compact(TaskRunner.SEQUENTIAL).orElseThrow();
    assertThat(compacted.counts().total()).isEqualTo(999);
    assertThat(compacted.manifests().index()).isNull();
    assertThat(table.readInPaimon()).hasSize(999).doesNotContain(Rows.of(0, 7, 7));
    assertThat(table.inMillrace().compact(TaskRunner.SEQUENTIAL)).isEmpty();
  }

  @Test
  void hashIndexesSurviveTheRemovalOfVectors() throws Exception {
    PaimonTable table =
        PaimonTable.create(directory, "primary-key=p,k;deletion-vectors.enabled=true");
    for (int count : new int[] {1000, 1}) {
      table.write(
          "",
          write -> {
            for (int k = 0; k < count; k++) {
              write.write(PaimonRows.toRow(FIELDS, Rows.of(0, k, count)), 3);
            }
          });
    }
    assertThat(Tables.read(table.inMillrace())).hasSize(1000).contains(Rows.of(0, 0, 1));

    TableVersion version = table.inMillrace().newestVersion();
    Table ours = Table.of(version.table());
    String before = version.snapshot().manifests().index();
    String after = ours.compact(TaskRunner.SEQUENTIAL).orElseThrow().manifests().index();

    org.apache.paimon.manifest.IndexManifestFile indexes =
        table.inPaimon().store().indexManifestFileFactory().create();
    assertThat(indexes.read(before)).hasSize(2);
    assertThat(indexes.read(after))
        .singleElement()
        .isIn(indexes.read(before))
        .returns("HASH", entry -> entry.indexFile().indexType());
  }

  private static List<List<Object>> randomRows(Random random, int from) {
    return Stream.generate(
            () -> Rows.of(random.nextInt(2), from + random.nextInt(1000), random.nextInt(6000)))
        .limit(200)
        .toList();
  }

  private static Predicate between(int column, int from, int count) {
    return Predicate.test(
        FIELDS.get(column),
        Domain.of(new Range(Value.ofLong(from), Value.ofLong(from + (long) count))));
  }

  private static ScanPlan plan(PaimonTable table, Predicate filter) {
    return table.inMillrace().newestVersion().plan(filter, 1);
  }

  private static Stream<Section> sections(ScanPlan plan) {
    return plan.splits().stream().flatMap(split -> split.sections().stream());
  }

  private boolean hasVector(Section section) {
    return section.files().stream().anyMatch(file -> file.vector() != null);
  }
}
