package io.millrace.spark.catalog;

import io.millrace.core.MillraceException;
import io.millrace.core.options.CatalogOptions;
import io.millrace.core.options.Options;
import io.millrace.core.value.Location;
import java.net.URI;
import java.util.function.Supplier;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.fs.Path;
import org.apache.spark.sql.SparkSession;

/** Completes the locations that users type, as Spark's own file sources do. */
public final class Locations {
  private Locations() {}

  /**
   * A location with no scheme or no host is on Hadoop's default file system, which is not
   * contacted.
   */
  public static Location qualify(String text, Options options) {
    return qualify(
        text,
        options,
        Locations::sessionFileSystem,
        () -> SparkSession.active().sparkContext().sparkUser());
  }

  /** The same in a process that has no session. */
  public static Location qualifyWithoutSpark(String text, Options options) {
    return qualify(
        text,
        options,
        () -> FileSystem.getDefaultUri(new Configuration()),
        () -> System.getProperty("user.name"));
  }

  private static Location qualify(
      String text, Options options, Supplier<URI> usualFileSystem, Supplier<String> user) {
    try {
      Path path = new Path(text);
      String scheme = path.toUri().getScheme();
      if (scheme == null || (path.toUri().getAuthority() == null && !scheme.equals("file"))) {
        String given = CatalogOptions.ofStores(options).get(FileSystem.FS_DEFAULT_NAME_KEY);
        URI fileSystem = given == null ? usualFileSystem.get() : URI.create(given);
        if (scheme == null || scheme.equalsIgnoreCase(fileSystem.getScheme())) {
          path = path.makeQualified(fileSystem, workingDirectory(fileSystem, user));
        }
      }
      return new Location(path.toString());
    } catch (IllegalArgumentException e) {
      // Neither the text nor Hadoop's message is shown, since a URI may hold a password.
      throw new MillraceException(
          "The location is not valid. Use a path, or a URI such as 'file:/data/warehouse'.");
    }
  }

  private static URI sessionFileSystem() {
    SparkSession spark = SparkSession.active();
    return spark.conf().contains(FileSystem.FS_DEFAULT_NAME_KEY)
        ? URI.create(spark.conf().get(FileSystem.FS_DEFAULT_NAME_KEY))
        : FileSystem.getDefaultUri(spark.sparkContext().hadoopConfiguration());
  }

  private static Path workingDirectory(URI fileSystem, Supplier<String> user) {
    return "file".equals(fileSystem.getScheme())
        ? new Path(System.getProperty("user.dir"))
        : new Path("/user", user.get());
  }
}
