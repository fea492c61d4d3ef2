package io.millrace.spark.source;

import io.millrace.core.scan.plan.Split;
import io.millrace.core.scan.read.ReadSpec;
import org.apache.spark.sql.connector.read.PartitionReaderFactory;

/**
 * A split with all that reading it takes, for a stream, whose files' schemas are not known ahead.
 */
public record SelfContainedSplit(ReadSpec spec, Split split) implements SplitPartition {
  public static final PartitionReaderFactory READERS =
      new SplitReaderFactory(partition -> ((SelfContainedSplit) partition).spec);
}
