package io.millrace.spark.internal.extension;

import java.io.IOException;
import java.net.URI;
import org.apache.parquet.hadoop.ParquetFileReader;
import org.apache.parquet.hadoop.util.HadoopInputFile;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.catalyst.plans.logical.Project;
import org.apache.spark.sql.catalyst.plans.logical.RepartitionOperation;
import org.apache.spark.sql.catalyst.plans.logical.Sort;
import org.apache.spark.sql.catalyst.plans.logical.Union;
import org.apache.spark.sql.execution.datasources.HadoopFsRelation;
import org.apache.spark.sql.execution.datasources.LogicalRelation;
import org.apache.spark.sql.execution.datasources.parquet.ParquetFileFormat;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import scala.math.BigInt;

/** Estimates of a write's input. Each is 0 if it is unknown: a wrong one costs more than none. */
record InputSize(LogicalPlan query) {
  private static final Logger LOG = LoggerFactory.getLogger(InputSize.class);

  // Spark says of a source that it knows nothing about that it has 2^63 bytes.
  private static final int MAX_KNOWN_BITS = 50;
  private static final long MIN_SAMPLED_BYTES = 1 << 20;

  /** The bytes of all the query's sources, as a measure of how long it runs. */
  long bytes() {
    try {
      return Plans.stream(query.collectLeaves())
          .mapToLong(leaf -> known(leaf.stats().sizeInBytes()))
          .sum();
    } catch (RuntimeException e) {
      return unknown(e);
    }
  }

  /** Known only for a query that neither drops rows nor adds any. */
  long rows() {
    try {
      return rowsOf(query);
    } catch (IOException | RuntimeException e) {
      return unknown(e);
    }
  }

  private static long rowsOf(LogicalPlan plan) throws IOException {
    if (plan instanceof Project
        || plan instanceof Union
        || plan instanceof Sort
        || plan instanceof RepartitionOperation) {
      long rows = 0;
      for (LogicalPlan child : Plans.stream(plan.children()).toList()) {
        rows += rowsOf(child);
      }
      return rows;
    } else if (!plan.children().isEmpty()) {
      return 0;
    } else if (plan.stats().rowCount().isDefined()) {
      return known(plan.stats().rowCount().get());
    }
    return plan instanceof LogicalRelation source
            && source.relation() instanceof HadoopFsRelation files
            && files.fileFormat() instanceof ParquetFileFormat
            && files.sizeInBytes() >= MIN_SAMPLED_BYTES
        ? rowsOfParquet(files)
        : 0;
  }

  /** Takes all files to be as dense as the first. */
  private static long rowsOfParquet(HadoopFsRelation files) throws IOException {
    HadoopInputFile first =
        HadoopInputFile.fromPath(
            new org.apache.hadoop.fs.Path(URI.create(files.inputFiles()[0])),
            files.sparkSession().sessionState().newHadoopConfWithOptions(files.options()));
    try (ParquetFileReader footer = ParquetFileReader.open(first)) {
      return Math.round((double) footer.getRecordCount() * files.sizeInBytes() / first.getLength());
    }
  }

  private static long known(BigInt figure) {
    return figure.bitLength() > MAX_KNOWN_BITS ? 0 : figure.longValue();
  }

  // The query itself reports whatever is wrong with a source.
  private static long unknown(Exception cause) {
    LOG.debug("The size of a write's input is unknown", cause);
    return 0;
  }
}
