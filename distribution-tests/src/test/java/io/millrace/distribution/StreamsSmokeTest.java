package io.millrace.distribution;

import static io.millrace.distribution.Lake.SPARK;
import static io.millrace.distribution.Lake.expect;
import static io.millrace.distribution.Lake.path;
import static io.millrace.distribution.Lake.rows;
import static io.millrace.distribution.Lake.sql;
import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.streaming.DataStreamWriter;
import org.apache.spark.sql.streaming.StreamingQuery;
import org.apache.spark.sql.streaming.Trigger;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class StreamsSmokeTest {
  @ParameterizedTest
  @ValueSource(strings = {"parquet", "arrow"})
  void aFilteredCopyGoesOnAfterARestart(String format) throws Exception {
    String source = "events_" + format;
    String sink = "copy_" + format;
    sql(
        "CREATE TABLE %s (id INT, kind CHAR(2), unread STRING) TBLPROPERTIES ('file.format' = '%s')"
            .formatted(source, format));
    for (int id : List.of(1, 2)) {
      sql("INSERT INTO %s VALUES (%d, 'in', 'x'), (0, 'no', 'y')".formatted(source, id));
      StreamingQuery query =
          once(SPARK.readStream().table(source).where("id > 0").select("id", "kind"), sink)
              .toTable(sink);
      query.awaitTermination();
      assertThat(query.lastProgress().numInputRows()).as("rows that pass the filter").isEqualTo(1);
    }
    expect("SELECT * FROM " + sink, "1 in", "2 in");
  }

  @Test
  void aChangelogIsReplicatedBetweenPaths() throws Exception {
    sql(
        "CREATE TABLE orders (id INT, n INT) TBLPROPERTIES ('primary-key' = 'id',"
            + " 'table.log.format' = 'indexed')",
        "INSERT INTO orders VALUES (1, 1), (2, 2)",
        "UPDATE orders SET n = 10 WHERE id = 1",
        "DELETE FROM orders WHERE id = 2");
    Dataset<Row> changes =
        SPARK
            .readStream()
            .format("millrace")
            .option("read.changelog", true)
            .option("scan.snapshot-id", 1)
            .load(path("lake/default.db/orders"));
    once(changes, "replica")
        .option("primary-key", "id")
        .option("write.operation-column", "rowkind")
        .start(path("replica"))
        .awaitTermination();
    assertThat(rows(SPARK.read().format("millrace").load(path("replica")))).containsExactly("1 10");
  }

  @Test
  void changesReachAKeyTableInStreamsAndBatches() throws Exception {
    sql(
        "CREATE TABLE captured AS SELECT 'c' AS op, id FROM range(4)",
        "CREATE TABLE applied (id BIGINT) TBLPROPERTIES ('primary-key' = 'id')");
    StreamingQuery query =
        once(SPARK.readStream().table("captured"), "applied")
            .option("primary-key", "id")
            .option("write.operation-column", "op")
            .toTable("applied");

    query.awaitTermination();
    SPARK
        .sql("SELECT 'd' AS op, 0 AS id")
        .writeTo("applied")
        .option("write.operation-column", "op")
        .append();
    sql("INSERT INTO applied WITH (`write.operation-column` = 'op') VALUES (1, 'd')");
    expect("SELECT * FROM applied", "2", "3");
  }

  @ParameterizedTest
  @ValueSource(strings = {"update", "complete"})
  void aggregatesReachAKeyTable(String mode) throws Exception {
    String counts = "counts_" + mode;
    sql(
        "CREATE OR REPLACE TABLE words AS SELECT * FROM VALUES 'a', 'b', 'a' t(word)",
        "CREATE TABLE %s (word STRING, count BIGINT) TBLPROPERTIES ('primary-key' = 'word')"
            .formatted(counts));
    once(SPARK.readStream().table("words").groupBy("word").count(), counts)
        .outputMode(mode)
        .toTable(counts)
        .awaitTermination();
    expect("SELECT * FROM " + counts, "a 2", "b 1");
  }

  private static DataStreamWriter<Row> once(Dataset<Row> stream, String name) {
    return stream
        .writeStream()
        .format("millrace")
        .trigger(Trigger.AvailableNow())
        .option("checkpointLocation", path("checkpoints/" + name));
  }
}
