package io.millrace.spark.streaming;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.millrace.core.api.Table;
import io.millrace.core.api.TableView;
import io.millrace.core.options.Options;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.connector.read.streaming.Offset;
import org.apache.spark.sql.connector.read.streaming.ReadLimit;
import org.junit.jupiter.api.Test;

class MicroBatchStreamTest extends StreamTest {
  private static final Map<String, String> BY_FILE = Map.of("read.stream.maxFilesPerTrigger", "1");

  private long epoch;

  @Test
  void theFirstBatchIsTheMergedTableAndLaterOnesAreChanges() throws IOException {
    create(List.of(), KEYED);
    insert(row(1, 1), row(2, 2));
    insert(row(1, 10));
    MillraceStream stream = open(Map.of());
    Offset start = stream.initialOffset();
    Offset first = next(stream, start);
    assertThat(next(stream, first)).as("with nothing new").isEqualTo(first);
    insert(row(2, 20));
    Offset second = next(stream, first);
    assertThat(between(stream, start, first)).containsExactly(row(1, 10), row(2, 2));
    assertThat(between(stream, first, second)).containsExactly(row(2, 20));
  }

  @Test
  void theCheckpointFixesTheStart() throws IOException {
    create(List.of(), Map.of());
    insert(row(1, 1));
    Offset start = open(Map.of("scan.mode", "latest")).initialOffset();
    insert(row(2, 2));
    MillraceStream restarted = open(Map.of("scan.mode", "latest"));
    assertThat(restarted.initialOffset()).isEqualTo(start);
    assertThat(between(restarted, start, next(restarted, start))).containsExactly(row(2, 2));
  }

  @Test
  void loggedOffsetsWithinACommitGiveTheSameRowsAfterARestart() throws IOException {
    create(List.of("n"), Map.of());
    insert(row(1, 1), row(2, 2), row(3, 3));
    MillraceStream stream = open(BY_FILE);
    Offset first = next(stream, stream.initialOffset());
    Offset second = next(stream, first);
    insert(row(0, 0));

    MillraceStream restarted = open(Map.of());
    Offset from = restarted.deserializeOffset(first.json());
    Offset to = restarted.deserializeOffset(second.json());
    assertThat(between(restarted, from, to)).containsExactly(row(2, 2));
  }

  @Test
  void availableNowEndsAtTheCommitThatWasNewestAtItsStart() throws IOException {
    create(List.of("n"), Map.of());
    insert(row(1, 1), row(2, 2));
    MillraceStream stream = open(BY_FILE);
    stream.prepareForTriggerAvailableNow();
    Offset start = stream.initialOffset();
    insert(row(3, 3));
    Offset end = next(stream, next(stream, start));
    assertThat(next(stream, end)).isEqualTo(end);
    assertThat(between(stream, start, end)).containsExactlyInAnyOrder(row(1, 1), row(2, 2));
  }

  @Test
  void readingAllThatIsAvailableLiftsTheLimitsAndLeavesNoLag() throws IOException {
    create(List.of(), Map.of());
    MillraceStream stream = open(BY_FILE);
    Offset start = stream.initialOffset();
    insert(row(1, 1));
    insert(row(2, 2));
    assertThat(stream.metrics(Optional.of(next(stream, start))))
        .containsEntry("snapshotsBehind", "1");
    Offset end = stream.latestOffset(start, ReadLimit.allAvailable());
    assertThat(stream.metrics(Optional.of(end))).containsEntry("snapshotsBehind", "0");
    assertThat(between(stream, start, end)).containsExactlyInAnyOrder(row(1, 1), row(2, 2));
  }

  @Test
  void onlyACommittedOffsetMovesTheConsumer() throws IOException {
    create(List.of(), Map.of());
    Map<String, String> consumer = Map.of("consumer-id", "c");
    MillraceStream stream = open(consumer);
    Offset start = stream.initialOffset();
    insert(row(1, 1));
    Offset first = next(stream, start);
    insert(row(2, 2));
    next(stream, first);
    stream.commit(first);

    MillraceStream another = open(consumer, "another");
    Offset resumed = another.initialOffset();
    assertThat(between(another, resumed, next(another, resumed))).containsExactly(row(2, 2));
  }

  @Test
  void anOverwriteStopsTheStreamAfterWhatCameBefore() throws IOException {
    create(List.of(), Map.of());
    MillraceStream stream = open(Map.of());
    Offset start = stream.initialOffset();
    insert(row(1, 1));
    write(sink("feed").truncate(), epoch++, row(2, 2));
    Offset before = next(stream, start);
    assertThat(between(stream, start, before)).containsExactly(row(1, 1));
    assertThatThrownBy(() -> next(stream, before))
        .hasMessageContaining("read.stream.skipOverwrites");
  }

  private void insert(InternalRow... rows) throws IOException {
    write(sink("feed"), epoch++, rows);
  }

  private MillraceStream open(Map<String, String> options) {
    return open(options, "checkpoint");
  }

  private MillraceStream open(Map<String, String> options, String checkpoint) {
    Table table = table();
    return MillraceStream.open(
        table,
        TableView.ROWS,
        table.schema(),
        table.schema().fields(),
        new Options(options),
        directory.resolve(checkpoint).toString());
  }

  private static Offset next(MillraceStream stream, Offset start) {
    return stream.latestOffset(start, stream.getDefaultReadLimit());
  }

  private static List<InternalRow> between(MillraceStream stream, Offset start, Offset end)
      throws IOException {
    return read(stream.planInputPartitions(start, end), stream.createReaderFactory());
  }
}
