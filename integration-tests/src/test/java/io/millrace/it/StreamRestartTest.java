package io.millrace.it;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import java.util.UUID;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.streaming.Trigger;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** A restarted stream repeats no row, and stops rather than lose one. */
class StreamRestartTest extends StreamSqlTest {
  @ParameterizedTest
  @EnumSource(names = {"APPEND", "APPEND_WITH_VECTORS", "KEYED", "KEYED_WITH_VECTORS"})
  void itNeedsOnlyTheSnapshotsThatItHasYetToRead(TableKind kind) throws Exception {
    sql("CREATE TABLE t (id INT) " + kind.clause(), insert(1), insert(2));
    Dataset<Row> stream = spark.readStream().option("read.stream.hold-time", "0 s").table("t");
    assertThat(batches(stream).get(0)).containsExactlyInAnyOrder("1", "2");

    long read = newestSnapshot();
    sql(insert(3));
    compact("t");
    expireBefore(read);
    assertThat(batches(stream)).containsExactly(List.of("3"));

    sql("INSERT OVERWRITE t VALUES (4)");
    long overwrite = newestSnapshot();
    assertFails(() -> batches(stream), "snapshot %d (OVERWRITE)".formatted(overwrite));

    sql(insert(5));
    expireBefore(overwrite + 1);
    assertFails(() -> batches(stream), "needs snapshot %d, which has expired".formatted(overwrite));
  }

  @Test
  void itKeepsItsPlaceWithoutAConsumerUntilTheHoldIsDropped() throws Exception {
    sql(
        "CREATE TABLE t (id INT) TBLPROPERTIES ('primary-key'='id', 'snapshot.num-retained.min'='1', 'snapshot.num-retained.max'='1')",
        insert(1));
    Dataset<Row> stream = spark.readStream().table("t");
    UUID query = run(stream.writeStream().format("noop"), "main").id();
    sql(insert(2), insert(3), insert(4));
    assertThat(batches(stream).get(0)).containsExactlyInAnyOrder("2", "3", "4");

    // Nobody comes back to a temporary checkpoint.
    stream.writeStream().format("noop").trigger(Trigger.AvailableNow()).start().awaitTermination();
    String hold = value("SELECT consumer_id FROM `t$consumers`");
    assertThat(hold).startsWith("stream-" + query);
    sql("CALL sys.reset_consumer('t', '%s')".formatted(hold), insert(5));
    assertRows("SELECT count(*) FROM `t$snapshots`", "1");
  }

  private static String insert(int id) {
    return "INSERT INTO t VALUES (" + id + ")";
  }

  private long newestSnapshot() {
    return Long.parseLong(value("SELECT max(snapshot_id) FROM `t$snapshots`"));
  }

  private void expireBefore(long snapshot) {
    assertThat(
            value(
                "CALL sys.expire_snapshots('t', %d, 1)".formatted(newestSnapshot() - snapshot + 1)))
        .isNotEqualTo("0");
  }
}
