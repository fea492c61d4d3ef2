package io.millrace.core.metadata;

import io.millrace.core.value.Value;
import java.io.Serializable;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** The addition of a data file to a bucket, or its removal. */
public record ManifestEntry(Kind kind, Bucket bucket, DataFile file) implements Serializable {
  public static ManifestEntry add(Bucket bucket, DataFile file) {
    return new ManifestEntry(Kind.ADD, bucket, file);
  }

  public static ManifestEntry delete(Bucket bucket, DataFile file) {
    return new ManifestEntry(Kind.DELETE, bucket, file);
  }

  public static Map<Bucket, List<ManifestEntry>> byBucket(List<ManifestEntry> entries) {
    return entries.stream()
        .collect(
            Collectors.groupingBy(ManifestEntry::bucket, LinkedHashMap::new, Collectors.toList()));
  }

  /** The entries' files for each bucket, keeping their order. */
  public static Map<Bucket, List<DataFile>> filesByBucket(List<ManifestEntry> entries) {
    Map<Bucket, List<DataFile>> files = new LinkedHashMap<>();
    for (ManifestEntry entry : entries) {
      files.computeIfAbsent(entry.bucket, bucket -> new ArrayList<>()).add(entry.file);
    }
    return files;
  }

  /** An append table's files, with one sequence number for each row from {@code first} on. */
  public static List<ManifestEntry> numberedFrom(long first, List<ManifestEntry> files) {
    List<ManifestEntry> numbered = new ArrayList<>();
    long next = first;
    for (ManifestEntry entry : files) {
      long end = next + entry.file.rowCount();
      numbered.add(add(entry.bucket, entry.file.withSequences(next, end - 1)));
      next = end;
    }
    return numbered;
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
