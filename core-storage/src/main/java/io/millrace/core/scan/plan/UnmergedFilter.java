package io.millrace.core.scan.plan;

import io.millrace.core.metadata.ManifestEntry;
import io.millrace.core.value.predicate.Predicate;
import io.millrace.core.value.table.TableSchema;
import java.util.function.LongFunction;

/** Judges files that are read as they are. Nothing is merged, so every condition can be used. */
public record UnmergedFilter(
    TableSchema schema, LongFunction<TableSchema> schemasById, PartitionFilter partitions) {
  public UnmergedFilter(
      TableSchema schema, LongFunction<TableSchema> schemasById, Predicate filter) {
    this(schema, schemasById, PartitionFilter.of(schema, filter));
  }

  public boolean mayMatch(ManifestEntry entry) {
    Predicate residual = partitions.residual(entry.bucket().partition());
    return !residual.isNever()
        && new FileFilter(schema, schemasById, residual).mayMatch(entry.file());
  }
}
