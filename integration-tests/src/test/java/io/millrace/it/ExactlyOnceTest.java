package io.millrace.it;

import java.util.List;
import org.apache.spark.api.java.function.VoidFunction2;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.streaming.DataStreamWriter;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Statements and sinks that name an application's version, and their replays. */
class ExactlyOnceTest extends StreamSqlTest {
  private static final String USED = "another statement has used that version";

  @AfterEach
  void reset() {
    sql("RESET spark.millrace.txnAppId", "RESET spark.millrace.txnVersion");
  }

  @ParameterizedTest
  @ValueSource(strings = {"'write-only'='true'", "'primary-key'='id'"})
  void eachKindOfStatementTakesItsVersionFromTheTablesName(String properties) {
    sql("CREATE TABLE t (id INT, n INT) TBLPROPERTIES (%s)".formatted(properties));
    List<String> statements =
        List.of(
            "INSERT INTO `t$txn_my_job_1` VALUES (1, 0), (2, 0)",
            "UPDATE `t$txn_my_job_2` SET n = n + 1",
            "MERGE INTO `t$txn_my_job_3` t USING (SELECT 1 AS id) s ON t.id = s.id WHEN MATCHED THEN UPDATE SET n = n + 10",
            "DELETE FROM `t$txn_my_job_4` WHERE n = (SELECT min(n) FROM t)");

    statements.forEach(this::sql);
    statements.forEach(this::sql);

    assertFails("DELETE FROM `t$txn_my_job_4`", USED);
    for (String suffix : List.of("txn", "txn_a", "txn_7", "txn_a_1.5", "txn_a_1$branch_b")) {
      assertFails(
          "DELETE FROM `t$" + suffix + "`",
          "an application and then a version",
          "`t$txn_my_job_7`");
    }
    assertFails("INSERT INTO `t$txn_my_job_1` VALUES (3, 0)", USED);
    assertRows("SELECT * FROM t", "1, 11");
  }

  @ParameterizedTest
  @ValueSource(strings = {"'write-only'='true'", "'primary-key'='id'"})
  void aStatementThatChangedNoRowIsNotRunAgain(String properties) {
    sql("CREATE TABLE t (id INT, n INT) TBLPROPERTIES (%s)".formatted(properties));
    String[] idle = {
      "DELETE FROM `t$txn_a_1` WHERE id = 9",
      "UPDATE `t$txn_b_1` SET n = 1 WHERE id = 9",
      "INSERT INTO `t$txn_c_1` SELECT id + 1, n FROM t",
      "DELETE FROM `t$txn_d_1`"
    };

    sql(idle);
    sql("INSERT INTO t VALUES (9, 9)");
    sql(idle);

    assertRows("SELECT * FROM t", "9, 9");
  }

  @Test
  void theSettingsSkipOnlyTheStatementThatHadTheirVersion() {
    String insert = "INSERT INTO t SELECT 1 + CAST(rand() AS INT)";
    sql("CREATE TABLE t (id INT)", "CREATE TABLE u (id INT)", "SET spark.millrace.txnAppId=job");
    for (int run = 0; run < 2; run++) {
      spark.conf().set("spark.millrace.txnVersion", "1");
      sql(insert, "INSERT INTO u VALUES (1)");
      assertFails(insert, USED);
    }
    spark.conf().set("spark.millrace.txnVersion", "1");

    assertFails("INSERT INTO u VALUES (2)", USED);
    assertRows("SELECT * FROM t UNION ALL SELECT * FROM u", "1", "1");
  }

  @Test
  void aReloadAfterAReplacementIsWritten() {
    String load = "INSERT INTO t WITH (txnAppId = 'load', txnVersion = 1) VALUES (1)";
    sql("CREATE TABLE t (id INT)", load, "REPLACE TABLE t (id INT)", load, load);
    assertRows("SELECT * FROM t", "1");

    sql("CREATE OR REPLACE TABLE t AS SELECT 2L AS id", load);
    assertRows("SELECT * FROM t", "1", "2");
  }

  @Test
  void twoWritesOfOneBatchCannotShareAVersion() {
    sql("CREATE TABLE s AS SELECT 1 AS id", "CREATE TABLE t (id INT)");
    VoidFunction2<Dataset<Row>, Long> both =
        (batch, id) -> {
          for (String rows : List.of("id = 1", "id > 0")) {
            batch
                .where(rows)
                .writeTo("lake." + namespace + ".t")
                .option("txnAppId", "a")
                .option("txnVersion", id)
                .append();
          }
        };

    assertFails(
        () -> run(spark.readStream().table("s").writeStream().foreachBatch(both), "main"), USED);
  }

  @Test
  void aRollbackStopsASinkAndAStatementUntilTheyGiveUpWhatItTook() throws Exception {
    sql(
        "CREATE TABLE s AS SELECT 1 AS id",
        "CREATE TABLE t AS SELECT 0 AS id",
        "INSERT INTO `t$txn_a_1` VALUES (7)");
    DataStreamWriter<Row> sink = spark.readStream().table("s").writeStream();
    toTable(sink, "t", "main");
    sql("CALL sys.rollback(table => 't', version => '1')", "INSERT INTO s VALUES (2)");

    assertFails(
        () -> toTable(sink, "t", "main"), "query's batch 0,", "'write.resume-at-batch' to 1");
    assertFails("INSERT INTO `t$txn_a_2` VALUES (8)", "lacks version 1.");
    toTable(sink.option("write.resume-at-batch", 1), "t", "main");
    try {
      sql("SET spark.millrace.write.resume_at_batch=2", "INSERT INTO `t$txn_a_2` VALUES (8)");
    } finally {
      sql("RESET spark.millrace.write.resume_at_batch");
    }
    assertRows("SELECT * FROM t", "0", "2", "8");
  }
}
