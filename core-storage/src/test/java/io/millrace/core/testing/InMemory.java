package io.millrace.core.testing;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.extension.AnnotatedElementContext;
import org.junit.jupiter.api.extension.ExtensionContext;
import org.junit.jupiter.api.io.TempDirFactory;

/**
 * Puts a temporary directory in memory where the machine offers that. A test that makes and deletes
 * thousands of tiny files otherwise spends most of its time waiting for the disk.
 */
public final class InMemory implements TempDirFactory {
  private static final Path SHARED_MEMORY = Path.of("/dev/shm");

  @Override
  public Path createTempDirectory(AnnotatedElementContext element, ExtensionContext context)
      throws IOException {
    // A container may allow only a few megabytes there.
    return Files.isWritable(SHARED_MEMORY)
            && Files.getFileStore(SHARED_MEMORY).getUsableSpace() > (1L << 30)
        ? Files.createTempDirectory(SHARED_MEMORY, "millrace-")
        : Files.createTempDirectory("millrace-");
  }
}
