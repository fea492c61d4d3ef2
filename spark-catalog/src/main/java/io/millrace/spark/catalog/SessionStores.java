package io.millrace.spark.catalog;

import io.millrace.core.io.Storage;
import io.millrace.core.io.StoreSettings;
import io.millrace.core.options.CatalogOptions;
import io.millrace.core.options.Options;
import java.util.HashMap;
import java.util.Map;
import org.apache.spark.sql.SparkSession;
import scala.jdk.javaapi.CollectionConverters;

/**
 * The settings with which stores are reached: Hadoop's configuration, then the session's {@code
 * fs.*} and {@code dfs.*}, then the options of a catalog or of one read or write.
 */
public final class SessionStores {
  private SessionStores() {}

  /** As they are now, since notebooks set credentials after Spark has started. */
  public static Storage storage(Options options) {
    SparkSession spark = SparkSession.active();
    Map<String, String> session = new HashMap<>(CollectionConverters.asJava(spark.conf().getAll()));
    session.keySet().removeIf(key -> !key.startsWith("fs.") && !key.startsWith("dfs."));
    return Storage.of(
        StoreSettings.of(spark.sparkContext().hadoopConfiguration())
            .with(session)
            .with(CatalogOptions.ofStores(options)));
  }
}
