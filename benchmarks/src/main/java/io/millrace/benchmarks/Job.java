package io.millrace.benchmarks;

import java.io.Serializable;
import java.util.function.Consumer;
import org.apache.spark.sql.SparkSession;

/** Work that is sent to a {@link Worker} JVM, and whose result is sent back. */
interface Job<R extends Serializable> extends Serializable {
  R run(SparkSession spark, Consumer<String> progress);

  Class<R> resultType();
}
