package io.millrace.core.store;

import io.millrace.core.io.StorageException;
import io.millrace.core.runtime.Retry;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Supplier;

/** Ways to go on where a file has been deleted. Any other failure to read stops the caller. */
public final class MissingFiles {
  private static final int MAX_MISSES_OF_A_FILE = 5;

  private MissingFiles() {}

  /** For what an earlier or a concurrent run may have deleted already. */
  public static <T> List<T> asEmpty(Supplier<List<T>> read) {
    try {
      return read.get();
    } catch (StorageException e) {
      if (!e.isMissing()) {
        throw e;
      }
      return List.of();
    }
  }

  /** For work that looks up the versions that it reads, any of which may expire under it. */
  public static void retrying(Runnable work) {
    retried(
        () -> {
          work.run();
          return true;
        });
  }

  /** The same, for work with a result. */
  public static <T> T retried(Supplier<T> work) {
    // Another file each time means that others are making progress, not that one is lost.
    Map<String, Integer> misses = new HashMap<>();
    return Retry.upTo(Long.MAX_VALUE)
        .call(
            work::get,
            e ->
                e instanceof StorageException failure
                    && failure.isMissing()
                    && misses.merge(failure.toString(), 1, Integer::sum) < MAX_MISSES_OF_A_FILE);
  }
}
