package io.millrace.it;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.util.ArrayList;
import java.util.List;
import org.apache.spark.api.java.function.VoidFunction2;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;

/**
 * What is left after a rollback or a fast-forward that deleted snapshots and used their ids again.
 * Only release 0.1.0 writes these samples as they are meant.
 */
final class RewoundSamples extends StoredSampleSet {
  private static final List<String> TABLES = List.of("rolled_back", "forwarded");

  @Override
  List<Sample> samples() {
    return List.of(
        new Sample("rewound_logs", this::writeLogs, this::checkLogs),
        new Sample("rewound_sinks", this::writeSinks, this::checkSinks),
        new Sample("rewound_tiers", this::writeTiers, this::checkTiers));
  }

  /** One stream of each log has read a row that is gone. No snapshot is left to tell it so. */
  private void writeLogs() throws Exception {
    for (String log : TABLES) {
      sql(
          "CREATE TABLE %s (id INT) TBLPROPERTIES (%s)".formatted(log, ARROW),
          "INSERT INTO %s VALUES (1)".formatted(log));
      read(log, "behind");
      rewindAfter(
          log,
          () -> {
            sql("INSERT INTO %s VALUES (-1)".formatted(log));
            read(log, "ahead");
          },
          "INSERT INTO %s VALUES (2)");
      sql("INSERT INTO %s VALUES (3)".formatted(log));
      keepOnlyNewest(log);
      assertStored(log, log + "/millrace/log-cuts/*");
    }
  }

  private void checkLogs() throws Exception {
    for (String log : TABLES) {
      sql("INSERT INTO %s VALUES (4)".formatted(log));
      assertRows("SELECT * FROM " + log, "1", "2", "3", "4");
      assertThat(read(log, "behind")).containsExactlyInAnyOrder("2", "3", "4");
      assertFails(() -> read(log, "ahead"), "rolled back");
    }
  }

  private List<String> read(String log, String stream) throws Exception {
    List<String> read = new ArrayList<>();
    run(
        spark
            .readStream()
            .table(log)
            .writeStream()
            .foreachBatch(
                (VoidFunction2<Dataset<Row>, Long>) (batch, id) -> read.addAll(rows(batch))),
        log + "_" + stream);
    return read;
  }

  /** The job's version 2 was undone, which freed it. Spark has not noted the stream's batch. */
  private void writeSinks() throws Exception {
    sql("CREATE TABLE source AS SELECT 100 AS id");
    for (String table : TABLES) {
      sql(
          "CREATE TABLE %s (id INT) TBLPROPERTIES ('file.format'='avro')".formatted(table),
          once("job", 1).formatted(table));
      feed(table);
      Files.delete(checkpoints.resolve(table + "/commits/0"));
      Files.delete(checkpoints.resolve(table + "/commits/.0.crc"));
      rewindAfter(table, () -> sql(once("job", 2).formatted(table)), once("other", 10));
      sql("INSERT INTO %s VALUES (0)".formatted(table));
      keepOnlyNewest(table);
      assertStored(table, table + "/millrace/applications/*/*");
    }
  }

  private void checkSinks() throws Exception {
    sql("INSERT INTO source VALUES (200)");
    for (String table : TABLES) {
      assertRows("SELECT * FROM " + table, "0", "1", "10", "100");
      sql(
          once("job", 1).formatted(table),
          once("job", 2).formatted(table),
          once("other", 10).formatted(table));
      feed(table);
      assertRows("SELECT * FROM " + table, "0", "1", "2", "10", "100", "200");
    }
  }

  private static String once(String application, int version) {
    return "INSERT INTO %%s WITH (txnAppId = '%1$s', txnVersion = %2$d) VALUES (%2$d)"
        .formatted(application, version);
  }

  private void feed(String table) throws Exception {
    toTable(spark.readStream().table("source").writeStream(), table, table);
  }

  /** No pass has run since, so the remote tiers still have the commits that were given up. */
  private void writeTiers() throws Exception {
    for (String table : TABLES) {
      sql(
          "CREATE TABLE %1$s (id INT) TBLPROPERTIES ('file.format'='avro', 'remote.data.dir'='%2$s%1$s')"
              .formatted(table, REMOTE),
          "INSERT INTO %s VALUES (1)".formatted(table));
      rewindAfter(
          table,
          () ->
              sql(
                  "INSERT INTO %s VALUES (-1), (-2)".formatted(table),
                  "INSERT INTO %s VALUES (-3)".formatted(table),
                  "CALL sys.tier('%s')".formatted(table)),
          "INSERT INTO %s VALUES (2)");
      assertStored(table, "millrace/tier/undone-*");
    }
  }

  private void checkTiers() throws IOException {
    for (String table : TABLES) {
      sql(
          "CALL sys.tier('%s')".formatted(table),
          "INSERT INTO %s VALUES (3)".formatted(table),
          "CALL sys.tier('%s')".formatted(table));
      lose(table);
      sql("CALL sys.restore('%1$s', '%2$s%1$s')".formatted(table, REMOTE));
      assertRows("SELECT * FROM " + table, "1", "2", "3");
    }
  }

  /** Puts the commit of a statement in the place of those that {@code undone} makes. */
  private void rewindAfter(String table, Commits undone, String statement) throws Exception {
    sql("CALL sys.create_tag('%s', 'kept')".formatted(table));
    undone.make();
    if (table.equals("rolled_back")) {
      sql("CALL sys.rollback('%s', 'kept')".formatted(table), statement.formatted(table));
    } else {
      sql(
          "CALL sys.create_branch('%s', 'side', 'kept')".formatted(table),
          statement.formatted("`" + table + "$branch_side`"),
          "CALL sys.fast_forward('%s', 'side')".formatted(table));
    }
    assertThat(rows("SELECT commit_kind FROM `%s$snapshots`".formatted(table)))
        .as("the commits after a rewinding")
        .doesNotContain("OVERWRITE");
  }

  private interface Commits {
    void make() throws Exception;
  }
}
