package io.millrace.core.store;

import com.github.benmanes.caffeine.cache.Cache;
import com.github.benmanes.caffeine.cache.Caffeine;
import io.millrace.core.io.Request;
import io.millrace.core.value.Location;
import java.util.Objects;
import java.util.function.LongFunction;

/**
 * The id that this process last found to be the newest in a directory of a costly store. It is only
 * a guess at which file to request while the store is being asked for the newest.
 */
final class LastSeen {
  private static final Cache<Location, Long> IDS =
      Caffeine.newBuilder().executor(Runnable::run).maximumSize(10_000).build();

  private LastSeen() {}

  /** Begins {@code lookup} for the guessed id, and gives a lookup that uses it if it was right. */
  static <T> LongFunction<T> early(NumberedFiles files, LongFunction<T> lookup) {
    if (!files.storage().isCostly(files.directory())) {
      return lookup;
    }
    Long guess = IDS.getIfPresent(files.directory());
    Request<T> begun =
        guess == null ? null : Request.start(files.file(guess), () -> lookup.apply(guess));
    return id -> {
      IDS.put(files.directory(), id);
      return begun != null && Objects.equals(guess, id) ? begun.await() : lookup.apply(id);
    };
  }
}
