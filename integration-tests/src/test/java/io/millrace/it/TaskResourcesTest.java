package io.millrace.it;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.millrace.core.runtime.HeapShare;
import java.io.IOException;
import java.util.stream.Stream;
import org.apache.spark.SparkEnv;
import org.apache.spark.TaskContext;
import org.apache.spark.TaskContext$;
import org.apache.spark.TaskKilledException;
import org.apache.spark.api.java.function.MapFunction;
import org.apache.spark.sql.Encoders;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.connector.read.Batch;
import org.apache.spark.sql.connector.read.PartitionReader;
import org.apache.spark.sql.execution.datasources.v2.DataSourceV2ScanRelation;
import org.junit.jupiter.api.Test;
import scala.jdk.javaapi.CollectionConverters;

/** The engine takes its local disk and its orders to stop from Spark. */
class TaskResourcesTest extends SqlTest {
  @Test
  void aMergeSpillsToSparksLocalDirectories() {
    sql(
        "CREATE TABLE t (id INT, n INT) TBLPROPERTIES ('primary-key' = 'id', 'bucket' = '1',"
            + " 'write-only' = 'true', 'sort-spill-threshold' = '2')");
    for (int n = 1; n <= 3; n++) {
      sql("INSERT INTO t VALUES (1, %d)".formatted(n));
    }
    MapFunction<Row, String> withSpills = row -> row.getInt(1) + ", " + spills();

    assertThat(spark.table("t").map(withSpills, Encoders.STRING()).collectAsList())
        .containsExactly("3, 1");
    assertThat(spills()).isZero();
  }

  @Test
  void aKilledTaskStopsReading() throws IOException {
    sql("CREATE TABLE t AS SELECT 1 AS id");
    DataSourceV2ScanRelation relation =
        (DataSourceV2ScanRelation)
            spark.table("t").queryExecution().optimizedPlan().collectLeaves().head();
    Batch scan = relation.scan().toBatch();

    // Without the iterator that Spark puts around a reader, which would notice the kill itself.
    try (PartitionReader<?> reader =
        scan.createReaderFactory().createColumnarReader(scan.planInputPartitions()[0])) {
      TaskContext task = TaskContext$.MODULE$.empty();
      task.markInterrupted("a test");
      TaskContext$.MODULE$.setTaskContext(task);
      assertThatThrownBy(reader::next)
          .isInstanceOfSatisfying(
              TaskKilledException.class, kill -> assertThat(kill.reason()).isEqualTo("a test"));
    } finally {
      TaskContext$.MODULE$.unset();
    }
  }

  @Test
  void theSharesLeaveSparkMuchOfTheHeap() {
    assertThat(Stream.of(HeapShare.values()).mapToLong(HeapShare::bytes).sum())
        .isLessThanOrEqualTo(Runtime.getRuntime().maxMemory() * 6 / 10);
  }

  private static long spills() {
    return CollectionConverters.asJava(
            SparkEnv.get().blockManager().diskBlockManager().getAllFiles())
        .stream()
        .filter(file -> file.getName().startsWith("millrace-spill-"))
        .count();
  }
}
