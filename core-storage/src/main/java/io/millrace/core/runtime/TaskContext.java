package io.millrace.core.runtime;

import java.nio.file.Path;
import java.util.ServiceLoader;

/**
 * What the calling thread's task has of its process: memory, local disk, and the right to go on.
 * The framework that runs the tasks supplies it as a {@link ServiceLoader service}, so no caller
 * has to pass it along. The defaults are those of a plain JVM.
 */
public interface TaskContext {
  static TaskContext current() {
    final class Loaded {
      static final TaskContext SERVICE =
          ServiceLoader.load(TaskContext.class, TaskContext.class.getClassLoader())
              .findFirst()
              .orElseGet(() -> new TaskContext() {});
    }
    return Loaded.SERVICE;
  }

  /** How many tasks this process runs at once. */
  default int slots() {
    return Runtime.getRuntime().availableProcessors();
  }

  /** The bytes that one task may hold for a purpose. */
  default long memoryFor(HeapShare purpose) {
    return purpose.bytes() / slots();
  }

  /** Where a temporary file of this name belongs. Its writer deletes it. */
  default Path spillFile(String name) {
    return Path.of(System.getProperty("java.io.tmpdir"), name);
  }

  /** Throws if the task has been killed. It is cheap enough to ask for every batch. */
  default void requireNotKilled() {}
}
