package io.millrace.core.io;

import io.millrace.core.MillraceException;
import io.millrace.core.UnsupportedFeatureException;
import io.millrace.core.io.objects.Retries;
import io.millrace.core.value.Location;
import java.io.IOException;
import java.util.stream.Stream;
import org.apache.hadoop.conf.Configuration;

/** Whether the user has promised that no two processes write at once. */
record SingleWriter(boolean isPromised) {
  private static final Object[] LOCKS = Stream.generate(Object::new).limit(64).toArray();

  /** Creates a file in turn with the process's other threads, whichever clients they have. */
  static boolean inTurn(String path, Retries.Request<Boolean> create) throws IOException {
    synchronized (LOCKS[Math.floorMod(path.hashCode(), LOCKS.length)]) {
      return create.send();
    }
  }

  static SingleWriter of(Configuration settings) {
    String value = settings.getTrimmed(StoreSettings.SINGLE_WRITER, "false");
    if (!value.equalsIgnoreCase("true") && !value.equalsIgnoreCase("false")) {
      throw new MillraceException(
          "Cannot use '%s' for '%s'. Use true or false."
              .formatted(value, StoreSettings.SINGLE_WRITER));
    }
    return new SingleWriter(value.equalsIgnoreCase("true"));
  }

  /** Refuses a write without the promise. {@code fault} says what is wrong with the store. */
  void require(Location file, String fault) {
    if (!isPromised) {
      throw new UnsupportedFeatureException(
          "write " + file,
          "concurrent commits on this store, since " + fault,
          "If only one application ever writes at a time, set '%s=true'."
              .formatted(StoreSettings.SINGLE_WRITER));
    }
  }
}
