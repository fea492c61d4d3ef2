package io.millrace.it.stores;

import io.millrace.core.io.LocalStorage;
import io.millrace.core.value.Location;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.apache.hadoop.util.ShutdownHookManager;

/** Directories and servers that last as long as the JVM. */
final class Scratch {
  private static final int AFTER_THE_CLIENTS = 1;
  private static final int LAST = 0;

  private Scratch() {}

  static Path directory(String name) {
    try {
      Path directory = Files.createTempDirectory("millrace-" + name);
      ShutdownHookManager.get()
          .addShutdownHook(() -> new LocalStorage(false).deleteTree(Location.of(directory)), LAST);
      return directory;
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  static void stopAtExit(Runnable stop) {
    ShutdownHookManager.get().addShutdownHook(stop, AFTER_THE_CLIENTS);
  }
}
