package io.millrace.spark.source;

import java.util.Locale;
import java.util.stream.LongStream;
import org.apache.spark.sql.connector.metric.CustomMetric;

/** A count that is added up over tasks. */
public record SumMetric(String name, String description) implements CustomMetric {
  /** For Spark's UI, which makes an instance by reflection only to add up values. */
  public SumMetric() {
    this("sum", "sum");
  }

  @Override
  public String aggregateTaskMetrics(long[] values) {
    return String.format(Locale.ROOT, "%,d", LongStream.of(values).sum());
  }
}
