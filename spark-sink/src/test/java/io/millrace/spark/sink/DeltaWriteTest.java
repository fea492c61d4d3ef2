package io.millrace.spark.sink;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.millrace.core.store.CommitConflictException;
import io.millrace.core.write.change.RowId;
import io.millrace.spark.source.SparkTypes;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.connector.read.ScanBuilder;
import org.apache.spark.sql.connector.read.SupportsPushDownRequiredColumns;
import org.apache.spark.sql.connector.write.DeltaBatchWrite;
import org.apache.spark.sql.connector.write.DeltaWriter;
import org.apache.spark.sql.connector.write.PhysicalWriteInfoImpl;
import org.apache.spark.sql.connector.write.RowLevelOperation;
import org.apache.spark.sql.connector.write.WriterCommitMessage;
import org.apache.spark.sql.types.StructType;
import org.apache.spark.sql.util.CaseInsensitiveStringMap;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

class DeltaWriteTest extends SinkTest {
  static Stream<Map<String, String>> tables() {
    return Stream.of(KEYED, Map.of("deletion-vectors.enabled", "true"), Map.of());
  }

  @ParameterizedTest
  @MethodSource("tables")
  void deletesUpdatesAndInsertsAppearTogether(Map<String, String> options) throws IOException {
    Merge merge = runMerge(options);
    assertRows(row(1, 1), row(2, 2), row(3, 3));
    assertThat(merge.write().useCommitCoordinator()).isFalse();
    merge.write().commit(messages(merge.message()));
    assertRows(row(2, 20), row(3, 3), row(4, 40));
  }

  @ParameterizedTest
  @MethodSource("tables")
  void anAbortLeavesTheTableAndItsFilesAsTheyWere(Map<String, String> options) throws IOException {
    Merge merge = runMerge(options);
    merge.write().abort(messages(merge.message()));
    assertRows(row(1, 1), row(2, 2), row(3, 3));
    assertThat(countFiles("data-")).isEqualTo(1);
  }

  @ParameterizedTest
  @MethodSource("tables")
  void rowsThatChangedSinceTheScanMakeTheCommitFail(Map<String, String> options)
      throws IOException {
    Merge merge = runMerge(options);
    write(builder(Map.of()).truncate(), row(2, 9));
    assertThatThrownBy(() -> merge.write().commit(messages(merge.message())))
        .isInstanceOf(CommitConflictException.class)
        .hasMessageContaining("table t");
    merge.write().abort(messages(merge.message()));
    assertRows(row(2, 9));
  }

  /** Up to its commit: it deletes row 1, updates row 2 and inserts row 4. */
  private Merge runMerge(Map<String, String> options) throws IOException {
    create(List.of(), options);
    insert(row(1, 1), row(2, 2), row(3, 3));
    RowOperation operation = new RowOperation("t", table(), RowLevelOperation.Command.MERGE);
    StructType id = SparkTypes.toSpark(List.of(RowId.of(table().schema())));
    ScanBuilder scan = operation.newScanBuilder(CaseInsensitiveStringMap.empty());
    ((SupportsPushDownRequiredColumns) scan).pruneColumns(id);
    List<InternalRow> ids = read(scan);
    DeltaBatchWrite write =
        operation.newWriteBuilder(info("query", COLUMNS, Map.of())).build().toBatch();
    try (DeltaWriter<InternalRow> writer =
        sent(write.createBatchWriterFactory(new PhysicalWriteInfoImpl(1))).createWriter(0, 0)) {
      writer.delete(null, ids.get(0));
      writer.update(null, ids.get(1), row(2, 20));
      writer.insert(row(4, 40));
      return new Merge(write, sent(writer.commit()));
    }
  }

  private record Merge(DeltaBatchWrite write, WriterCommitMessage message) {}
}
