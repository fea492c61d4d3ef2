package io.millrace.core.tier;

import static org.assertj.core.api.Assertions.assertThat;

import io.millrace.core.maintenance.Tags;
import io.millrace.core.runtime.TaskRunner;
import io.millrace.core.testing.InMemory;
import io.millrace.core.testing.ObservedStorage;
import io.millrace.core.testing.PaimonTable;
import io.millrace.core.value.Location;
import java.nio.file.Path;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Paimon's rollback to an expired tag uses the ids again that a stalled pass is about to clean. */
class StalledCleaningTest {
  @TempDir(factory = InMemory.class)
  Path directory;

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void theRemoteTierKeepsTheNewCommits(boolean compacts) {
    Tiered tiered =
        new Tiered(directory, Tiered.KEYED + "write-only=true;kv.snapshot.interval=0 s");
    tiered.write(3);
    new Tags(tiered.table().store()).create("first", 1L, null);
    tiered.pass();
    Tiered.keep(tiered.table(), 1);
    Runnable reset = tiered.saved();
    Thread own = Thread.currentThread();
    int[] left = {-1};
    int step = 0;
    for (; left[0] < 0; step++) {
      reset.run();
      left[0] = step;
      tiered.pass(
          new ObservedStorage(
              (call, file) -> {
                if (Thread.currentThread().equals(own)
                    && call.matches("overwrite|delete")
                    && file.isWithin(Location.of(tiered.remote))
                    && file.parent().name().matches("snapshot|expiring")
                    && left[0]-- == 0) {
                  new PaimonTable(tiered.hot).inPaimon().rollbackTo("first");
                  tiered.write(1);
                  if (compacts) {
                    tiered.table().compact(TaskRunner.SEQUENTIAL);
                    tiered.note();
                  }
                  tiered.pass();
                }
              }));

      tiered.pass();
      String what = "step " + step;
      assertThat(tiered.copy().store().snapshots().all())
          .as(what)
          .isEqualTo(tiered.table().store().snapshots().all());
      tiered.assertAllVersions(what, tiered.copy());
    }
    assertThat(step).isGreaterThan(4);
  }
}
