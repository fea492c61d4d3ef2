package io.millrace.spark.sink;

import io.millrace.core.write.NewFiles;
import java.util.Objects;
import java.util.stream.Stream;
import org.apache.spark.sql.connector.write.WriterCommitMessage;

/** The files that one task wrote. */
public record WrittenFiles(NewFiles files) implements WriterCommitMessage {
  /** All files, in task order. A task that failed has no message. */
  public static NewFiles of(WriterCommitMessage[] messages) {
    return NewFiles.concat(
        Stream.of(messages)
            .filter(Objects::nonNull)
            .map(message -> ((WrittenFiles) message).files)
            .toList());
  }
}
