package io.millrace.core.tier;

import static org.assertj.core.api.Assertions.assertThat;

import io.millrace.core.log.LogRetention;
import io.millrace.core.maintenance.Expiry;
import io.millrace.core.maintenance.Tags;
import io.millrace.core.store.ChangelogStore;
import io.millrace.core.store.SnapshotStore;
import io.millrace.core.testing.InMemory;
import io.millrace.core.testing.Tables;
import io.millrace.core.value.table.SchemaChange;
import java.nio.file.Path;
import java.time.Clock;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.OptionalLong;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Expiry never passes the last upload. */
class ExpiryBoundTest {
  @TempDir(factory = InMemory.class)
  Path directory;

  @Test
  void snapshotsWaitForTheirUpload() {
    TieredLog log =
        new TieredLog(directory, "write-only=true;remote.data.dir=" + directory.resolve("remote"));
    append(log, 3);
    assertThat(log.expireAllButOne()).isZero();

    log.pass();
    append(log, 3);
    log.expireAllButOne();
    assertThat(log.table.store().snapshots().ids()).containsExactly(3L, 4L, 5L, 6L);

    log.pass();
    log.expireAllButOne();
    assertThat(log.table.store().snapshots().ids()).containsExactly(6L);
  }

  @Test
  void neitherTheTtlNorAReleasedTagTakesAFileThatAwaitsItsUpload() {
    TieredLog log = new TieredLog(directory, "write-only=true;table.log.ttl=1 d");
    append(log, 1);
    new Tags(log.table.store()).create("first", null, null);
    append(log, 1);
    log.pass();
    append(log, 2);
    new Tags(log.table.store()).create("last", null, null);
    new LogRetention(log.table.store(), Clock.offset(Clock.systemUTC(), Duration.ofDays(2))).run();

    log.expireAllButOne();
    new Tags(log.table.store()).delete(List.of("first", "last"));
    assertThat(Tables.read(log.table)).isEmpty();
    assertThat(log.hotFiles(0)).hasSize(4);

    log.pass();
    log.expireAllButOne();
    assertThat(log.hotFiles(0)).isEmpty();
  }

  @Test
  void changelogsFromBeforeTieringWaitForTheFirstUpload() {
    TieredLog log = new TieredLog(directory, "primary-key=id,part;bucket=1");
    append(log, 3);
    log.expireAllButOne();
    SnapshotStore changelogs =
        new ChangelogStore(log.table.store().storage(), log.table.location());
    List<Long> kept = changelogs.ids();
    Map<String, String> brief =
        Tables.options(
            "snapshot.num-retained.min=1;changelog.num-retained.min=1;changelog.num-retained.max=1");
    log.table.alter(
        List.of(new SchemaChange.SetProperty("remote.data.dir", log.remote.toString())));

    new Expiry(log.table.store()).run(brief, OptionalLong.empty());
    assertThat(changelogs.ids()).hasSizeGreaterThan(1).isEqualTo(kept);

    log.pass();
    new Expiry(log.table.store()).run(brief, OptionalLong.empty());
    assertThat(changelogs.ids()).hasSize(1);
  }

  private static void append(TieredLog log, int commits) {
    for (int commit = 0; commit < commits; commit++) {
      log.append(4);
    }
  }
}
