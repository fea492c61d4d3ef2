package io.millrace.spark.table;

import io.millrace.core.MillraceException;
import io.millrace.core.table.Table;
import io.millrace.core.table.TableDefinition;
import io.millrace.spark.sink.MillraceWriteBuilder;
import io.millrace.spark.source.SparkTypes;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import org.apache.spark.sql.connector.catalog.StagedTable;
import org.apache.spark.sql.connector.catalog.SupportsWrite;
import org.apache.spark.sql.connector.catalog.TableCapability;
import org.apache.spark.sql.connector.write.LogicalWriteInfo;
import org.apache.spark.sql.connector.write.SupportsTruncate;
import org.apache.spark.sql.connector.write.Write;
import org.apache.spark.sql.connector.write.WriteBuilder;
import org.apache.spark.sql.types.StructType;
import org.jspecify.annotations.Nullable;

/**
 * The target of {@code CREATE TABLE ... AS SELECT}. It is created when the write begins, because
 * {@code saveAsTable} passes options such as {@code primary-key} only then, and removed if the
 * write fails.
 */
public final class NewTable implements StagedTable, SupportsWrite {
  private final String name;
  private final TableDefinition definition;
  private final Function<TableDefinition, Optional<Table>> creator;
  private @Nullable Table created;

  /** The {@code creator} gives nothing if the table exists. */
  public NewTable(
      String name, TableDefinition definition, Function<TableDefinition, Optional<Table>> creator) {
    this.name = name;
    this.definition = definition;
    this.creator = creator;
  }

  /** Removes a table whose first write failed, unless some writer has committed to it. */
  public static void discardIfEmpty(Table table) {
    if (!table.snapshots().exists()) {
      table.storage().deleteTree(table.location());
    }
  }

  @Override
  public String name() {
    return name;
  }

  @Override
  public StructType schema() {
    return SparkTypes.toSpark(definition.fields());
  }

  /** For {@code CREATE OR REPLACE}, Spark may ask to empty the table before it is filled. */
  @Override
  public Set<TableCapability> capabilities() {
    return Set.of(TableCapability.BATCH_WRITE, TableCapability.TRUNCATE);
  }

  @Override
  public WriteBuilder newWriteBuilder(LogicalWriteInfo info) {
    Table table = create(info.options().asCaseSensitiveMap());
    return new FirstWrite(new MillraceWriteBuilder(table, info));
  }

  @Override
  public void commitStagedChanges() {
    create(Map.of());
  }

  @Override
  public void abortStagedChanges() {
    if (created != null) {
      discardIfEmpty(created);
    }
  }

  private Table create(Map<String, String> writeOptions) {
    if (created == null) {
      created =
          creator
              .apply(Definitions.withWriteOptions(definition, writeOptions))
              .orElseThrow(
                  () ->
                      new MillraceException(
                          "Cannot create table %s: another writer has just done so. Append to it."
                              .formatted(name)));
    }
    return created;
  }

  /** A write to a table with no rows, which truncating leaves as it is. */
  private record FirstWrite(WriteBuilder append) implements SupportsTruncate {
    @Override
    public WriteBuilder truncate() {
      return this;
    }

    @Override
    public Write build() {
      return append.build();
    }
  }
}
