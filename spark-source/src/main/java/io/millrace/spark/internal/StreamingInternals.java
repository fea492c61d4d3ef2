package io.millrace.spark.internal;

import io.millrace.core.value.table.StreamCheckpoint;
import java.io.Serializable;
import java.util.List;
import java.util.UUID;
import java.util.function.UnaryOperator;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import org.apache.hadoop.conf.Configuration;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.expressions.BindReferences;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.UnsafeProjection;
import org.apache.spark.sql.catalyst.expressions.package$;
import org.apache.spark.sql.catalyst.plans.logical.Project;
import org.apache.spark.sql.catalyst.util.CharVarcharUtils;
import org.apache.spark.sql.internal.connector.SupportsStreamingUpdateAsAppend;
import org.apache.spark.sql.types.StructType;
import scala.jdk.javaapi.CollectionConverters;

/** What streams need of Spark beyond its connector API. */
public final class StreamingInternals {
  private static final String IS_CONTINUOUS = "__is_continuous_processing";

  private static final Pattern TEMPORARY_CHECKPOINT =
      Pattern.compile("/temporary-[0-9a-f-]{36}/sources/");

  private StreamingInternals() {}

  /** The checkpoint of one source of the query that this thread runs. */
  public static StreamCheckpoint checkpointAt(String location) {
    String query =
        SparkSession.active().sparkContext().getLocalProperty(Catalyst.STREAMING_QUERY_ID);
    return new StreamCheckpoint(
        query == null ? new UUID(0, 0) : UUID.fromString(query),
        location,
        TEMPORARY_CHECKPOINT.matcher(location).find());
  }

  /** The settings by which Spark itself reaches a checkpoint. */
  public static Configuration hadoopSettings(SparkSession spark) {
    return spark.sessionState().newHadoopConf();
  }

  /** Whether this thread runs a query with the continuous trigger. */
  public static boolean isContinuous() {
    return Boolean.parseBoolean(
        SparkSession.active().sparkContext().getLocalProperty(IS_CONTINUOUS));
  }

  /** Marks a write builder that takes the update mode's rows as it does appended ones. */
  public interface TakesUpdates extends SupportsStreamingUpdateAsAppend {}

  /**
   * Matches a query's columns to others by name, and casts them.
   *
   * @param expressions none if the query has just those columns
   */
  public record Conversion(List<Expression> expressions) implements Serializable {
    public static Conversion between(StructType query, StructType columns) {
      StructType target = columns.asNullable();
      if (query.asNullable().catalogString().equals(target.catalogString())) {
        return new Conversion(List.of());
      }
      StructType plain = CharVarcharUtils.replaceCharVarcharWithStringInSchema(target);
      Project project =
          (Project)
              SparkSession.active()
                  .createDataFrame(List.<Row>of(), query)
                  .to(plain)
                  .queryExecution()
                  .analyzed();
      return new Conversion(
          IntStream.range(0, target.size())
              .mapToObj(
                  i ->
                      CharVarcharUtils.stringLengthCheck(
                          (Expression) project.projectList().apply(i),
                          target.fields()[i].dataType()))
              .map(
                  value ->
                      BindReferences.bindReference(
                          value, package$.MODULE$.AttributeSeq(project.child().output()), false))
              .toList());
    }

    /** For one task. */
    public UnaryOperator<InternalRow> open() {
      return expressions.isEmpty()
          ? UnaryOperator.identity()
          : UnsafeProjection.create(CollectionConverters.asScala(expressions).toList())::apply;
    }
  }
}
