package io.millrace.core.metadata;

import io.millrace.core.MillraceException;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Future;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import java.util.function.Function;

/** The threads on which this process reads manifests, ahead of whoever consumes their entries. */
final class ManifestPool {
  /** More than there are cores, since much of the time is spent waiting for the store. */
  private static final int THREADS = Math.min(32, 2 * Runtime.getRuntime().availableProcessors());

  private static final int DECODED_ENTRY_BYTES = 1500;
  private static final long MAX_ENTRIES_AHEAD =
      Runtime.getRuntime().maxMemory() / 8 / DECODED_ENTRY_BYTES;
  private static final ExecutorService POOL = newPool();

  private ManifestPool() {}

  /** Hands the entries to the calling thread, in order. */
  static void read(
      List<ManifestFile> manifests,
      Function<ManifestFile, List<ManifestEntry>> reader,
      Consumer<ManifestEntry> entries) {
    if (manifests.size() == 1) {
      reader.apply(manifests.get(0)).forEach(entries);
      return;
    }
    Deque<Future<List<ManifestEntry>>> pending = new ArrayDeque<>();
    long entriesAhead = 0;
    int next = 0;
    try {
      for (ManifestFile current : manifests) {
        while (next < manifests.size()
            && (pending.isEmpty() || hasRoom(pending.size(), entriesAhead, manifests.get(next)))) {
          ManifestFile manifest = manifests.get(next++);
          entriesAhead += manifest.entryCount();
          pending.add(POOL.submit(() -> reader.apply(manifest)));
        }
        await(pending.element()).forEach(entries);
        pending.remove();
        entriesAhead -= current.entryCount();
      }
    } finally {
      pending.forEach(read -> read.cancel(false));
    }
  }

  private static boolean hasRoom(int manifestsAhead, long entriesAhead, ManifestFile manifest) {
    return manifestsAhead < 2 * THREADS
        && entriesAhead + manifest.entryCount() <= MAX_ENTRIES_AHEAD;
  }

  private static List<ManifestEntry> await(Future<List<ManifestEntry>> read) {
    try {
      return read.get();
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      throw new MillraceException("Interrupted while reading manifests.", e);
    } catch (ExecutionException e) {
      if (e.getCause() instanceof Error error) {
        throw error;
      }
      throw e.getCause() instanceof RuntimeException failure
          ? failure
          : new IllegalStateException(e);
    }
  }

  private static ExecutorService newPool() {
    ThreadPoolExecutor pool =
        new ThreadPoolExecutor(
            THREADS,
            THREADS,
            1,
            TimeUnit.MINUTES,
            new LinkedBlockingQueue<>(),
            work -> {
              // It serves all queries, and so inherits no thread-local state from the first.
              Thread thread = new Thread(null, work, "millrace-manifests", 0, false);
              thread.setDaemon(true);
              return thread;
            });
    pool.allowCoreThreadTimeOut(true);
    return pool;
  }
}
