package io.millrace.cli;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import org.apache.commons.io.FileUtils;
import org.apache.spark.sql.SparkSession;
import org.jspecify.annotations.Nullable;

/** An in-process Spark whose default catalog is Millrace, and which cleans up after itself. */
final class LocalSpark implements AutoCloseable {
  private static final String CATALOG = "millrace";
  private static final String CATALOG_KEY = "spark.sql.catalog." + CATALOG;

  private final Path scratch;
  private final Thread exitHook = new Thread(this::cleanUp, "millrace-clean-up");
  private volatile @Nullable SparkSession session;

  LocalSpark() throws IOException {
    scratch = Files.createTempDirectory("millrace-");
    Runtime.getRuntime().addShutdownHook(exitHook);
  }

  /** A directory that is deleted on closing, or when the process is told to end. */
  Path scratch() {
    return scratch;
  }

  /** Starts Spark. {@code settings} override the defaults chosen here. */
  SparkSession start(String warehouse, Map<String, String> settings) {
    int cores = Runtime.getRuntime().availableProcessors();
    SparkSession.Builder builder =
        SparkSession.builder()
            .appName("millrace")
            .master("local[*]")
            .config(CATALOG_KEY, "io.millrace.spark.MillraceCatalog")
            .config(CATALOG_KEY + ".warehouse", warehouse)
            .config("spark.sql.defaultCatalog", CATALOG)
            .config("spark.sql.warehouse.dir", scratch.resolve("spark-warehouse").toString())
            .config("spark.ui.enabled", false)
            .config("spark.sql.shuffle.partitions", cores)
            // Showing a table is a LIMIT, which otherwise begins on one core.
            .config("spark.sql.limit.initialNumPartitions", cores)
            // A task that runs out of memory fails its query, instead of ending the process
            // unheard.
            .config("spark.executor.killOnFatalError.depth", 0);
    settings.forEach(builder::config);
    SparkSession started = builder.getOrCreate();
    session = started;
    return started;
  }

  @Override
  public void close() {
    cleanUp();
    try {
      Runtime.getRuntime().removeShutdownHook(exitHook);
    } catch (IllegalStateException exiting) {
      // The hook is already running, and cleaning up twice is harmless.
    }
  }

  private synchronized void cleanUp() {
    SparkSession started = session;
    session = null;
    try {
      if (started != null) {
        started.stop();
      }
    } finally {
      FileUtils.deleteQuietly(scratch.toFile());
    }
  }
}
