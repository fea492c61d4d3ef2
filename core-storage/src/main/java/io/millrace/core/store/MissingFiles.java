package io.millrace.core.store;

import io.millrace.core.io.StorageException;
import io.millrace.core.runtime.Retry;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.BooleanSupplier;
import java.util.function.Predicate;
import java.util.function.Supplier;

/** Ways to go on where a file is gone or damaged. Any other failure to read stops the caller. */
public final class MissingFiles {
  private static final int MAX_MISSES_OF_A_FILE = 5;

  private MissingFiles() {}

  /** Empty also if the lookup fails in the given way. */
  public static <T> Optional<T> unless(
      Predicate<StorageException> failure, Supplier<Optional<T>> lookup) {
    try {
      return lookup.get();
    } catch (StorageException e) {
      if (!failure.test(e)) {
        throw e;
      }
      return Optional.empty();
    }
  }

  /** False if the work fails in the given way. */
  public static boolean attempt(Predicate<StorageException> failure, Runnable work) {
    return unless(
            failure,
            () -> {
              work.run();
              return Optional.of(true);
            })
        .isPresent();
  }

  /** False also if the test fails in the given way. */
  public static boolean holds(Predicate<StorageException> failure, BooleanSupplier test) {
    return unless(failure, () -> Optional.of(test.getAsBoolean())).orElse(false);
  }

  /** For what an earlier or a concurrent run may have deleted already. */
  public static <T> List<T> asEmpty(Supplier<List<T>> read) {
    return unless(StorageException::isMissing, () -> Optional.of(read.get())).orElse(List.of());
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
