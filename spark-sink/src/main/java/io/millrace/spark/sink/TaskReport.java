package io.millrace.spark.sink;

import io.millrace.core.value.Packed;
import org.apache.spark.sql.connector.write.WriterCommitMessage;

/**
 * What one task has written. It travels by 'spark.serializer', which may be Kryo, and that cannot
 * make records. So this is none, and its content is packed.
 */
final class TaskReport implements WriterCommitMessage {
  private static final long serialVersionUID = 1L;

  private final Packed<?> written;

  TaskReport(Object written) {
    this.written = new Packed<>(written);
  }

  <T> T written(Class<T> type) {
    return type.cast(written.unpack());
  }
}
