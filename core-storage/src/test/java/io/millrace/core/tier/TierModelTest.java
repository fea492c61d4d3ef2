package io.millrace.core.tier;

import static org.assertj.core.api.Assertions.assertThat;

import io.millrace.core.MillraceException;
import io.millrace.core.api.Table;
import io.millrace.core.maintenance.Rollback;
import io.millrace.core.maintenance.Tags;
import io.millrace.core.metadata.Snapshot;
import io.millrace.core.metadata.Tag;
import io.millrace.core.testing.InMemory;
import io.millrace.core.testing.ObservedStorage;
import java.nio.file.Path;
import java.util.List;
import java.util.Random;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Stalls a pass at a random step, while others change the table and make passes of their own. */
class TierModelTest {
  private static final int SEEDS = Boolean.getBoolean("millrace.long") ? 40 : 2;

  @TempDir(factory = InMemory.class)
  Path directory;

  @ParameterizedTest
  @ValueSource(
      strings = {
        Tiered.LOG,
        Tiered.KEYED
            + "changelog-producer=input;changelog.num-retained.max=9;changelog.num-retained.min=9;snapshot.num-retained.min=5;snapshot.num-retained.max=8;kv.snapshot.interval=0 s;"
      })
  void bothTiersKeepEveryVersion(String options) {
    for (int seed = 0; seed < SEEDS; seed++) {
      Tiered tiered =
          new Tiered(
              directory.resolve("seed-" + seed),
              options + "kv.snapshot.transfer-thread-num=1;kv.snapshot.scheduler-thread-num=2");
      Random random = new Random(seed);
      tiered.write(2);
      for (int round = 0; round < 6; round++) {
        String what = "seed %d, round %d".formatted(seed, round);
        change(tiered, random, 3);
        stalledPass(tiered, random, what);
        tiered.assertAllVersions(what, tiered.table());
        if (round % 2 == 1) {
          assertThat(tiered.pass().uploadedSnapshot()).as(what).hasValue(tiered.latest().id());
          assertThat(tiered.copy().store().snapshots().all())
              .as(what)
              .endsWith(tiered.latest())
              .containsAll(tiered.table().store().snapshots().all());
          tiered.assertAllVersions(what, tiered.copy());
        }
      }
      Snapshot newest = tiered.latest();
      tiered.lose();
      tiered.restore();
      assertThat(tiered.latest()).isEqualTo(newest);
      tiered.assertAllVersions("seed " + seed, tiered.table());
    }
  }

  private static void stalledPass(Tiered tiered, Random random, String what) {
    Thread own = Thread.currentThread();
    int[] left = {random.nextInt(160)};
    try {
      tiered.pass(
          new ObservedStorage(
              (call, file) -> {
                if (Thread.currentThread().equals(own) && left[0]-- == 0) {
                  change(tiered, random, 6);
                }
              }));
    } catch (MillraceException e) {
      throw new AssertionError(what, e);
    }
  }

  private static void change(Tiered tiered, Random random, int times) {
    for (int i = 0; i < times; i++) {
      Table table = tiered.table();
      List<String> tags = table.store().tags().visible().stream().map(Tag::name).toList();
      List<Long> ids = table.store().snapshots().ids();
      long id = ids.get(random.nextInt(ids.size()));
      switch (random.nextInt(11)) {
        case 0 -> new Rollback(table.store()).toSnapshot(id);
        case 1 -> new Tags(table.store()).create("tag" + random.nextLong(), id, null);
        case 2 ->
            tags.stream()
                .findFirst()
                .ifPresent(tag -> new Tags(table.store()).delete(List.of(tag)));
        case 3 -> tags.stream().findFirst().ifPresent(new Rollback(table.store())::toTag);
        case 4, 5 -> Tiered.keep(table, 1);
        case 6, 7 -> tiered.pass();
        default -> tiered.write(1);
      }
      tiered.note();
    }
  }
}
