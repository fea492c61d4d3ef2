package io.millrace.spark;

import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.databind.ObjectMapper;
import io.millrace.core.UnsupportedFeatureException;
import io.millrace.core.options.Options;
import io.millrace.core.table.TableDefinition;
import io.millrace.core.types.Field;
import io.millrace.spark.internal.SparkInternals;
import io.millrace.spark.source.SparkTypes;
import io.millrace.spark.table.Definitions;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SaveMode;

/**
 * One call of {@code DataFrameWriter.save}.
 *
 * @param options those that the user set, without the path
 */
record Save(
    Dataset<Row> data, SaveMode mode, List<String> partitionColumns, Map<String, String> options) {
  // Spark passes partitionBy and clusterBy as options that hold JSON arrays.
  private static final String PARTITION_BY = "__partition_columns";
  private static final String CLUSTER_BY = "__clustering_columns";
  private static final ObjectMapper JSON = new ObjectMapper();

  static Save of(Dataset<Row> data, SaveMode mode, Options given) {
    if (given.text(CLUSTER_BY).isPresent()) {
      throw new UnsupportedFeatureException(
          "save the DataFrame", "clusterBy", "Use partitionBy, or the option 'bucket-key'.");
    }
    Map<String, String> options = new LinkedHashMap<>(given.asMap());
    options.keySet().removeIf(key -> key.equalsIgnoreCase(Target.PATH_OPTION));
    options.remove(PARTITION_BY);
    return new Save(
        data, mode, given.text(PARTITION_BY).map(Save::names).orElse(List.of()), options);
  }

  /** The table to create for these rows. As in CTAS, only its key columns are NOT NULL. */
  TableDefinition definition() {
    List<Field> columns = SparkTypes.fromSpark(SparkInternals.nullable(data.schema()));
    return Definitions.withWriteOptions(
        new TableDefinition(columns, partitionColumns, Map.of(), null), options);
  }

  @Override
  public String toString() {
    return "Save[" + mode + "]"; // An option's value may be a secret.
  }

  private static List<String> names(String json) {
    try {
      return List.of(JSON.readValue(json, String[].class));
    } catch (JsonProcessingException e) {
      throw new IllegalArgumentException("Not a list of columns: " + json, e);
    }
  }
}
