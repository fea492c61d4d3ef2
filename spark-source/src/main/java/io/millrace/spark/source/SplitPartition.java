package io.millrace.spark.source;

import io.millrace.core.plan.Split;
import org.apache.spark.sql.connector.read.InputPartition;

/** A split on its way to a task. */
record SplitPartition(Split split) implements InputPartition {}
