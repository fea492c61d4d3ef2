package io.millrace.distribution;

import static io.millrace.distribution.Lake.SPARK;
import static io.millrace.distribution.Lake.expect;
import static io.millrace.distribution.Lake.path;
import static io.millrace.distribution.Lake.rows;
import static io.millrace.distribution.Lake.sql;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import java.util.List;
import java.util.Map;
import java.util.UUID;
import org.apache.commons.lang3.reflect.MethodUtils;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.streaming.Trigger;
import org.apache.spark.util.VersionUtils;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;

class ChangesSmokeTest {
  private static final String VERSIONS = "SELECT DISTINCT _commit_version FROM ";

  @BeforeAll
  static void commitThrice() {
    sql(
        "CREATE TABLE fed (id INT, n INT) TBLPROPERTIES ('primary-key' = 'id', 'bucket' = '1', 'write-only' = 'true')",
        "INSERT INTO fed VALUES (1, 10)",
        "INSERT INTO fed VALUES (1, 11)",
        "CALL sys.create_tag('fed', 'second')",
        "INSERT INTO fed VALUES (2, 20)");
  }

  @Test
  void theOptionAndTheFunctionGiveTheFeedAlsoThroughAView() {
    sql("CACHE TABLE fed");
    SPARK
        .read()
        .option("readChangeFeed", true)
        .option("startingVersion", 2)
        .table("fed")
        .createOrReplaceTempView("fed_changes");
    expect(
        "SELECT n, _change_type FROM fed_changes JOIN (SELECT id FROM fed) USING (id)",
        "10 update_preimage",
        "11 update_postimage",
        "20 insert");
    sql("UNCACHE TABLE fed");
    assertThat(rows(SPARK.sql(VERSIONS + "table_changes(?, 1 + ?)", new Object[] {"fed", 2})))
        .containsExactly("3");
    assertThatThrownBy(() -> sql(VERSIONS + "table_changes('absent', 1)"))
        .hasMessageContaining("no Millrace table");
  }

  @Test
  void aStreamingSumStopsAtAnUpdate() {
    Dataset<Row> sum =
        SPARK.readStream().option("startingVersion", 1).table("fed").selectExpr("sum(n)");
    assertThatThrownBy(() -> streamed(sum, "complete")).hasMessageContaining("$changes");
  }

  @Test
  void theClauseTakesEveryKindOfRange() {
    assumeSparkHasTheClause();
    String from = VERSIONS + "fed CHANGES FROM ";
    expect(from + "VERSION 2", "2", "3");
    expect(from + "VERSION 1 TO VERSION 'second'", "1", "2");
    expect(from + "VERSION 1 EXCLUSIVE TO VERSION 3 EXCLUSIVE", "2");
    expect(from + "VERSION 'second' EXCLUSIVE", "3");
    expect(from + "VERSION 3 EXCLUSIVE");
    expect(from + "VERSION 2 EXCLUSIVE TO VERSION 2");
    String second =
        rows(SPARK.sql("SELECT string(_commit_timestamp) FROM table_changes('fed', 2, 2)")).get(0);
    expect(from + "TIMESTAMP '%s' TO TIMESTAMP '%<s'".formatted(second), "2");
    expect(from + "TIMESTAMP '%s' EXCLUSIVE".formatted(second), "3");
    expect(from + "TIMESTAMP '2020-01-01' TO TIMESTAMP '%s' EXCLUSIVE".formatted(second), "1");
    assertThatThrownBy(() -> sql(from + "VERSION 1 WITH (startingVersion = 2)"))
        .hasMessageContaining("different ranges");
  }

  @Test
  void readersAndStreamsAskInSparksWords() throws Exception {
    assumeSparkHasTheClause();
    Map<String, String> options =
        Map.of(
            "startingVersion",
            "2",
            "startingBoundInclusive",
            "false",
            "computeUpdates",
            "true",
            "deduplicationMode",
            "none");
    assertThat(rows(changes(SPARK.read().options(options)).select("n"))).containsExactly("20");
    assertThat(changes(SPARK.read()).count()).isEqualTo(4);
    assertThat(streamed(changes(SPARK.readStream().options(options)).select("n"), "append"))
        .containsExactly("20");
    String both =
        "SELECT n FROM STREAM fed CHANGES FROM VERSION 3 UNION ALL SELECT n FROM STREAM table_changes('fed', 3)";
    assertThat(streamed(SPARK.sql(both), "append")).containsExactly("20", "20");

    assertThatThrownBy(() -> changes(SPARK.read().option("deduplicationMode", "netChanges")))
        .rootCause()
        .hasMessageContaining("'netChanges'");
    sql("CREATE TABLE unkeyed (id INT)");
    assertThatThrownBy(
            () -> sql(VERSIONS + "unkeyed CHANGES FROM VERSION 1 WITH (computeUpdates = true)"))
        .hasMessageContaining("without a primary key");
  }

  private static void assumeSparkHasTheClause() {
    assumeTrue(VersionUtils.minorVersion(SPARK.version()) >= 2);
  }

  /** The Spark that this is compiled against lacks the method. */
  private static Dataset<Row> changes(Object reader) throws ReflectiveOperationException {
    return ((Dataset<?>) MethodUtils.invokeMethod(reader, "changes", "fed")).toDF();
  }

  private static List<String> streamed(Dataset<Row> stream, String mode) throws Exception {
    String name = "streamed_" + UUID.randomUUID().toString().replace('-', '_');
    stream
        .writeStream()
        .format("memory")
        .queryName(name)
        .outputMode(mode)
        .trigger(Trigger.AvailableNow())
        .option("checkpointLocation", path("checkpoints/" + name))
        .start()
        .awaitTermination();
    return rows(SPARK.table(name));
  }
}
