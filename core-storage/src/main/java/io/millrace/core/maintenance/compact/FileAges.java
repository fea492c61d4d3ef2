package io.millrace.core.maintenance.compact;

import io.millrace.core.metadata.DataFile;
import java.time.Duration;
import java.time.LocalDateTime;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.util.List;
import java.util.Optional;

/** How long ago files were written. Manifests hold the writer's wall clock, without its zone. */
public final class FileAges {
  private FileAges() {}

  /** Whether no file is younger than {@code age}. One without a time is from an old release. */
  public static boolean allReach(List<DataFile> files, Duration age) {
    return files.stream()
        .allMatch(file -> of(file).map(own -> own.compareTo(age) >= 0).orElse(true));
  }

  static Optional<Duration> of(DataFile file) {
    long now = LocalDateTime.now(ZoneId.systemDefault()).toInstant(ZoneOffset.UTC).toEpochMilli();
    return Optional.ofNullable(file.wallClockTime())
        .map(created -> Duration.ofMillis(Math.max(0, now - created)));
  }
}
