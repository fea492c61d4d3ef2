package io.millrace.core.api;

import static org.assertj.core.api.Assertions.assertThat;

import io.millrace.core.commit.Change;
import io.millrace.core.commit.Committer;
import io.millrace.core.commit.TableWrite;
import io.millrace.core.format.deletion.DeletionVectors;
import io.millrace.core.io.Storage;
import io.millrace.core.log.LogBounds;
import io.millrace.core.log.LogRetention;
import io.millrace.core.maintenance.Expiry;
import io.millrace.core.maintenance.Upkeep;
import io.millrace.core.metadata.DataFile;
import io.millrace.core.metadata.ManifestEntry;
import io.millrace.core.metadata.Snapshot;
import io.millrace.core.options.Options;
import io.millrace.core.runtime.TaskRunner;
import io.millrace.core.testing.InMemory;
import io.millrace.core.testing.ObservedStorage;
import io.millrace.core.testing.Tables;
import io.millrace.core.value.predicate.Predicate;
import io.millrace.core.value.table.SchemaChange;
import io.millrace.core.version.TableVersion;
import java.nio.file.Path;
import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.time.ZoneOffset;
import java.util.List;
import java.util.Map;
import java.util.OptionalLong;
import java.util.concurrent.atomic.AtomicBoolean;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class LogRetentionTest {
  private static final long HOUR = Duration.ofHours(1).toMillis();

  @TempDir(factory = InMemory.class)
  Path directory;

  @Test
  void oldFilesGoWithTheirVectorsAndIncrementalReadsPassOverThat() {
    SampleLog log =
        new SampleLog(directory, "table.log.ttl=10h;deletion-vectors.enabled=true;write-only=true");
    long written = log.append(10, 1).commit().timeMillis();
    log.delete(id -> id == 3);
    log.setTime(log.time() + 5 * HOUR);
    log.append(4, 1);
    assertThat(log.retentionAt(written + 10 * HOUR).run()).isEmpty();

    Snapshot removal = log.retentionAt(written + 10 * HOUR + 1).run().orElseThrow();
    assertThat(removal.commit().kind()).isEqualTo(Snapshot.Kind.OVERWRITE);
    assertThat(removal.removesOldRows()).isTrue();
    assertThat(removal.erasesRows()).isFalse();
    assertThat(removal.manifests().index()).isNull();
    assertThat(LogBounds.of(removal)).isEqualTo(new LogBounds(10, 14));
    assertThat(log.byOffset().keySet()).containsExactly(10L, 11L, 12L, 13L);
    TableVersion changes = log.table.version(new Options(Map.of("incremental-between", "2,4")));
    assertThat(Tables.read(changes, SampleLog.FIELDS, Predicate.always(), 1)).hasSize(4);
  }

  @Test
  void aRemovalThatLosesARaceIsMadeAnew() {
    SampleLog log = new SampleLog(directory, "table.log.ttl=10h;write-only=true");
    log.append(10, 1);
    long later = log.time() + 11 * HOUR;
    log.setTime(later);
    AtomicBoolean raced = new AtomicBoolean();
    Storage racing =
        new ObservedStorage(
            (call, file) -> {
              if (call.equals("putIfAbsent") && !raced.getAndSet(true)) {
                log.delete(id -> id == 3);
                log.append(2, 1);
              }
            });
    new LogRetention(
            Table.open(racing, log.table.location(), "t").orElseThrow().store(),
            Clock.fixed(Instant.ofEpochMilli(later), ZoneOffset.UTC))
        .run();
    assertThat(raced).isTrue();
    assertThat(log.byOffset().keySet()).containsExactly(10L, 11L);
  }

  @Test
  void writersLookNowAndThenAndProceduresAlways() {
    SampleLog log = new SampleLog(directory, "table.log.ttl=10h");
    addOldFile(log);
    log.append(1, 1);
    assertThat(log.byOffset()).hasSize(1);
    addOldFile(log);
    log.append(1, 1);
    assertThat(log.byOffset()).hasSize(3);
    log.retentionAt(log.time() + 2 * HOUR).afterCommit();
    assertThat(log.byOffset()).hasSize(2);

    addOldFile(log);
    new Expiry(log.table.store()).run(Map.of(), OptionalLong.empty());
    assertThat(log.byOffset()).hasSize(2);
    addOldFile(log);
    Upkeep.afterCompaction(log.table.store());
    assertThat(log.byOffset()).hasSize(2);
  }

  @Test
  void anOldHandleHeedsARaisedTtl() {
    SampleLog log = new SampleLog(directory, "table.log.ttl=1h");
    log.append(1, 1);
    log.table.alter(List.of(new SchemaChange.SetProperty("table.log.ttl", "7 d")));
    assertThat(log.retentionAt(log.time() + 2 * HOUR).run()).isEmpty();
  }

  /** Appends a row, and swaps its file for one from a day ago. */
  private static void addOldFile(SampleLog log) {
    TableWrite write = log.table.newWrite(new Options(Map.of("write-only", "true")));
    List<List<Object>> rows = List.of(log.row(1));
    long offset =
        LogBounds.of(
                    write
                        .commit(Tables.runTask(write, 0, rows, 1), TaskRunner.SEQUENTIAL)
                        .orElseThrow())
                .end()
            - 1;
    ManifestEntry young =
        log.files().stream()
            .filter(entry -> entry.file().keys().minSequence() == offset)
            .findAny()
            .orElseThrow();
    DataFile old =
        Tables.runTask(write, 0, rows, 1)
            .data()
            .get(0)
            .file()
            .withSequences(offset, offset)
            .createdAt(log.time() - 24 * HOUR);
    new Committer(log.table.store())
        .commit(
            Change.compaction(
                List.of(
                    ManifestEntry.delete(young.bucket(), young.file()),
                    ManifestEntry.add(young.bucket(), old)),
                DeletionVectors.NONE));
  }
}
