package io.millrace.core.metadata;

import io.millrace.core.io.Request;
import io.millrace.core.runtime.HeapShare;
import io.millrace.core.runtime.Threads;
import io.millrace.core.value.Location;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import java.util.concurrent.Executor;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.Supplier;

/** The threads on which this process reads manifests, ahead of whoever consumes their entries. */
final class ManifestPool {
  /** More than there are cores, since much of the time is spent waiting for the store. */
  private static final int THREADS = Math.min(32, 2 * Runtime.getRuntime().availableProcessors());

  private static final int DECODED_ENTRY_BYTES = 1500;
  private static final long MAX_ENTRIES_AHEAD =
      HeapShare.MANIFEST_READ_AHEAD.bytes() / DECODED_ENTRY_BYTES;
  private static final Executor POOL = Threads.pool("millrace-manifests", THREADS);

  private ManifestPool() {}

  /** Hands the entries to the calling thread, in order. */
  static void read(
      Location root,
      boolean isCostly,
      List<ManifestFile> manifests,
      Function<ManifestFile, List<ManifestEntry>> reader,
      Consumer<ManifestEntry> entries) {
    if (manifests.size() == 1) {
      reader.apply(manifests.get(0)).forEach(entries);
      return;
    }
    int maxAhead = isCostly ? Request.MAX_AT_ONCE / 2 : 2 * THREADS;
    Deque<Request<List<ManifestEntry>>> pending = new ArrayDeque<>();
    long entriesAhead = 0;
    int next = 0;
    try {
      for (ManifestFile current : manifests) {
        while (next < manifests.size()
            && (pending.isEmpty()
                || (pending.size() < maxAhead
                    && entriesAhead + manifests.get(next).entryCount() <= MAX_ENTRIES_AHEAD))) {
          ManifestFile manifest = manifests.get(next++);
          entriesAhead += manifest.entryCount();
          Location file = TablePaths.manifest(root, manifest.name());
          Supplier<List<ManifestEntry>> read = () -> reader.apply(manifest);
          pending.add(isCostly ? Request.start(file, read) : Request.start(POOL, file, read));
        }
        pending.element().await().forEach(entries);
        pending.remove();
        entriesAhead -= current.entryCount();
      }
    } finally {
      pending.forEach(Request::cancel);
    }
  }
}
