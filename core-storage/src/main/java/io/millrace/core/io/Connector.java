package io.millrace.core.io;

import io.millrace.core.MillraceException;
import java.util.Map;
import java.util.Objects;
import java.util.stream.Stream;
import org.apache.hadoop.conf.Configuration;
import org.jspecify.annotations.Nullable;

/**
 * Whose code reaches a scheme. A vendor's connector for S3 or OSS may be all that has credentials,
 * a cache or encryption, so one that the settings name is used.
 *
 * @param vendors the class that takes the place of Hadoop's own for S3 or OSS
 */
record Connector(String scheme, @Nullable Class<?> vendors) {
  private static final String S3A = "org.apache.hadoop.fs.s3a.S3AFileSystem";
  private static final String ALIYUN = "org.apache.hadoop.fs.aliyun.oss.AliyunOSSFileSystem";
  private static final Map<String, String> HADOOPS = Map.of("s3", S3A, "s3a", S3A, "oss", ALIYUN);

  static Connector of(String scheme, Configuration settings) {
    String usual = HADOOPS.get(scheme);
    String named = settings.getTrimmed(setting(scheme), "");
    if (usual == null || named.isEmpty() || named.equals(usual)) {
      return new Connector(scheme, null);
    }
    try {
      return new Connector(scheme, settings.getClassByName(named));
    } catch (ClassNotFoundException e) {
      throw new MillraceException(
          "Cannot reach '%s': the connector %s, which '%s' names, is missing. Add its jar, or set that to %s."
              .formatted(scheme, named, setting(scheme), usual),
          e);
    }
  }

  /** Whether it is S3A or is built on it, and so has a client that takes a condition. */
  boolean isS3A() {
    return S3A.equals(HADOOPS.get(scheme))
        && (vendors == null
            || Stream.<Class<?>>iterate(vendors, Objects::nonNull, Class::getSuperclass)
                .anyMatch(type -> type.getName().equals(S3A)));
  }

  boolean isHadoopAliyun() {
    return scheme.equals("oss") && vendors == null;
  }

  /** Why two writers could both win through it, outside HDFS. */
  String commitFault() {
    return vendors == null
        ? "'%s' has no atomic create here".formatted(scheme)
        : "the connector %s in '%s' has no conditional put, as %s has"
            .formatted(this, setting(scheme), HADOOPS.get(scheme));
  }

  @Override
  public String toString() {
    return vendors == null ? scheme : vendors.getName();
  }

  private static String setting(String scheme) {
    return "fs." + scheme + ".impl";
  }
}
