package io.millrace.core.stream;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.millrace.core.api.Table;
import io.millrace.core.commit.Overwrite;
import io.millrace.core.maintenance.Expiry;
import io.millrace.core.maintenance.Rescaler;
import io.millrace.core.options.Options;
import io.millrace.core.runtime.TaskRunner;
import io.millrace.core.testing.InMemory;
import io.millrace.core.testing.RowStatement;
import io.millrace.core.testing.Rows;
import io.millrace.core.testing.Tables;
import io.millrace.core.value.AtomicType;
import io.millrace.core.value.Field;
import io.millrace.core.value.predicate.Predicate;
import io.millrace.core.value.table.Operation;
import java.nio.file.Path;
import java.util.List;
import java.util.OptionalLong;
import java.util.Set;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/**
 * What a stream makes of unread commits that have expired, with an overwrite or a gap after them.
 */
class ExpiredRowsTest {
  private static final String SKIP = "read.stream.skipOverwrites=true";
  private static final String EMIT = "streaming-read-append-overwrite=true";

  @TempDir(factory = InMemory.class)
  Path directory;

  @ParameterizedTest
  @CsvSource({"true,true", "true,false", "false,true", "false,false"})
  void rowsThatWereWrittenAnewAreNotPassedOver(boolean isRescale, boolean isInFirstRead) {
    FollowedLog log = FollowedLog.create(directory, "bucket=1;bucket-key=g");
    Position empty = log.stream("").start();
    log.append(0, 3);
    Position start = isInFirstRead ? log.stream("").start() : empty;
    if (isRescale) {
      new Rescaler(log.table().store(), TaskRunner.SEQUENTIAL)
          .rescale(Set.of(log.table().newestVersion().files().get(0).bucket().partition()), 2);
    } else {
      new RowStatement(
              log.table(), row -> FollowedLog.keyOf(row) == 0 ? Rows.of(0, 1, 0) : row, List.of())
          .commit();
    }
    log.expireAllBut(1);

    assertThatThrownBy(() -> log.nextKeys(start, SKIP))
        .hasMessageContainingAll("snapshot 2", "may have written anew", "read-append-overwrite");
    TableStream stream = log.stream(EMIT);
    assertThat(
            log.keys(
                stream, stream.plan(start, stream.advance(start, false), Predicate.always(), 1)))
        .containsExactlyInAnyOrder(0, 1, 2);
  }

  @ParameterizedTest
  @CsvSource({"0,5", "4,4"})
  void keptRowsComeBeforeItStops(int deleted, int firstLost) {
    FollowedLog log = FollowedLog.create(directory, "");
    log.append(0, 3);
    Position start = log.stream("scan.mode=latest").start();
    log.append(3, 5);
    log.delete(deleted);
    log.pack();
    log.expireAllBut(1);

    assertThat(log.nextKeys(start, "")).isEqualTo(IntStream.range(3, firstLost).boxed().toList());
    Position end = log.stream("").advance(start, true);
    assertThatThrownBy(() -> log.nextKeys(end, "")).hasMessageContaining("snapshot 3 (MERGE)");
    assertThat(log.nextKeys(end, SKIP)).isEmpty();
  }

  @Test
  void aFirstReadOutlastsAnOverwriteOfLaterRows() {
    FollowedLog log = FollowedLog.create(directory, "");
    log.append(0, 3);
    Position start = log.stream("").start();
    log.append(3, 5);
    log.delete(3);
    log.expireAllBut(1);

    assertThat(log.nextKeys(start, "")).containsExactly(0, 1, 2);
  }

  @Test
  void aStartInAGapOfTheKeptChangesIsRefused() {
    FollowedLog log = FollowedLog.create(directory, "");
    long[] times = new long[5];
    for (int id = 1; id < times.length; id++) {
      while (System.currentTimeMillis() <= times[id - 1]) {
        Thread.onSpinWait();
      }
      log.append(id, id + 1);
      times[id] = log.table().store().commitLog().latest().orElseThrow().commit().timeMillis();
    }
    new Expiry(log.table().store())
        .run(
            Tables.options(
                "snapshot.num-retained.min=3;snapshot.num-retained.max=3;changelog.num-retained.max=9"),
            OptionalLong.empty());
    log.expireAllBut(1);

    assertThatThrownBy(() -> log.stream("scan.timestamp-millis=" + times[2]).start())
        .hasMessageContaining("may have expired");
    assertThat(log.nextKeys(log.stream("scan.timestamp-millis=" + times[4]).start(), ""))
        .containsExactly(4);
  }

  @Test
  void aKeyTablesLogOutlivesItsSnapshotsButAnOverwritesDifferenceDoesNot() {
    Table table =
        Tables.create(
            directory,
            List.of(
                new Field(0, "p", AtomicType.INT),
                new Field(1, "g", AtomicType.INT),
                new Field(2, "k", AtomicType.INT)),
            List.of(),
            Tables.options(
                "primary-key=k;bucket=1;table.log.format=arrow;changelog-producer=input;write-only=true"));
    FollowedLog log = new FollowedLog(table);
    Position start = log.stream("").start();
    log.append(0, 2);
    log.append(2, 3);
    Overwrite.ofAll().by(Operation.TRUNCATE).commit(table.newOverwrite(Options.EMPTY));
    log.append(3, 4);
    log.expireAllBut(1);

    assertThat(log.nextKeys(start, SKIP)).containsExactly(0, 1, 2, 3);
    assertThatThrownBy(() -> log.nextKeys(start, "streaming-read-overwrite=true"))
        .hasMessageContaining("needs snapshot 3, which has expired");
  }

  @Test
  void theTtlStopsAFirstReadThoughItRemovesOnlyRowsBelowThoseThatItRemovedBefore() {
    FollowedLog log = FollowedLog.create(directory, "");
    for (int key : new int[] {0, 3, 1}) {
      long before = System.currentTimeMillis();
      while (System.currentTimeMillis() == before) {
        Thread.onSpinWait();
      }
      log.append(key, key + 1);
    }
    log.pack();
    log.delete(1);
    log.removeAsOldAs(log.filesByAge().get(0));
    Position start = log.stream("").start();
    log.removeAsOldAs(log.filesByAge().get(0));

    assertThat(log.nextKeys(start, "")).containsExactly(0);
    log.expireAllBut(1);
    assertThatThrownBy(() -> log.nextKeys(start, "")).hasMessageContaining("table.log.ttl");
  }
}
