package io.millrace.core.io;

import io.millrace.core.runtime.Retry;
import io.millrace.core.value.Location;
import java.io.FileNotFoundException;
import java.io.IOException;
import java.nio.file.NoSuchFileException;
import java.util.Optional;
import org.apache.commons.lang3.function.FailableRunnable;

/** Makes calls to a store, and reports a failure by its action, such as "read", and its file. */
final class Calls {
  private Calls() {}

  static <T> T call(String action, Location location, Retry.Work<T, IOException> call) {
    try {
      return call.run();
    } catch (IOException e) {
      throw StorageException.failed(action, location, e);
    }
  }

  static void run(String action, Location location, FailableRunnable<IOException> call) {
    try {
      call.run();
    } catch (IOException e) {
      throw StorageException.failed(action, location, e);
    }
  }

  /** Empty if the file system has no such file. */
  static <T> Optional<T> find(String action, Location location, Retry.Work<T, IOException> call) {
    try {
      return Optional.of(call.run());
    } catch (FileNotFoundException | NoSuchFileException e) {
      return Optional.empty();
    } catch (IOException e) {
      throw StorageException.failed(action, location, e);
    }
  }
}
