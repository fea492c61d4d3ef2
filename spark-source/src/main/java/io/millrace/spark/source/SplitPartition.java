package io.millrace.spark.source;

import io.millrace.core.scan.plan.Split;
import org.apache.spark.sql.connector.read.InputPartition;

/** A split on its way to a task. */
interface SplitPartition extends InputPartition {
  Split split();

  /** A split of which Spark is told nothing. */
  record Plain(Split split) implements SplitPartition {}
}
