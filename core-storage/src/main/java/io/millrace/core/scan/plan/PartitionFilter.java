package io.millrace.core.scan.plan;

import io.millrace.core.metadata.BinaryRow;
import io.millrace.core.metadata.ManifestFile;
import io.millrace.core.value.Field;
import io.millrace.core.value.Value;
import io.millrace.core.value.predicate.Domain;
import io.millrace.core.value.predicate.Predicate;
import io.millrace.core.value.predicate.Range;
import io.millrace.core.value.table.TableSchema;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;

/** Chooses partitions exactly, by their values in the manifests. Thread-safe. */
final class PartitionFilter {
  private final List<Field> fields;
  private final Predicate filter;
  private final Predicate partitionPart;
  private final @Nullable Set<BinaryRow> only;
  private final Map<BinaryRow, Predicate> residuals = new ConcurrentHashMap<>();

  private PartitionFilter(List<Field> fields, Predicate filter, @Nullable Set<BinaryRow> only) {
    this.fields = fields;
    this.filter = filter;
    this.partitionPart = filter.restrictTo(fields);
    this.only = only;
  }

  /** The partitions that can hold a row that matches a filter on any columns. */
  static PartitionFilter of(TableSchema schema, Predicate filter) {
    return new PartitionFilter(schema.partitionFields(), filter, null);
  }

  static PartitionFilter among(TableSchema schema, Set<BinaryRow> partitions) {
    List<Field> fields = schema.partitionFields();
    List<Predicate> tests = new ArrayList<>();
    for (int i = 0; i < fields.size(); i++) {
      List<Range> points = new ArrayList<>();
      for (BinaryRow partition : partitions) {
        Value value = partition.get(i, fields.get(i).atomicType());
        if (value != null) {
          points.add(Range.closed(value, value));
        }
      }
      tests.add(
          Predicate.test(fields.get(i), new Domain(points, points.size() < partitions.size())));
    }
    return new PartitionFilter(fields, Predicate.and(tests), partitions);
  }

  boolean mayMatch(ManifestFile manifest) {
    return partitionPart.mayMatch(
        column ->
            manifest.partitionStats().column(Field.indexOf(fields, column.id()), column.type()),
        manifest.entryCount());
  }

  boolean matches(BinaryRow partition) {
    return only == null ? !residual(partition).isNever() : only.contains(partition);
  }

  /** What remains of the filter within one partition. It tests no partition column. */
  Predicate residual(BinaryRow partition) {
    return residuals.computeIfAbsent(partition, this::substitute);
  }

  private Predicate substitute(BinaryRow partition) {
    return filter.rewrite(
        test -> {
          int index = Field.indexOf(fields, test.column().id());
          if (index < 0) {
            return test;
          }
          return test.domain().contains(partition.get(index, fields.get(index).atomicType()))
              ? Predicate.always()
              : Predicate.never();
        });
  }
}
