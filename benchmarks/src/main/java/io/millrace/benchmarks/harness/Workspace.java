package io.millrace.benchmarks.harness;

import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.databind.ObjectMapper;
import java.io.IOException;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.stream.Stream;
import org.apache.commons.io.FileUtils;

/**
 * The directory for one size of a workload, held by one run at a time.
 *
 * <pre>
 * source/           what a workload's runs start from; it may keep more directories beside it
 * writes/           a warehouse that each turn makes anew
 * NAME.json         says that NAME/ is complete, and how long it took to make
 * logs/, scratch/   the workers' logs, profiles and temporary files
 * </pre>
 */
public final class Workspace implements AutoCloseable {
  private static final ObjectMapper JSON = new ObjectMapper();

  /** Fills a directory that does not exist yet. */
  public interface Maker {
    Timings make() throws IOException, InterruptedException;
  }

  private final Path root;
  private final FileChannel lock;

  public Workspace(Path parent, String name) throws IOException {
    root = Files.createDirectories(parent.toAbsolutePath().normalize().resolve(name));
    lock =
        FileChannel.open(root.resolve("lock"), StandardOpenOption.CREATE, StandardOpenOption.WRITE);
    if (lock.tryLock() == null) {
      lock.close();
      throw new BenchmarkException(
          "Another benchmark is using %s. Wait for it, or give another --dir.".formatted(root));
    }
  }

  public Path source() {
    return root.resolve("source");
  }

  public Path resolve(String name) {
    return root.resolve(name);
  }

  /** For tables that no later run uses. */
  public Path emptyWarehouse() throws IOException {
    Path warehouse = root.resolve("writes");
    FileUtils.deleteDirectory(warehouse.toFile());
    return warehouse;
  }

  /** Like {@link #emptyWarehouse}, but with the tables of another, which writes leave as it is. */
  public Path warehouseLike(Path original) throws IOException {
    Path warehouse = emptyWarehouse();
    try (Stream<Path> walk = Files.walk(original)) {
      for (Path file : walk.toList()) {
        Path copy = warehouse.resolve(original.relativize(file));
        // No engine writes a data file twice, but they do overwrite hints.
        if (file.toString().endsWith(".parquet")) {
          Files.createLink(copy, file);
        } else {
          Files.copy(file, copy);
        }
      }
    }
    return warehouse;
  }

  public Path logs() throws IOException {
    return Files.createDirectories(root.resolve("logs"));
  }

  Path emptyScratch() throws IOException {
    Path scratch = root.resolve("scratch");
    FileUtils.deleteDirectory(scratch.toFile());
    return Files.createDirectory(scratch);
  }

  /** Makes the directory afresh, unless an earlier run completed it. */
  public Prepared ensure(Path directory, Maker maker) throws IOException, InterruptedException {
    Path marker = directory.resolveSibling(directory.getFileName() + ".json");
    if (Files.isDirectory(directory) && Files.exists(marker)) {
      try {
        return new Prepared(JSON.readValue(marker.toFile(), Timings.class), true);
      } catch (JsonProcessingException cutShort) {
        // The run that wrote the marker was stopped, so nothing vouches for the directory.
      }
    }
    Files.deleteIfExists(marker);
    FileUtils.deleteDirectory(directory.toFile());
    Timings timings = maker.make();
    JSON.writeValue(marker.toFile(), timings);
    return new Prepared(timings, false);
  }

  @Override
  public void close() throws IOException {
    lock.close();
  }
}
