package io.millrace.core.tier;

import io.millrace.core.options.Options;
import io.millrace.core.runtime.Threads;
import io.millrace.core.store.TableStore;
import io.millrace.core.value.Location;
import java.time.Duration;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.TimeUnit;
import java.util.function.Function;
import java.util.function.Supplier;

/**
 * Tiers the tables that it is told of, each at its own interval, on daemon threads. Its lock is
 * never held during a request to a store, so telling it of a commit does not wait.
 */
public final class TierScheduler {
  private final Function<Location, Options> catalogOptions;

  private final Map<Location, ScheduledTable> tables = new HashMap<>();
  private final ExecutorService threads =
      Executors.newCachedThreadPool(Threads.named("millrace-tiering"));
  private int running;
  private boolean isStopping;

  private TierScheduler(Function<Location, Options> catalogOptions) {
    this.catalogOptions = catalogOptions;
  }

  /** The function gives the options of the catalog that holds the table at a location. */
  public static TierScheduler start(Function<Location, Options> catalogOptions) {
    TierScheduler scheduler = new TierScheduler(catalogOptions);
    scheduler.threads.execute(scheduler::dispatch);
    return scheduler;
  }

  /** A table that is new here, has a new schema or has had its first commit gets a pass at once. */
  public synchronized void changed(TableStore table) {
    if (!isStopping
        && tables
            .computeIfAbsent(table.location(), location -> new ScheduledTable(table))
            .changed(table, catalogOptions.apply(table.location()))) {
      notifyAll();
    }
  }

  /** Gives the tables with changes a last pass, and interrupts what outlasts {@code grace}. */
  public synchronized void stop(Duration grace) {
    isStopping = true;
    notifyAll();
    long deadline = System.nanoTime() + grace.toNanos();
    try {
      while (tables.values().stream().anyMatch(ScheduledTable::isWorthAwaiting)
          && deadline - System.nanoTime() > 0) {
        TimeUnit.NANOSECONDS.timedWait(this, deadline - System.nanoTime());
      }
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
    }
    tables.clear();
    threads.shutdownNow();
  }

  private synchronized void dispatch() {
    try {
      while (!threads.isShutdown()) {
        TimeUnit.NANOSECONDS.timedWait(this, beginDuePasses());
      }
    } catch (InterruptedException stopped) {
      Thread.currentThread().interrupt();
    }
  }

  /** Gives the nanoseconds until the next is due. Those that have waited longest go first. */
  private long beginDuePasses() {
    long now = System.nanoTime();
    List<ScheduledTable> idle =
        tables.values().stream()
            .filter(table -> !table.isRunning())
            .sorted(Comparator.comparingLong(table -> table.nanosLeft(now)))
            .toList();
    long pause = Long.MAX_VALUE;
    for (ScheduledTable table : idle) {
      if (isStopping ? !table.isWorthAwaiting() : table.nanosLeft(now) > 0) {
        pause = isStopping ? pause : Math.min(pause, table.nanosLeft(now));
      } else if (running < table.tablesAtOnce()) {
        running++;
        Supplier<BackgroundPass> pass = table.begin();
        threads.execute(() -> run(table, pass));
      }
    }
    return pause;
  }

  private void run(ScheduledTable table, Supplier<BackgroundPass> pass) {
    BackgroundPass ended = null;
    try {
      ended = pass.get();
    } finally {
      synchronized (this) {
        running--;
        if (!table.end(ended)) {
          tables.values().remove(table);
        }
        notifyAll();
      }
    }
  }
}
