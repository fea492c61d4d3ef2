package io.millrace.it;

import static org.assertj.core.api.Assertions.assertThat;

import io.millrace.core.api.Table;
import io.millrace.core.io.LocalStorage;
import io.millrace.core.options.Options;
import io.millrace.core.runtime.TaskRunner;
import io.millrace.core.tier.Tiering;
import io.millrace.core.value.Location;
import io.millrace.spark.MillraceSessionCatalog;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.apache.spark.sql.SparkSession;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Dropping tiered tables of {@code spark_catalog}. */
class SessionCatalogDropTest {
  private static final String SETTING = "spark.sql.catalog.spark_catalog";

  @TempDir Path directory;

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void theRemoteTierGoesWithTheTablesDirectory(boolean isOwnCatalog) {
    SparkSession spark = Sessions.MILLRACE.newSession();
    SparkSession.setActiveSession(spark);
    if (isOwnCatalog) {
      spark.conf().set(SETTING, MillraceSessionCatalog.class.getName());
    }
    spark.sql("CREATE DATABASE spark_catalog.tiered LOCATION '%s/hot'".formatted(directory));
    try {
      for (String table : List.of("dropped", "purged", "left", "external")) {
        createTiered(spark, table);
      }
      spark.sql("CREATE TABLE spark_catalog.tiered.other (id INT) USING parquet");

      spark.sql("DROP TABLE spark_catalog.tiered.dropped");
      spark.sql("DROP TABLE spark_catalog.tiered.purged PURGE");
      spark.sql("DROP TABLE spark_catalog.tiered.external");
      spark.sql("DROP TABLE spark_catalog.tiered.other");
      spark.sql("DROP TABLE IF EXISTS spark_catalog.tiered.absent");
      spark.sql("DROP TABLE IF EXISTS spark_catalog.absent.absent");
      assertThat(List.of("dropped", "purged", "left", "external"))
          .filteredOn(this::hasRemoteCopy)
          .containsExactly("left", "external");
    } finally {
      spark.sql("DROP DATABASE spark_catalog.tiered CASCADE");
      SparkSession.setActiveSession(Sessions.MILLRACE);
    }
    assertThat(hasRemoteCopy("left")).isFalse();
  }

  private void createTiered(SparkSession spark, String name) {
    boolean isExternal = name.equals("external");
    Path place = directory.resolve(isExternal ? name : "hot/" + name);
    spark.sql(
        ("CREATE TABLE spark_catalog.tiered.%s USING millrace %s TBLPROPERTIES ('remote.data.dir'='%s',"
                + " 'remote.log.task-interval-duration'='0') AS SELECT 1 AS id")
            .formatted(
                name,
                isExternal ? "LOCATION '" + place + "'" : "",
                directory.resolve("remote/" + name)));
    new Tiering(
            Table.open(new LocalStorage(false), Location.of(place), name).orElseThrow().store(),
            Options.EMPTY)
        .pass(TaskRunner.SEQUENTIAL);
    assertThat(hasRemoteCopy(name)).isTrue();
  }

  private boolean hasRemoteCopy(String table) {
    return Files.exists(directory.resolve("remote/" + table + "/snapshot"));
  }
}
