package io.millrace.spark.sink;

import io.millrace.core.metadata.ManifestEntry;
import java.util.List;
import java.util.Objects;
import java.util.stream.Stream;
import org.apache.spark.sql.connector.write.WriterCommitMessage;

/** The files that one task wrote. */
record WrittenFiles(List<ManifestEntry> entries) implements WriterCommitMessage {
  /** All files, in task order. A task that failed has no message. */
  static List<ManifestEntry> of(WriterCommitMessage[] messages) {
    return Stream.of(messages)
        .filter(Objects::nonNull)
        .flatMap(message -> ((WrittenFiles) message).entries.stream())
        .toList();
  }
}
