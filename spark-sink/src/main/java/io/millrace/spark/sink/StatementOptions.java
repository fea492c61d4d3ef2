package io.millrace.spark.sink;

import io.millrace.core.UnsupportedFeatureException;
import io.millrace.core.options.Option;
import io.millrace.core.options.Options;
import io.millrace.core.options.WriteOptions;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.apache.spark.sql.SparkSession;
import scala.jdk.javaapi.OptionConverters;

/** The options of one batch write. */
public final class StatementOptions {
  private static final String SETTING_PREFIX = "spark.millrace.";
  private static final List<Option<?>> OF_TRANSACTION =
      List.of(WriteOptions.APPLICATION, WriteOptions.APPLICATION_VERSION);

  private StatementOptions() {}

  /** Those of a statement that takes none of its own. */
  public static Options ofSession() {
    return of(Options.EMPTY);
  }

  /** An option's value in Spark's settings. */
  public static Optional<String> setting(SparkSession spark, Option<?> option) {
    return OptionConverters.toJava(spark.conf().getOption(SETTING_PREFIX + option.key()));
  }

  /** Those given and, since SQL has no place for them, the transaction in Spark's settings. */
  static Options of(Options given) {
    if (given.find(WriteOptions.OPERATION_COLUMN).isPresent()) {
      throw new UnsupportedFeatureException(
          "write the rows",
          "'%s' outside a streaming write".formatted(WriteOptions.OPERATION_COLUMN.key()),
          "Use MERGE INTO.");
    }
    Map<String, String> settings = new HashMap<>();
    if (OF_TRANSACTION.stream().allMatch(option -> given.find(option).isEmpty())) {
      for (Option<?> option : OF_TRANSACTION) {
        setting(SparkSession.active(), option)
            .ifPresent(value -> settings.put(option.key(), value));
      }
    }
    return given.with(settings);
  }
}
