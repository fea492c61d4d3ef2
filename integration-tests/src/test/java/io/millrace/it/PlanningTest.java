package io.millrace.it;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.concurrent.TimeoutException;
import java.util.concurrent.atomic.AtomicInteger;
import org.apache.spark.SparkContext;
import org.apache.spark.scheduler.SparkListener;
import org.apache.spark.scheduler.SparkListenerJobStart;
import org.apache.spark.sql.DataFrameReader;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.junit.jupiter.api.Test;

/** Scans whose splits are made by executors. */
class PlanningTest extends SqlTest {
  @Test
  void executorsPlanWhenTheTableOrTheQueryAsks() throws TimeoutException {
    sql(
        "CREATE TABLE t (id INT, v INT, p INT) PARTITIONED BY (p)"
            + " TBLPROPERTIES ('primary-key'='p,id', 'bucket'='2')",
        "CREATE TABLE u (id INT) TBLPROPERTIES ('scan.dedicated-split-generation'='true')",
        "INSERT INTO t VALUES (1, 1, 1), (2, 1, 1), (1, 1, 2)",
        "INSERT INTO t VALUES (1, 2, 1)");
    assertRows("SELECT * FROM u");
    sql("INSERT INTO u VALUES (7)");
    assertThat(planningJobs(spark.table("u"), "7")).isPositive();

    String[] rows = {"1, 2, 1", "2, 1, 1"};
    DataFrameReader asking = spark.read().option("scan.dedicated-split-generation", true);
    assertThat(planningJobs(asking.table("t").where("p = 1"), rows)).isPositive();
    assertThat(planningJobs(spark.table("t").where("p = 1"), rows)).isZero();
  }

  /** Checks a query's rows, and counts the jobs that planned its scan. */
  private int planningJobs(Dataset<Row> query, String... rows) throws TimeoutException {
    AtomicInteger jobs = new AtomicInteger();
    SparkListener counter =
        new SparkListener() {
          @Override
          public void onJobStart(SparkListenerJobStart job) {
            if (job.properties()
                .getProperty("spark.job.description", "")
                .startsWith("Plan a scan")) {
              jobs.incrementAndGet();
            }
          }
        };
    SparkContext context = spark.sparkContext();
    context.listenerBus().waitUntilEmpty();
    context.addSparkListener(counter);
    try {
      assertRows(query, rows);
      context.listenerBus().waitUntilEmpty();
      return jobs.get();
    } finally {
      context.removeSparkListener(counter);
    }
  }
}
