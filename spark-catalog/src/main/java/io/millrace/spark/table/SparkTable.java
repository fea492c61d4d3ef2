package io.millrace.spark.table;

import io.millrace.core.api.Table;
import io.millrace.core.api.TableView;
import io.millrace.core.options.LayoutOptions;
import io.millrace.core.options.Options;
import io.millrace.core.options.SessionOptions;
import io.millrace.core.options.WriteOptions;
import io.millrace.core.version.TableVersion;
import io.millrace.spark.source.SparkTypes;
import io.millrace.spark.streaming.StreamingWriteBuilder;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.TreeMap;
import org.apache.spark.sql.connector.catalog.SupportsWrite;
import org.apache.spark.sql.connector.catalog.TableCapability;
import org.apache.spark.sql.connector.catalog.TableCatalog;
import org.apache.spark.sql.connector.expressions.Expressions;
import org.apache.spark.sql.connector.expressions.Transform;
import org.apache.spark.sql.connector.write.LogicalWriteInfo;
import org.apache.spark.sql.connector.write.WriteBuilder;
import org.apache.spark.sql.types.StructType;
import org.jspecify.annotations.Nullable;

/** A table's own rows, which can be changed too. */
public class SparkTable extends ScannedTable
    implements SupportsWrite, ListedPartitions, DroppableRows, ChangeableRows {
  public SparkTable(String name, Table table, Options travel) {
    super(name, TableView.ROWS, table, travel);
  }

  @Override
  public Transform[] partitioning() {
    return schema.partitionKeys().stream()
        .map(column -> Expressions.identity(Names.quote(column)))
        .toArray(Transform[]::new);
  }

  @Override
  public StructType partitionSchema() {
    return SparkTypes.toSpark(schema.partitionFields());
  }

  @Override
  public TableVersion version() {
    return table.version(travel);
  }

  @Override
  public Map<String, String> properties() {
    Map<String, String> properties = new TreeMap<>(schema.options().asMap());
    properties.remove("path"); // Some of Paimon's releases store where the table once was.
    properties.remove(WriteOptions.FIRST_SCHEMA_ID.key());
    if (schema.hasPrimaryKey()) {
      properties.put(LayoutOptions.PRIMARY_KEY.key(), String.join(",", schema.primaryKeys()));
    }
    if (schema.comment() != null) {
      properties.put(TableCatalog.PROP_COMMENT, schema.comment());
    }
    properties.put(TableCatalog.PROP_PROVIDER, Definitions.PROVIDER);
    properties.put(TableCatalog.PROP_LOCATION, table.location().text());
    // Keeps LOCATION, which CREATE TABLE refuses, out of SHOW CREATE TABLE.
    properties.put(TableCatalog.PROP_IS_MANAGED_LOCATION, "true");
    return properties;
  }

  @Override
  public Set<TableCapability> capabilities() {
    return Set.of(
        TableCapability.BATCH_READ,
        TableCapability.MICRO_BATCH_READ,
        TableCapability.BATCH_WRITE,
        TableCapability.STREAMING_WRITE,
        TableCapability.TRUNCATE,
        TableCapability.OVERWRITE_BY_FILTER,
        TableCapability.OVERWRITE_DYNAMIC);
  }

  @Override
  public WriteBuilder newWriteBuilder(LogicalWriteInfo info) {
    return StreamingWriteBuilder.of(name(), table, info);
  }

  /**
   * Part of Spark's {@code Table} from 4.1 on, where a cached table stands in for any that has its
   * name and id. One that the session's settings lead to another version must not be taken for it.
   */
  public @Nullable String id() {
    return session.readsAs(SessionOptions.NONE) ? null : session.options().asMap().toString();
  }

  /** Spark finds the rows of {@code CACHE TABLE} by this equality. */
  @Override
  public final boolean equals(@Nullable Object other) {
    return other instanceof SparkTable that
        && name().equals(that.name())
        && table.location().equals(that.table.location())
        && travel.equals(that.travel)
        && session.readsAs(that.session)
        && schema.equals(that.schema);
  }

  @Override
  public final int hashCode() {
    return Objects.hash(name(), travel);
  }

  @Override
  public String toString() {
    return name();
  }
}
