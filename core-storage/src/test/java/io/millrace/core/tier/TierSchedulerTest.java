package io.millrace.core.tier;

import static org.assertj.core.api.Assertions.assertThat;

import io.millrace.core.options.Options;
import io.millrace.core.store.TableStore;
import io.millrace.core.value.Location;
import io.millrace.core.value.table.SchemaChange;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Semaphore;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;

@Timeout(120)
class TierSchedulerTest {
  private static final String INTERVAL = "remote.log.task-interval-duration";
  private static final Duration PATIENCE = Duration.ofMinutes(1);

  @TempDir Path directory;

  private final TierScheduler scheduler =
      TierScheduler.start(
          table ->
              new Options(
                  Map.of(
                      "remote.data.dir",
                      table.parent().child("remote").text(),
                      "remote.log-manager.thread-pool-size",
                      "2",
                      INTERVAL,
                      "1 h")));
  private final Consumer<TableStore> subscriber = scheduler::changed;

  @BeforeEach
  void subscribe() {
    TableEvents.subscribe(subscriber);
  }

  @AfterEach
  void stop() {
    TableEvents.unsubscribe(subscriber);
    scheduler.stop(PATIENCE);
  }

  @Test
  void theFirstCommitAndTheLastDoNotWaitForTheInterval() throws InterruptedException {
    TieredLog log = new TieredLog(directory, "");
    await(() -> status(log).remote().isPresent());
    log.append(2);
    await(() -> status(log).uploadedSnapshot().isPresent());

    log.append(2);
    scheduler.stop(PATIENCE);
    assertThat(status(log).uploadedSnapshot()).hasValue(2);
  }

  @Test
  void followsTheOptionsAndOutlivesAFailure() throws InterruptedException {
    TieredLog log = new TieredLog(directory.resolve("on"), INTERVAL + "=0");
    TieredLog off = new TieredLog(directory.resolve("off"), INTERVAL + "=0");
    off.append(2);
    log.append(2);
    log.stores.isRemoteDown = true;
    log.table.alter(List.of(new SchemaChange.SetProperty(INTERVAL, "5 ms")));
    await(() -> status(log).lastError().isPresent());

    log.stores.isRemoteDown = false;
    await(() -> status(log).lagSnapshots() == 0 && status(log).lastError().isEmpty());
    scheduler.stop(PATIENCE);
    assertThat(off.stores.remoteCalls).hasValue(0);
  }

  @Test
  void aStoreThatHangsHoldsUpNoCommitAndOnlyTheAllowedThreads() throws InterruptedException {
    TableEvents.unsubscribe(subscriber);
    List<TieredLog> logs =
        Stream.of("a", "b", "c").map(name -> new TieredLog(directory.resolve(name), "")).toList();
    Semaphore answers = new Semaphore(0);
    Set<Path> waiting = ConcurrentHashMap.newKeySet();
    for (TieredLog log : logs) {
      log.stores.observer =
          (call, location) -> {
            if (location.isWithin(Location.of(log.remote))) {
              waiting.add(log.hot);
              answers.acquireUninterruptibly();
              answers.release();
            }
          };
    }
    TableEvents.subscribe(subscriber);

    logs.forEach(log -> log.append(2));
    await(() -> answers.getQueueLength() >= 2);
    logs.forEach(log -> log.append(2));
    assertThat(answers.getQueueLength()).isEqualTo(2);
    assertThat(waiting).hasSize(2);

    answers.release();
    scheduler.stop(PATIENCE);
    assertThat(logs).allSatisfy(log -> assertThat(status(log).uploadedSnapshot()).hasValue(2));
  }

  private static TierStatus status(TieredLog log) {
    return new Tiering(log.table.store(), Options.EMPTY).status();
  }

  private static void await(BooleanSupplier condition) throws InterruptedException {
    while (!condition.getAsBoolean()) {
      Thread.sleep(5);
    }
  }
}
