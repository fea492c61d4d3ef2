package io.millrace.spark.sink;

import static org.assertj.core.api.Assertions.assertThat;

import io.millrace.core.api.Table;
import io.millrace.core.api.TableView;
import io.millrace.core.io.LocalStorage;
import io.millrace.core.options.Options;
import io.millrace.core.value.Location;
import io.millrace.core.value.table.TableDefinition;
import io.millrace.spark.source.MillraceScanBuilder;
import io.millrace.spark.source.SparkTypes;
import java.io.IOException;
import java.io.Serializable;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;
import org.apache.commons.lang3.SerializationUtils;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.expressions.GenericInternalRow;
import org.apache.spark.sql.connector.read.Batch;
import org.apache.spark.sql.connector.read.InputPartition;
import org.apache.spark.sql.connector.read.PartitionReader;
import org.apache.spark.sql.connector.read.PartitionReaderFactory;
import org.apache.spark.sql.connector.read.ScanBuilder;
import org.apache.spark.sql.connector.write.BatchWrite;
import org.apache.spark.sql.connector.write.DataWriter;
import org.apache.spark.sql.connector.write.LogicalWriteInfo;
import org.apache.spark.sql.connector.write.LogicalWriteInfoImpl;
import org.apache.spark.sql.connector.write.PhysicalWriteInfoImpl;
import org.apache.spark.sql.connector.write.WriteBuilder;
import org.apache.spark.sql.connector.write.WriterCommitMessage;
import org.apache.spark.sql.types.StructType;
import org.apache.spark.sql.util.CaseInsensitiveStringMap;
import org.apache.spark.sql.vectorized.ColumnarBatch;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.io.TempDir;

/** Calls the connector's interfaces as Spark's driver and tasks would, on a table of (id, n). */
abstract class SinkTest {
  static final StructType COLUMNS = StructType.fromDDL("id INT, n INT");
  static final Map<String, String> KEYED = Map.of("primary-key", "id", "bucket", "1");

  @TempDir Path directory;

  @BeforeEach
  void activateSpark() {
    SparkSession.setActiveSession(
        SparkSession.builder().master("local[1]").config("spark.ui.enabled", false).getOrCreate());
  }

  void create(List<String> partitionKeys, Map<String, String> options) {
    Table.create(
        new LocalStorage(false),
        Location.of(directory.resolve("t")),
        "t",
        new TableDefinition(SparkTypes.fromSpark(COLUMNS), partitionKeys, options, null));
  }

  Table table() {
    return Table.open(new LocalStorage(false), Location.of(directory.resolve("t")), "t")
        .orElseThrow();
  }

  static LogicalWriteInfo info(String query, StructType columns, Map<String, String> options) {
    return new LogicalWriteInfoImpl(
        query, columns, new CaseInsensitiveStringMap(options), Optional.empty(), Optional.empty());
  }

  static InternalRow row(Object... values) {
    return new GenericInternalRow(values);
  }

  /** What an executor gets of a factory or a partition, and the driver of a task's message. */
  @SuppressWarnings("unchecked")
  static <T> T sent(T value) {
    return (T) SerializationUtils.clone((Serializable) value);
  }

  static List<InternalRow> read(InputPartition[] partitions, PartitionReaderFactory readers)
      throws IOException {
    List<InternalRow> rows = new ArrayList<>();
    for (InputPartition partition : partitions) {
      try (PartitionReader<ColumnarBatch> reader =
          sent(readers).createColumnarReader(sent(partition))) {
        while (reader.next()) {
          reader.get().rowIterator().forEachRemaining(row -> rows.add(row.copy()));
        }
      }
    }
    return rows;
  }

  static List<InternalRow> read(ScanBuilder scan) throws IOException {
    Batch batch = scan.build().toBatch();
    return read(batch.planInputPartitions(), batch.createReaderFactory());
  }

  void assertRows(InternalRow... expected) throws IOException {
    Table table = table();
    assertThat(
            read(
                new MillraceScanBuilder(
                    table, TableView.ROWS, table.schema(), Options.EMPTY, null)))
        .containsExactlyInAnyOrder(expected);
  }

  long countFiles(String prefix) throws IOException {
    try (Stream<Path> files = Files.walk(directory)) {
      return files.filter(file -> file.getFileName().toString().startsWith(prefix)).count();
    }
  }

  MillraceWriteBuilder builder(Map<String, String> options) {
    return new MillraceWriteBuilder("t", table(), COLUMNS, new Options(options));
  }

  static DataWriter<InternalRow> writer(BatchWrite write, int task) {
    return sent(write.createBatchWriterFactory(new PhysicalWriteInfoImpl(2)))
        .createWriter(task, task);
  }

  static WriterCommitMessage runTask(BatchWrite write, int task, InternalRow... rows)
      throws IOException {
    try (DataWriter<InternalRow> writer = writer(write, task)) {
      for (InternalRow row : rows) {
        writer.write(row);
      }
      return sent(writer.commit());
    }
  }

  static WriterCommitMessage[] messages(WriterCommitMessage... ofTasks) {
    return ofTasks;
  }

  static void write(WriteBuilder builder, InternalRow... rows) throws IOException {
    BatchWrite write = builder.build().toBatch();
    write.commit(messages(runTask(write, 0, rows)));
  }

  void insert(InternalRow... rows) throws IOException {
    write(builder(Map.of()), rows);
  }
}
