package io.millrace.core.io.codec;

import io.millrace.core.UnsupportedFeatureException;
import io.millrace.core.value.Location;

/**
 * Bytes that are well formed, and use something that this release does not know. Such a file may be
 * healthy, so it is not called damaged. Its reader adds the name of the file.
 */
public final class UnknownFormatException extends RuntimeException {
  private static final long serialVersionUID = 1L;

  private final String feature;

  public UnknownFormatException(String feature) {
    super(feature);
    this.feature = feature;
  }

  public UnsupportedFeatureException in(Location file) {
    return new UnsupportedFeatureException(
        "read " + file,
        feature,
        "Use the engine that wrote the file. If that fails too, restore it from a backup.");
  }
}
