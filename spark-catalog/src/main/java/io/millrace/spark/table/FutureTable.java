package io.millrace.spark.table;

import io.millrace.core.api.Table;
import io.millrace.core.options.CatalogOptions;
import io.millrace.core.options.KnownOptions;
import io.millrace.core.options.Options;
import io.millrace.core.options.Scope;
import io.millrace.core.options.SparkOptions;
import io.millrace.core.value.Field;
import io.millrace.core.value.table.TableDefinition;
import io.millrace.core.value.table.TableSchema;
import io.millrace.spark.internal.SparkInternals;
import io.millrace.spark.internal.StreamingInternals;
import io.millrace.spark.sink.StatementOptions;
import io.millrace.spark.source.SparkTypes;
import io.millrace.spark.streaming.StreamingWriteBuilder;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Function;
import java.util.function.Supplier;
import org.apache.spark.sql.connector.catalog.SupportsWrite;
import org.apache.spark.sql.connector.catalog.TableCapability;
import org.apache.spark.sql.connector.write.LogicalWriteInfo;
import org.apache.spark.sql.connector.write.SupportsTruncate;
import org.apache.spark.sql.connector.write.Write;
import org.apache.spark.sql.connector.write.WriteBuilder;
import org.apache.spark.sql.types.StructType;
import org.jspecify.annotations.Nullable;

/**
 * Stands in for a table that a stream is to create. Spark tells a sink the options of its query,
 * such as {@code primary-key}, only once that runs, so until then nothing is stored.
 */
public final class FutureTable implements SupportsWrite {

  private final String name;

  private final Function<TableDefinition, Table> creator;
  private @Nullable Table created;

  /** {@code creator} creates the table, or gives the one that has come to be there. */
  public FutureTable(String name, Function<TableDefinition, Table> creator) {
    this.name = name;
    this.creator = creator;
  }

  @Override
  public String name() {
    return name;
  }

  @Override
  public StructType schema() {
    return new StructType();
  }

  @Override
  public Set<TableCapability> capabilities() {
    return Set.of(TableCapability.STREAMING_WRITE, TableCapability.TRUNCATE);
  }

  @Override
  public WriteBuilder newWriteBuilder(LogicalWriteInfo info) {
    if (created != null) {
      return StreamingWriteBuilder.of(name, created, info);
    }
    TableDefinition whole =
        whole(
            name,
            new TableDefinition(
                SparkTypes.fromSpark(SparkInternals.nullable(info.schema())),
                List.of(),
                Map.of(),
                null),
            StatementOptions.given(info));
    Supplier<StreamingWriteBuilder> creating =
        () -> {
          created = creator.apply(whole);
          return StreamingWriteBuilder.of(name, created, info);
        };
    return takesUpdates(whole) ? creating.get() : new Deferred(creating);
  }

  /**
   * Spark's {@code toTable} creates a missing table itself, with the query's columns and none of
   * its options. Gives such a table the definition that the query asks for.
   */
  static Table completed(String name, Table table, LogicalWriteInfo info) {
    TableSchema bare = table.schema();
    if (bare.id() != 0
        || bare.hasPrimaryKey()
        || !bare.options().asMap().isEmpty()
        || !table.isMain()
        || !bare.fields().stream()
            .map(Field::name)
            .toList()
            .equals(List.of(info.schema().fieldNames()))
        || !StreamingInternals.runsQuery(info.queryId())) {
      return table;
    }
    TableDefinition whole =
        whole(
            name,
            new TableDefinition(bare.fields(), bare.partitionKeys(), Map.of(), bare.comment()),
            StatementOptions.given(info));
    // Options that only tune a write are no reason to replace a table.
    boolean defines =
        Definitions.hasKey(new Options(whole.options()))
            || whole.options().keySet().stream()
                .flatMap(key -> KnownOptions.find(key).stream())
                .anyMatch(option -> !option.isIn(Scope.WRITE));
    return defines ? table.redefinedIfUnused(whole) : table;
  }

  private static TableDefinition whole(String name, TableDefinition columns, Options given) {
    Map<String, String> options = new LinkedHashMap<>(given.without(SparkOptions.PATH).asMap());
    options.keySet().removeIf(CatalogOptions::isOfStore);
    return Definitions.withWriteOptions(name, columns, new Options(options));
  }

  private static boolean takesUpdates(TableDefinition table) {
    Options properties = new Options(table.options());
    return StreamingWriteBuilder.takesUpdates(Definitions.hasKey(properties), properties);
  }

  /** Creates no table for the update mode, which Spark refuses by this class. */
  private record Deferred(Supplier<StreamingWriteBuilder> builder) implements SupportsTruncate {
    @Override
    public WriteBuilder truncate() {
      return builder.get().truncate();
    }

    @Override
    public Write build() {
      return builder.get().build();
    }
  }
}
