package io.millrace.spark.streaming;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.util.List;
import java.util.Map;
import org.apache.spark.sql.connector.write.WriterCommitMessage;
import org.apache.spark.sql.connector.write.streaming.StreamingWrite;
import org.apache.spark.sql.types.StructType;
import org.apache.spark.unsafe.types.UTF8String;
import org.junit.jupiter.api.Test;

class StreamingWriteTest extends StreamTest {
  @Test
  void anEpochCountsOnceForEachQuery() throws IOException {
    create(List.of(), Map.of());
    write(sink("a"), 0, row(1, 1));
    write(sink("a"), 0, row(1, 1));
    assertThat(countFiles("data-")).as("the files of the replay are gone").isEqualTo(1);
    write(sink("b"), 0, row(2, 2));
    write(sink("a"), 1, row(3, 3));
    assertRows(row(1, 1), row(2, 2), row(3, 3));
  }

  @Test
  void aRepeatedCommitOrALateAbortKeepsTheRows() throws IOException {
    create(List.of(), Map.of());
    StreamingWrite write = sink("a").build().toStreaming();
    WriterCommitMessage[] messages = runTask(write, 0, row(1, 1));
    write.commit(0, messages);
    write.commit(0, messages);
    write.abort(0, messages);
    assertRows(row(1, 1));
  }

  @Test
  void anAbortedEpochLeavesNoFileAndCanRunAgain() throws IOException {
    create(List.of(), Map.of());
    StreamingWrite write = sink("a").build().toStreaming();
    write.abort(0, runTask(write, 0, row(1, 1)));
    assertThat(countFiles("data-")).isZero();
    write(sink("a"), 0, row(1, 2));
    assertRows(row(1, 2));
  }

  @Test
  void anEmptyEpochMakesNoSnapshotAndNoGap() throws IOException {
    create(List.of(), Map.of());
    write(sink("a"), 0, row(1, 1));
    write(sink("a"), 1);
    write(sink("a"), 2, row(2, 2));
    assertRows(row(1, 1), row(2, 2));
    assertThat(directory.resolve("t/snapshot/snapshot-3")).doesNotExist();
  }

  @Test
  void aReplayInCompleteModeDoesNotBringOldRowsBack() throws IOException {
    create(List.of(), Map.of());
    write(sink("a").truncate(), 0, row(1, 1));
    write(sink("a").truncate(), 1, row(2, 2));
    write(sink("a").truncate(), 0, row(1, 1));
    assertRows(row(2, 2));
  }

  @Test
  void columnsAreMatchedByNameAndCast() throws IOException {
    create(List.of(), Map.of());
    write(builder("a", StructType.fromDDL("N SMALLINT, id INT"), Map.of()), 0, row((short) 10, 1));
    write(builder("a", StructType.fromDDL("id INT"), Map.of()), 1, row(2));
    assertRows(row(1, 10), row(2, null));
    assertThatThrownBy(() -> write(builder("a", StructType.fromDDL("other INT"), Map.of()), 2))
        .hasMessageContaining("no column 'other'");
  }

  @Test
  void anOperationColumnGivesEachRowItsKind() throws IOException {
    create(List.of(), KEYED);
    write(sink("a"), 0, row(1, 1), row(2, 2));
    write(
        builder("a", COLUMNS.add("op", "STRING"), Map.of("write.operation-column", "op")),
        1,
        row(1, null, UTF8String.fromString("-D")),
        row(2, 20, UTF8String.fromString("+U")));
    assertRows(row(2, 20));
  }
}
