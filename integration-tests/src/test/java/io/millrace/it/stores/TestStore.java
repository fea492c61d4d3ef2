package io.millrace.it.stores;

import io.millrace.core.io.ResolvingStorage;
import io.millrace.core.io.Storage;
import io.millrace.core.io.StoreSettings;
import io.millrace.core.value.Location;
import java.util.Map;
import java.util.UUID;

/**
 * The stores that tests run on. A server starts on loopback at its first use and ends with the JVM.
 */
public enum TestStore {
  LOCAL,
  HDFS,
  S3,
  OSS;

  /** A directory that nothing has used. */
  public Location newRoot() {
    Location base =
        switch (this) {
          case LOCAL -> Location.of(Scratch.directory("local"));
          case HDFS -> HdfsServer.root();
          case S3 -> new Location("s3a://" + S3Server.BUCKET);
          case OSS -> new Location("oss://" + OssStandIn.BUCKET);
        };
    return base.child(UUID.randomUUID().toString());
  }

  /** Hadoop's settings for the store, with dummy credentials. */
  public Map<String, String> settings() {
    return switch (this) {
      case LOCAL -> Map.of();
      case HDFS -> HdfsServer.SETTINGS;
      case S3 -> S3Server.settings(S3Server.port());
      case OSS -> OssStandIn.SHARED.settings();
    };
  }

  public Storage storage() {
    return new ResolvingStorage(StoreSettings.of(settings()));
  }
}
