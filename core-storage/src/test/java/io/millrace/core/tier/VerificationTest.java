package io.millrace.core.tier;

import static org.assertj.core.api.Assertions.assertThat;

import io.millrace.core.testing.InMemory;
import io.millrace.core.testing.ObservedStorage;
import io.millrace.core.value.Location;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.FutureTask;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class VerificationTest {
  private static final String ALWAYS = Tiered.KEYED + "write-only=true;kv.snapshot.interval=0 s;";

  @TempDir(factory = InMemory.class)
  Path directory;

  @Test
  void aDamagedHotFileNeverReplacesItsCopy() {
    Tiered tiered = new Tiered(directory, ALWAYS);
    tiered.write(1);
    tiered.pass();
    Location file = Location.of(Tiered.files(tiered.hot.resolve("p=0")).get(0));
    byte[] good = Tiered.LOCAL.read(file);
    tiered.write(1);
    byte[] flipped = good.clone();
    flipped[good.length - 5] ^= 1;
    Tiered.LOCAL.overwrite(file, flipped);

    assertThat(tiered.recoveryPointsAfterPass(Duration.ZERO)).containsExactly(2L);
    assertThat(Tiered.LOCAL.read(file)).isEqualTo(good);

    Tiered.LOCAL.overwrite(file, new byte[good.length]);
    assertThat(tiered.recoveryPointsAfterPass(Duration.ZERO)).containsExactly(2L);
    assertThat(Tiered.LOCAL.read(file)).isEqualTo(good);
    tiered.assertAllVersions("remote", tiered.copy());

    Tiered.LOCAL.overwrite(file, flipped);
    Tiered.LOCAL.deleteTree(Location.of(tiered.hot.resolve("schema")));
    tiered.restore();
    assertThat(Tiered.LOCAL.read(file)).isEqualTo(good);
  }

  @ParameterizedTest
  @ValueSource(ints = {1, 2})
  @Timeout(60)
  void noMoreRecoveryPointsAreMadeAtOnceThanTheOptionAllows(int limit) throws Exception {
    String options = ALWAYS + "kv.snapshot.scheduler-thread-num=" + limit;
    Tiered first = new Tiered(directory.resolve("first"), options);
    Tiered second = new Tiered(directory.resolve("second"), options);
    first.write(1);
    second.write(1);
    FutureTask<List<Long>> pass =
        new FutureTask<>(() -> second.recoveryPointsAfterPass(Duration.ZERO));
    Thread other = new Thread(pass);
    Thread own = Thread.currentThread();
    List<Boolean> overtook = new ArrayList<>();

    first.pass(
        new ObservedStorage(
            (call, file) -> {
              if (Thread.currentThread().equals(own)
                  && overtook.isEmpty()
                  && isIn(own, "verifies")) {
                other.start();
                while (!pass.isDone() && !(isIn(other, "enter") && isIn(other, "wait"))) {
                  LockSupport.parkNanos(5_000_000);
                }
                overtook.add(pass.isDone());
              }
            }));

    assertThat(overtook).containsExactly(limit == 2);
    assertThat(pass.get()).containsExactly(1L);
  }

  private static boolean isIn(Thread thread, String method) {
    return Stream.of(thread.getStackTrace())
        .anyMatch(frame -> frame.getMethodName().equals(method));
  }
}
