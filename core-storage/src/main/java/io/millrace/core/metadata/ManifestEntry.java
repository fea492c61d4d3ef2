package io.millrace.core.metadata;

import io.millrace.core.types.Value;
import java.io.Serializable;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The addition of a data file to a bucket, or its removal. */
public record ManifestEntry(Kind kind, Bucket bucket, DataFile file) implements Serializable {
  public static ManifestEntry add(Bucket bucket, DataFile file) {
    return new ManifestEntry(Kind.ADD, bucket, file);
  }

  public static ManifestEntry delete(Bucket bucket, DataFile file) {
    return new ManifestEntry(Kind.DELETE, bucket, file);
  }

  public Identity identity() {
    DataFile.Rare rare = file.rare();
    return new Identity(
        bucket.partition(),
        bucket.number(),
        file.level(),
        file.name(),
        rare.extraFiles(),
        rare.embeddedIndex(),
        rare.externalPath());
  }

  /** Whether an entry adds or removes its file. */
  public enum Kind {
    ADD,
    DELETE
  }

  /** What a removal must repeat to cancel an addition. */
  public record Identity(
      BinaryRow partition,
      int bucket,
      int level,
      String fileName,
      List<String> extraFiles,
      @Nullable Value embeddedIndex,
      @Nullable String externalPath) {}
}
