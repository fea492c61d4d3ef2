package io.millrace.spark.catalog;

import io.millrace.core.MillraceException;
import io.millrace.core.fs.Location;
import java.net.URI;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.fs.Path;
import org.apache.spark.sql.SparkSession;

/** Completes the locations that users type, as Spark's own file sources do. */
public final class Locations {
  private Locations() {}

  /** A location with no scheme is on Hadoop's default file system, which is not contacted. */
  public static Location qualify(String text) {
    try {
      Path path = new Path(text);
      if (path.toUri().getScheme() == null) {
        URI fileSystem = defaultFileSystem();
        path = path.makeQualified(fileSystem, workingDirectory(fileSystem));
      }
      return new Location(path.toString());
    } catch (IllegalArgumentException e) {
      // Neither the text nor Hadoop's message is shown, since a URI may hold a password.
      throw new MillraceException(
          "The location is not valid. Use a path, or a URI such as 'file:/data/warehouse'.");
    }
  }

  private static URI defaultFileSystem() {
    SparkSession spark = SparkSession.active();
    return spark.conf().contains(FileSystem.FS_DEFAULT_NAME_KEY)
        ? URI.create(spark.conf().get(FileSystem.FS_DEFAULT_NAME_KEY))
        : FileSystem.getDefaultUri(spark.sparkContext().hadoopConfiguration());
  }

  private static Path workingDirectory(URI fileSystem) {
    return "file".equals(fileSystem.getScheme())
        ? new Path(System.getProperty("user.dir"))
        : new Path("/user", SparkSession.active().sparkContext().sparkUser());
  }
}
