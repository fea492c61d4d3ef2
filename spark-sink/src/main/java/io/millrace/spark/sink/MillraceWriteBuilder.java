package io.millrace.spark.sink;

import io.millrace.core.MillraceException;
import io.millrace.core.UnsupportedFeatureException;
import io.millrace.core.api.Table;
import io.millrace.core.commit.Overwrite;
import io.millrace.core.commit.TableWrite;
import io.millrace.core.options.Options;
import io.millrace.core.options.SparkOptions;
import io.millrace.core.options.TimeTravelOptions;
import io.millrace.core.value.table.Operation;
import io.millrace.spark.source.QueryVersions;
import java.util.Optional;
import org.apache.spark.sql.connector.expressions.filter.Predicate;
import org.apache.spark.sql.connector.write.BatchWrite;
import org.apache.spark.sql.connector.write.SupportsDynamicOverwrite;
import org.apache.spark.sql.connector.write.SupportsOverwriteV2;
import org.apache.spark.sql.connector.write.Write;
import org.apache.spark.sql.connector.write.WriteBuilder;
import org.jspecify.annotations.Nullable;

/** Builds an insert, an upsert or an overwrite. */
public class MillraceWriteBuilder implements SupportsOverwriteV2, SupportsDynamicOverwrite {
  protected final String name;
  protected final Table table;
  protected final Options options;
  protected @Nullable Overwrite overwrite;
  private Operation operation = Operation.WRITE;

  /**
   * Begins a write to a table, or to the branch that the options name.
   *
   * @param name the table's, as Spark shows it
   */
  public MillraceWriteBuilder(String name, Table table, Options given) {
    this.name = name;
    this.table = table.onBranch(given);
    this.options = given.without(TimeTravelOptions.BRANCH);
    if (!this.table.schema().fields().equals(table.schema().fields())) {
      throw new MillraceException(
          "Cannot write to %s by the option 'branch': its columns differ from the table's. Write to that name instead."
              .formatted(this.table.name()));
    }
  }

  /** Names the statement that adds the rows. */
  public WriteBuilder append(Operation statement) {
    operation = statement;
    return this;
  }

  /** Has a statement replace all rows, whatever the overwrite mode is. */
  public WriteBuilder replace(Operation statement) {
    return overwriting(Overwrite.ofAll().by(statement));
  }

  @Override
  public WriteBuilder truncate() {
    return overwriting(new Overwrites(table, options).ofAll());
  }

  @Override
  public WriteBuilder overwrite(Predicate[] conditions) {
    return overwriting(new Overwrites(table, options).ofMatching(conditions));
  }

  @Override
  public WriteBuilder overwriteDynamicPartitions() {
    return overwriting(new Overwrites(table, options).ofWrittenPartitions());
  }

  @Override
  public Write build() {
    table.requireWritable();
    Optional<Overwrite> guarded =
        Optional.ofNullable(overwrite)
            .map(each -> QueryVersions.newestRead(table).map(each::unchangedSince).orElse(each));
    return new Write() {
      @Override
      public String description() {
        return "MillraceWrite " + table.name();
      }

      @Override
      public BatchWrite toBatch() {
        if (guarded.isPresent()) {
          TableWrite write = table.newOverwrite(StatementOptions.of(name, options));
          return new FilesWrite(
              write, (files, runner) -> guarded.get().commit(write, files, runner));
        }
        TableWrite write = table.newWrite(StatementOptions.of(name, options));
        return new FilesWrite(write, (files, runner) -> write.commit(files, runner, operation));
      }
    };
  }

  private WriteBuilder overwriting(Overwrite partitions) {
    if (options.find(SparkOptions.OVERWRITE_SCHEMA).orElse(false)) {
      throw new UnsupportedFeatureException(
          "overwrite table " + table.name(),
          "'%s' in this kind of write, or for only some partitions"
              .formatted(SparkOptions.OVERWRITE_SCHEMA.key()),
          "Overwrite the whole table with save or saveAsTable, or use REPLACE TABLE.");
    }
    overwrite = partitions;
    return this;
  }
}
