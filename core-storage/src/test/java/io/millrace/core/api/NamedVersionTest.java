package io.millrace.core.api;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.millrace.core.MillraceException;
import io.millrace.core.metadata.Tag;
import io.millrace.core.options.Options;
import io.millrace.core.runtime.TaskRunner;
import io.millrace.core.testing.InMemory;
import io.millrace.core.testing.PaimonTable;
import io.millrace.core.testing.Rows;
import io.millrace.core.testing.Tables;
import io.millrace.core.value.Field;
import io.millrace.core.value.Value;
import io.millrace.core.value.predicate.Predicate;
import io.millrace.core.version.TableVersion;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import org.apache.paimon.options.ExpireConfig;
import org.apache.paimon.table.FileStoreTable;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Tags, branches, consumers and watermarks that Paimon made. */
class NamedVersionTest {
  @TempDir(factory = InMemory.class)
  Path directory;

  private PaimonTable paimon;
  private Table table;

  @BeforeEach
  void writeThreeSnapshots() throws Exception {
    paimon = PaimonTable.create(directory, "primary-key=p,k;bucket=1");
    for (int value = 1; value <= 3; value++) {
      paimon.insert(List.of(Rows.of(0, 0, value)));
    }
    table = paimon.inMillrace();
  }

  @Test
  void aTagBeatsASnapshotIdAndOutlivesItsSnapshot() {
    FileStoreTable theirs = paimon.inPaimon();
    theirs.createTag("3", 1);
    theirs.createTag("Q1 été", 2, Duration.ofDays(1));
    theirs
        .newExpireSnapshots()
        .config(ExpireConfig.builder().snapshotRetainMax(1).snapshotRetainMin(1).build())
        .expire();

    assertThat(value(table, Map.of("scan.version", "3"))).isEqualTo(1);
    assertThat(value(table, Map.of("scan.snapshot-id", "3"))).isEqualTo(3);
    assertThat(value(table, Map.of("Scan.Tag-Name", " Q1 été "))).isEqualTo(2);
    assertFails(Map.of("scan.version", "2"), "snapshot 2", "expired");
    assertFails(Map.of("scan.tag-name", "3", "scan.snapshot-id", "3"), "different snapshots");
    Tag retained = table.store().tags().find("Q1 été").orElseThrow();
    assertThat(retained.retention()).isEqualTo(Duration.ofDays(1));
    assertThat(retained.createTime())
        .isEqualTo(theirs.tagManager().getOrThrow("Q1 été").getTagCreateTime());
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "nope",
        "V1",
        "v1/../tag-v1",
        "x/../../snapshot/snapshot-1",
        "b/../branch-b",
        "\0"
      })
  void aNameThatIsNotThereIsTextAndListsThoseThatAre(String name) {
    paimon.inPaimon().createTag("v1", 1);
    paimon.inPaimon().createBranch("b", "v1");

    assertFails(Map.of("scan.tag-name", name), "no tag", "Its tags are: v1.");
    assertFails(Map.of("scan.version", name), "neither a tag nor", "v1", "1 to 3");
    assertFails(Map.of("branch", name), "no branch", "main, b.");
  }

  @Test
  void aDamagedTagIsNamed() throws Exception {
    paimon.inPaimon().createTag("v1", 1);
    Files.writeString(directory.resolve("tag/tag-v1"), "{\"version\": 3, ");

    assertFails(Map.of("scan.version", "v1"), "tag-v1", "damaged");
  }

  @Test
  void aBranchHasItsOwnSnapshotsSchemasAndTags() throws Exception {
    paimon.inPaimon().createTag("v1", 1);
    paimon.inPaimon().createBranch("b", "v1");
    paimon.inPaimon().createBranch("empty");
    paimon.write(List.of(Rows.of(0, 0, 20)), List.of(), "branch=b");
    FileStoreTable theirs = paimon.inPaimon().switchToBranch("b");
    theirs.createTag("own", 2);
    theirs
        .schemaManager()
        .commitChanges(org.apache.paimon.schema.SchemaChange.renameColumn("v", "w"));
    Table branch = table.onBranch("b");

    assertThat(value(branch, Map.of())).isEqualTo(20);
    assertThat(value(table, Map.of("branch", "b", "scan.version", "2"))).isEqualTo(20);
    assertThat(value(table, Map.of("branch", "main", "scan.version", "2"))).isEqualTo(2);
    assertThat(value(branch, Map.of("scan.version", "v1"))).isEqualTo(1);
    assertThat(branch.schema().fields()).extracting(Field::name).containsExactly("p", "k", "w");
    assertThat(branch.store().tags().names()).containsExactly("own", "v1");
    assertThat(table.store().tags().names()).containsExactly("v1");
    assertThat(Tables.read(table.onBranch("empty"))).isEmpty();
    assertThatThrownBy(() -> branch.version(new Options(Map.of("branch", "empty"))))
        .hasMessageContaining("another branch");
  }

  @Test
  void aBranchIsWrittenApartFromMain() {
    paimon.inPaimon().createBranch("b");
    List<List<Object>> onMain = Tables.read(table);
    Table branch = table.onBranch("b");
    Tables.write(branch, List.of(Rows.of(0, 9, 90)));
    branch.compact(TaskRunner.SEQUENTIAL);

    assertThat(Tables.read(branch)).containsExactly(Rows.of(0, 9, 90));
    assertThat(Tables.read(table)).isEqualTo(onMain);
    assertThatThrownBy(() -> table.newWrite(new Options(Map.of("branch", "b"))))
        .hasMessageContaining("'branch' = 'b'");
  }

  @Test
  void aWatermarkNamesTheFirstSnapshotThatReachesIt() throws Exception {
    for (long watermark : List.of(100L, 200L)) {
      try (var commit = paimon.inPaimon().newCommit("stream").ignoreEmptyCommit(false)) {
        commit.commit(new org.apache.paimon.manifest.ManifestCommittable(watermark, watermark));
      }
    }

    assertThat(table.version(new Options(Map.of("scan.watermark", "100"))).snapshot())
        .isEqualTo(table.store().snapshots().find(4).orElseThrow());
    assertThat(table.version(new Options(Map.of("scan.version", "watermark-101"))).snapshot())
        .isEqualTo(table.store().snapshots().find(5).orElseThrow());
    assertFails(Map.of("scan.watermark", "201"), "watermark 201");
  }

  @Test
  void consumersAreListed() {
    paimon
        .inPaimon()
        .consumerManager()
        .resetConsumer("job-1", new org.apache.paimon.consumer.Consumer(2));

    assertThat(table.store().consumers().nextSnapshots()).isEqualTo(Map.of("job-1", 2L));
  }

  private static long value(Table table, Map<String, String> options) {
    TableVersion version = table.version(new Options(options));
    List<List<Object>> rows =
        Tables.read(version, version.schema().fields(), Predicate.always(), 1);
    assertThat(rows).hasSize(1);
    return ((Value) rows.get(0).get(2)).asLong();
  }

  private void assertFails(Map<String, String> options, String... parts) {
    assertThatThrownBy(() -> table.version(new Options(options)))
        .isInstanceOf(MillraceException.class)
        .hasMessageContainingAll(parts);
  }
}
