package io.millrace.core.commit;

import static org.assertj.core.api.Assertions.assertThat;

import io.millrace.core.metadata.ManifestEntry;
import io.millrace.core.metadata.Snapshot;
import io.millrace.core.options.Options;
import io.millrace.core.testing.InMemory;
import io.millrace.core.testing.PaimonRows;
import io.millrace.core.testing.Rows;
import io.millrace.core.value.predicate.Predicate;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.apache.paimon.data.GenericRow;
import org.apache.paimon.fs.local.LocalFileIO;
import org.apache.paimon.table.FileStoreTable;
import org.apache.paimon.table.FileStoreTableFactory;
import org.apache.paimon.table.sink.BatchTableCommit;
import org.apache.paimon.table.sink.BatchTableWrite;
import org.apache.paimon.table.sink.BatchWriteBuilder;
import org.apache.paimon.table.source.ReadBuilder;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Paimon writes the data files here, so that only the commits are Millrace's. */
class PaimonCommitTest {
  @TempDir(factory = InMemory.class)
  Path root;

  @ParameterizedTest
  @ValueSource(strings = {"zstd", "snappy", "gzip", "lz4", "none", "uncompressed"})
  void paimonWritesWithEveryCodecThatATableMayName(String codec) throws Exception {
    CommitFixture t = new CommitFixture(root, "file.compression", codec);
    write(t, 1);
    assertThat(read(t)).containsExactly(Rows.of(1, 0));
  }

  @Test
  void eachEngineBuildsOnTheOthersSnapshots() throws Exception {
    CommitFixture t =
        new CommitFixture(
            root, "primary-key", "k,p", "bucket", "1", "manifest.merge-min-count", "2");
    List<List<Object>> expected = new ArrayList<>();
    for (int key = 0; key < 4; key++) {
      write(t, key);
      expected.add(Rows.of(key, 0));
      assertThat(CommitFixture.nextSequenceNumber(new Committer(t.table.store())))
          .isEqualTo(key + 1);
      ManifestEntry newest =
          t.live().stream().filter(e -> e.file().level() == 0).findAny().orElseThrow();
      Snapshot ours = t.commit(CommitFixture.promote(newest));

      assertThat(inPaimon(t).snapshotManager().latestSnapshot().totalRecordCount())
          .isEqualTo(key + 1);
      assertThat(inPaimon(t).snapshotManager().latestSnapshotId()).isEqualTo(ours.id());
      assertThat(read(t)).containsExactlyInAnyOrderElementsOf(expected);
      assertThat(t.table.version(Options.EMPTY).plan(Predicate.always(), 1).rowCount())
          .isEqualTo(key + 1);
    }

    inPaimon(t)
        .copy(Map.of("snapshot.num-retained.min", "1", "snapshot.num-retained.max", "1"))
        .newCommit("expiry")
        .expireSnapshots();
    assertThat(t.table.store().snapshots().earliest())
        .isEqualTo(t.table.store().commitLog().latest());
    assertThat(t.strayManifests()).isEmpty();
    assertThat(read(t)).containsExactlyInAnyOrderElementsOf(expected);
  }

  private static void write(CommitFixture t, int key) throws Exception {
    BatchWriteBuilder builder = inPaimon(t).newBatchWriteBuilder();
    try (BatchTableWrite write = builder.newWrite();
        BatchTableCommit commit = builder.newCommit()) {
      write.write(GenericRow.of(key, 0));
      commit.commit(write.prepareCommit());
    }
  }

  private static List<List<Object>> read(CommitFixture t) throws Exception {
    ReadBuilder builder = inPaimon(t).newReadBuilder();
    return PaimonRows.drain(
        CommitFixture.FIELDS, builder.newRead().createReader(builder.newScan().plan()));
  }

  private static FileStoreTable inPaimon(CommitFixture t) {
    return FileStoreTableFactory.create(
        new LocalFileIO(), new org.apache.paimon.fs.Path(t.table.location().text()));
  }
}
