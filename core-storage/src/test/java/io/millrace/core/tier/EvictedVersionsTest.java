package io.millrace.core.tier;

import static org.assertj.core.api.Assertions.assertThat;

import io.millrace.core.api.Table;
import io.millrace.core.maintenance.Branches;
import io.millrace.core.maintenance.Rollback;
import io.millrace.core.maintenance.Tags;
import io.millrace.core.metadata.Snapshot;
import io.millrace.core.metadata.Tag;
import io.millrace.core.options.Options;
import io.millrace.core.runtime.TaskRunner;
import io.millrace.core.testing.InMemory;
import io.millrace.core.testing.RowStatement;
import io.millrace.core.testing.Tables;
import io.millrace.core.value.predicate.Predicate;
import io.millrace.core.version.TableVersion;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.stream.LongStream;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/**
 * With the remote copy the only one, no mix of upkeep may take a file from a version that stays.
 */
class EvictedVersionsTest {
  private static final int STEPS = 40;

  @TempDir(factory = InMemory.class)
  Path directory;

  private final Map<String, List<List<Object>>> rowsByCommit = new HashMap<>();

  static LongStream seeds() {
    return LongStream.range(0, Long.getLong("seeds", 2));
  }

  @ParameterizedTest
  @MethodSource("seeds")
  void everyKeptVersionStaysWhole(long seed) {
    Random random = new Random(seed);
    TieredLog log = new TieredLog(directory, "log.segment.file-size=4 kb;write-only=true");
    log.append(40);
    for (int step = 0; step < STEPS; step++) {
      act(log, random, "v" + step);
      if (random.nextInt(3) == 0) {
        log.pass("table.log.tiered.local-segments=1");
      }
      check(log.table);
      log.table
          .store()
          .branches()
          .all()
          .forEach(branch -> check(log.table.onBranch(branch.name())));
    }
    assertThat(log.stores.remoteBytes.get()).isPositive();
  }

  private static void act(TieredLog log, Random random, String name) {
    Table table = log.table;
    List<Tag> tags = table.store().tags().visible();
    String tag = tags.isEmpty() ? null : tags.get(random.nextInt(tags.size())).name();
    int kind = random.nextInt(tag == null ? 9 : 13);
    switch (kind) {
      case 0, 1, 2 -> log.append(20 + random.nextInt(200));
      case 3 -> table.compact(TaskRunner.SEQUENTIAL);
      case 4 -> {
        int rest = random.nextInt(50);
        new RowStatement(table, row -> TieredLog.id(row) % 50 == rest ? null : row, List.of())
            .commit();
      }
      case 5, 6 -> log.expireAllButOne();
      case 7, 8 -> new Tags(table.store()).create(name, null, null);
      case 9, 10 -> new Tags(table.store()).delete(List.of(tag));
      case 11 -> new Rollback(table.store()).toTag(tag);
      default -> {
        table
            .store()
            .branches()
            .all()
            .forEach(old -> new Branches(table.store()).delete(List.of(old.name())));
        new Branches(table.store()).create(name, tag);
        Tables.write(table.onBranch(name), log.written.subList(0, 30));
      }
    }
  }

  private void check(Table branch) {
    branch
        .store()
        .snapshots()
        .all()
        .forEach(commit -> check(branch, commit, "scan.snapshot-id=" + commit.id()));
    branch
        .store()
        .tags()
        .all()
        .forEach(tag -> check(branch, tag.snapshot(), "scan.tag-name=" + tag.name()));
  }

  private void check(Table branch, Snapshot commit, String travel) {
    TableVersion version = branch.version(new Options(Tables.options(travel)));
    List<List<Object>> rows =
        Tables.read(version, TieredLog.FIELDS.subList(0, 1), Predicate.always(), 1);
    Tables.assertSameRows(
        travel, rows, rowsByCommit.computeIfAbsent(commit.fingerprint(), first -> rows));
  }
}
