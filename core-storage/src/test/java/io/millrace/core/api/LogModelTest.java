package io.millrace.core.api;

import static org.assertj.core.api.Assertions.assertThat;

import io.millrace.core.io.Storage;
import io.millrace.core.log.LogBounds;
import io.millrace.core.maintenance.Expiry;
import io.millrace.core.maintenance.expire.Orphans;
import io.millrace.core.metadata.DataFile;
import io.millrace.core.metadata.ManifestEntry;
import io.millrace.core.metadata.Snapshot;
import io.millrace.core.runtime.TaskRunner;
import io.millrace.core.scan.plan.StreamPlanner;
import io.millrace.core.testing.InMemory;
import io.millrace.core.testing.ObservedStorage;
import io.millrace.core.testing.RowStatement;
import io.millrace.core.testing.Tables;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.Deque;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Whatever is done to a log, and in whichever order writers commit, a row keeps its offset. */
class LogModelTest {
  private static final long TTL = Duration.ofHours(10).toMillis();
  private static final long WINDOW = TTL / 10;

  @TempDir(factory = InMemory.class)
  Path directory;

  private final SortedMap<Long, List<Object>> model = new TreeMap<>();
  private final Map<Long, Long> commitTimes = new HashMap<>();
  private final Set<String> seen = new HashSet<>();
  private SampleLog log;
  private Random random;
  private long start;
  private long end;

  @ParameterizedTest
  @ValueSource(
      strings = {
        "",
        "deletion-vectors.enabled=true;bucket=2;bucket-key=id",
        "table.log.format=indexed;bucket=2;bucket-key=id;log.segment.file-size=4kb",
        "deletion-vectors.enabled=true;file-index.bloom-filter.columns=id;file-index.in-manifest-threshold=1b;file-index.bloom-filter.id.items=100"
      })
  void rowsKeepTheirOffsets(String options) {
    random = new Random(options.length());
    log =
        new SampleLog(
            directory,
            "table.log.ttl=10h;compaction.min.file-num=3;snapshot.num-retained.min=6;snapshot.num-retained.max=6;"
                + options);
    append();
    log.stopClock();
    for (int step = 0; step < 45; step++) {
      switch (random.nextInt(10)) {
        case 0, 1 -> change();
        case 2 -> log.table.compact(TaskRunner.SEQUENTIAL);
        case 3 -> {
          log.setTime(log.time() + random.nextLong(TTL / 2));
          expire();
        }
        case 4 -> race();
        default -> append();
      }
      assertThat(log.byOffset()).isEqualTo(model);
      assertThat(LogBounds.of(log.latest())).isEqualTo(new LogBounds(start, end));
      checkFiles();
    }
    assertThat(seen).containsExactlyInAnyOrder("gaps", "expiry", "race");
    Orphans.Total orphans =
        new Expiry(log.table.store())
            .removeOrphans(System.currentTimeMillis(), false, TaskRunner.SEQUENTIAL);
    assertThat(orphans.count()).isZero();
  }

  private void append() {
    List<List<Object>> rows = log.rows(1 + random.nextInt(40), 2);
    arrive(Tables.write(log.table, rows, 2, 7).orElseThrow(), rows);
  }

  /** The new rows take the next offsets, in the order in which a stream reads their files. */
  private void arrive(Snapshot commit, List<List<Object>> rows) {
    long next = end;
    StreamPlanner planner = new StreamPlanner(log.table.store());
    for (ManifestEntry entry : planner.added(commit.manifests().delta())) {
      if (entry.file().source() == DataFile.Source.APPEND) {
        assertThat(entry.file().keys().minSequence()).isEqualTo(next);
        assertThat(entry.file().creationTime()).isEqualTo(commit.commit().timeMillis());
        next = entry.file().keys().maxSequence() + 1;
      }
    }
    SortedMap<Long, List<Object>> fresh = log.byOffset().tailMap(end);
    assertThat(fresh.values()).containsExactlyInAnyOrderElementsOf(rows);
    model.putAll(fresh);
    fresh.keySet().forEach(offset -> commitTimes.put(offset, commit.commit().timeMillis()));
    end += rows.size();
    assertThat(next).isEqualTo(end);
  }

  private void change() {
    prepareChange().run();
  }

  private Runnable prepareChange() {
    Set<List<Object>> gone = new HashSet<>();
    List<List<Object>> inserts = log.rows(1, 2);
    List<List<Object>> added = new ArrayList<>(inserts);
    RowStatement statement =
        new RowStatement(
            log.table,
            row -> {
              int choice = random.nextInt(12);
              if (choice > 1) {
                return row;
              }
              gone.add(row);
              List<Object> updated = choice == 0 ? null : log.row(random.nextInt(2));
              Stream.ofNullable(updated).forEach(added::add);
              return updated;
            },
            inserts);
    return () -> {
      Snapshot commit = statement.commit().orElseThrow();
      model.values().removeAll(gone);
      arrive(commit, added);
    };
  }

  /** Another commit slips in just as a writer, a compaction or the TTL is about to publish. */
  private void race() {
    Deque<Runnable> rivals = new ArrayDeque<>();
    rivals.add(List.<Runnable>of(this::append, this::change, this::expire).get(random.nextInt(3)));
    Storage racing =
        new ObservedStorage(
            (call, file) -> {
              if (call.equals("putIfAbsent")
                  && file.name().startsWith("snapshot-")
                  && !rivals.isEmpty()) {
                rivals.pop().run();
                seen.add("race");
              }
            });
    Table table = Table.open(racing, log.table.location(), "test").orElseThrow();
    if (random.nextBoolean()) {
      List<List<Object>> rows = log.rows(9, 2);
      arrive(Tables.write(table, rows).orElseThrow(), rows);
    } else {
      table.compact(TaskRunner.SEQUENTIAL);
    }
  }

  private void expire() {
    long cutoff = log.time() - TTL;
    Set<ManifestEntry> removed = new HashSet<>(log.files());
    log.retentionAt(log.time()).run().ifPresent(commit -> seen.add("expiry"));
    log.files().forEach(removed::remove);
    removed.forEach(entry -> start = Math.max(start, entry.file().keys().maxSequence() + 1));
    Set<Long> left = log.byOffset().keySet();
    for (long offset : model.keySet()) {
      if (left.contains(offset)) {
        assertThat(commitTimes.get(offset)).isGreaterThan(cutoff - WINDOW);
      } else {
        assertThat(commitTimes.get(offset)).isLessThan(cutoff);
        assertThat(offset).isLessThan(start);
      }
    }
    model.keySet().retainAll(left);
  }

  private void checkFiles() {
    for (List<DataFile> files : ManifestEntry.filesByBucket(log.files()).values()) {
      files.sort(Comparator.comparingLong(file -> file.keys().minSequence()));
      long last = -1;
      for (DataFile file : files) {
        assertThat(file.keys().minSequence()).isGreaterThan(last);
        last = file.keys().maxSequence();
        if (last - file.keys().minSequence() >= file.rowCount()) {
          seen.add("gaps");
        }
      }
    }
  }
}
