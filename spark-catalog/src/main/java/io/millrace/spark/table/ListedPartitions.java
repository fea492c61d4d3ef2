package io.millrace.spark.table;

import io.millrace.core.UnsupportedFeatureException;
import io.millrace.core.metadata.BinaryRow;
import io.millrace.core.predicate.Predicate;
import io.millrace.core.table.TableVersion;
import io.millrace.core.types.Field;
import io.millrace.spark.source.PartitionRows;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.connector.catalog.SupportsPartitionManagement;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.StructType;

/**
 * Answers {@code SHOW PARTITIONS}. A partition exists while it has a live file, and is known by its
 * values in the manifests, since several partitions can share a directory.
 */
interface ListedPartitions extends SupportsPartitionManagement {
  /** The version whose partitions are listed. */
  TableVersion version();

  @Override
  default InternalRow[] listPartitionIdentifiers(String[] names, InternalRow wanted) {
    TableVersion version = version();
    List<Field> fields = version.schema().partitionFields();
    Set<BinaryRow> partitions = new HashSet<>();
    version.forEachFile(Predicate.always(), entry -> partitions.add(entry.bucket().partition()));
    return PartitionRows.of(
            fields, partitions.stream().sorted(BinaryRow.comparator(fields)).toList())
        .stream()
        .filter(partition -> matches(partition, names, wanted))
        .toArray(InternalRow[]::new);
  }

  @Override
  default Map<String, String> loadPartitionMetadata(InternalRow partition) {
    return Map.of();
  }

  @Override
  default void createPartition(InternalRow partition, Map<String, String> properties) {
    throw refused("ADD PARTITION", "Insert rows: a partition appears with its first one.");
  }

  @Override
  default boolean dropPartition(InternalRow partition) {
    throw refused("DROP PARTITION yet", "Use Paimon to drop it.");
  }

  @Override
  default boolean purgePartition(InternalRow partition) {
    return dropPartition(partition);
  }

  @Override
  default boolean truncatePartition(InternalRow partition) {
    throw refused("TRUNCATE PARTITION yet", "Use Paimon to empty it.");
  }

  @Override
  default boolean renamePartition(InternalRow from, InternalRow to) {
    throw refused("RENAME PARTITION", "Insert the rows again, with the new values.");
  }

  @Override
  default void replacePartitionMetadata(InternalRow partition, Map<String, String> properties) {
    throw refused("properties of a partition", "Set them on the table.");
  }

  private boolean matches(InternalRow partition, String[] names, InternalRow wanted) {
    StructType schema = partitionSchema();
    for (int i = 0; i < names.length; i++) {
      int column = schema.fieldIndex(names[i]);
      DataType type = schema.fields()[column].dataType();
      if (!Objects.deepEquals(partition.get(column, type), wanted.get(i, type))) {
        return false;
      }
    }
    return true;
  }

  private UnsupportedFeatureException refused(String feature, String wayOut) {
    return new UnsupportedFeatureException("change a partition of " + name(), feature, wayOut);
  }
}
