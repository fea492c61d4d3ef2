package io.millrace.core.io;

import io.millrace.core.UnsupportedFeatureException;
import io.millrace.core.options.CatalogOptions;
import io.millrace.core.options.Option;
import io.millrace.core.runtime.Retry;
import io.millrace.core.value.Location;
import java.io.IOException;
import java.util.stream.Stream;
import org.apache.hadoop.conf.Configuration;

/** Whether the user has promised that no two processes write at once. */
record SingleWriter(boolean isPromised) {
  private static final Object[] LOCKS = Stream.generate(Object::new).limit(64).toArray();

  /** Creates a file in turn with the process's other threads, whichever clients they have. */
  static boolean inTurn(String path, Retry.Work<Boolean, IOException> create) throws IOException {
    synchronized (LOCKS[Math.floorMod(path.hashCode(), LOCKS.length)]) {
      return create.run();
    }
  }

  static SingleWriter of(Configuration settings) {
    Option<Boolean> promise = CatalogOptions.SINGLE_WRITER;
    return new SingleWriter(promise.parse(settings.get(promise.key(), promise.defaultText())));
  }

  /** Refuses a write without the promise. {@code fault} says what is wrong with the store. */
  void require(Location file, String fault) {
    if (!isPromised) {
      throw new UnsupportedFeatureException(
          "write " + file,
          "concurrent commits on this store, since " + fault,
          "If only one application ever writes at a time, set '%s=true'."
              .formatted(CatalogOptions.SINGLE_WRITER.key()));
    }
  }
}
