package io.millrace.core.tier;

import static org.assertj.core.api.Assertions.assertThat;

import io.millrace.core.api.Table;
import io.millrace.core.maintenance.Expiry;
import io.millrace.core.maintenance.expire.Orphans;
import io.millrace.core.options.Options;
import io.millrace.core.runtime.TaskRunner;
import io.millrace.core.testing.InMemory;
import io.millrace.core.testing.PaimonRows;
import io.millrace.core.testing.PaimonTable;
import io.millrace.core.testing.Rows;
import io.millrace.core.testing.Tables;
import io.millrace.core.value.predicate.Predicate;
import io.millrace.core.version.TableVersion;
import java.io.ByteArrayOutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.FileTime;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.stream.IntStream;
import org.apache.paimon.io.CompactIncrement;
import org.apache.paimon.io.DataFileMeta;
import org.apache.paimon.io.DataIncrement;
import org.apache.paimon.table.sink.BatchTableCommit;
import org.apache.paimon.table.sink.BatchTableWrite;
import org.apache.paimon.table.sink.BatchWriteBuilder;
import org.apache.paimon.table.sink.CommitMessage;
import org.apache.paimon.table.sink.CommitMessageImpl;
import org.apache.paimon.utils.CompactedChangelogPathResolver;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Changelog files as Flink leaves them under {@code precommit-compact}. */
class JoinedChangelogTest {
  private static final int KEYS = 30;

  @TempDir(factory = InMemory.class)
  Path directory;

  @ParameterizedTest
  @ValueSource(strings = {"parquet", "orc", "avro"})
  void theyAreReadTieredAndExpired(String format) throws Exception {
    Tiered tiered =
        new Tiered(
            directory, "primary-key=p,k;bucket=3;changelog-producer=input;file.format=" + format);
    commit(tiered.hot, 1, format);
    commit(tiered.hot, 2, format);
    assertChanges(tiered.table());
    assertThat(joined(tiered.hot)).hasSize(2);

    Path bucket = joined(tiered.hot).get(0).getParent();
    Files.writeString(bucket.resolve("tmp-compacted-changelog-" + UUID.randomUUID()), "x");
    Files.writeString(
        bucket.resolve("compacted-changelog-" + UUID.randomUUID() + "$1-1.cc-orc"), "x");
    for (Path file : Tiered.files(tiered.hot)) {
      Files.setLastModifiedTime(file, FileTime.fromMillis(0));
    }
    assertThat(new Expiry(tiered.table().store()).removeOrphans(1, false, TaskRunner.SEQUENTIAL))
        .isEqualTo(new Orphans.Total(2, 2));

    tiered.pass();
    tiered.lose();
    tiered.restore();
    assertChanges(tiered.copy());
    assertChanges(tiered.table());

    Tiered.keep(tiered.table(), 1);
    assertThat(joined(tiered.hot)).hasSize(1);
    Tables.assertSameRows("the last commit", changes(tiered.table(), 2), rows(2));
  }

  private static void assertChanges(Table table) {
    for (int snapshot = 1; snapshot <= 2; snapshot++) {
      Tables.assertSameRows("snapshot " + snapshot, changes(table, snapshot), rows(snapshot));
    }
  }

  private static List<List<Object>> changes(Table table, int snapshot) {
    TableVersion version =
        table.version(
            new Options(
                Map.of(
                    "incremental-between",
                    (snapshot - 1) + "," + snapshot,
                    "incremental-between-scan-mode",
                    "changelog")));
    return Tables.read(version, version.schema().fields(), Predicate.always(), 1);
  }

  private static List<List<Object>> rows(int value) {
    return IntStream.range(0, KEYS).mapToObj(k -> Rows.of(0, k, value)).toList();
  }

  private static List<Path> joined(Path table) {
    return Tiered.files(table).stream()
        .filter(file -> file.getFileName().toString().contains("changelog-"))
        .toList();
  }

  /** Has Paimon write the rows, and commit them with the changelog of all buckets in one file. */
  private static void commit(Path root, int value, String format) throws Exception {
    BatchWriteBuilder builder = new PaimonTable(root).inPaimon().newBatchWriteBuilder();
    try (BatchTableWrite write = builder.newWrite();
        BatchTableCommit commit = builder.newCommit()) {
      for (List<Object> row : rows(value)) {
        write.write(PaimonRows.toRow(PaimonTable.FIELDS, row));
      }
      ByteArrayOutputStream bytes = new ByteArrayOutputStream();
      List<CommitMessage> messages = new ArrayList<>();
      Path file = null;
      for (CommitMessage message : write.prepareCommit()) {
        DataIncrement files = ((CommitMessageImpl) message).newFilesIncrement();
        DataFileMeta log = files.changelogFiles().get(0);
        Path bucket = root.resolve("p=0/bucket-" + message.bucket());
        String name;
        if (file == null) {
          name =
              "compacted-changelog-%s$%d-%d.cc-%s"
                  .formatted(UUID.randomUUID(), message.bucket(), log.fileSize(), format);
          file = bucket.resolve(name);
        } else {
          name =
              file.getFileName()
                  .toString()
                  .replace(".", "-%d-%d.".formatted(bytes.size(), log.fileSize()));
        }
        assertThat(
                CompactedChangelogPathResolver.resolveCompactedChangelogPath(
                    new org.apache.paimon.fs.Path(bucket.resolve(name).toString())))
            .hasToString(file.toString());
        bytes.write(Files.readAllBytes(bucket.resolve(log.fileName())));
        Files.delete(bucket.resolve(log.fileName()));
        messages.add(
            new CommitMessageImpl(
                message.partition(),
                message.bucket(),
                message.totalBuckets(),
                new DataIncrement(files.newFiles(), List.of(), List.of(log.rename(name))),
                CompactIncrement.emptyIncrement()));
      }
      assertThat(messages).hasSize(3);
      Files.write(file, bytes.toByteArray());
      commit.commit(messages);
    }
  }
}
