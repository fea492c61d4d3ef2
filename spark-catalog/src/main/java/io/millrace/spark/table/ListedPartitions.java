package io.millrace.spark.table;

import io.millrace.core.UnsupportedFeatureException;
import io.millrace.core.api.Table;
import io.millrace.core.commit.Overwrite;
import io.millrace.core.metadata.BinaryRow;
import io.millrace.core.value.Field;
import io.millrace.core.value.predicate.Predicate;
import io.millrace.core.value.table.Operation;
import io.millrace.core.version.TableVersion;
import io.millrace.spark.internal.CachedQueries;
import io.millrace.spark.sink.StatementOptions;
import io.millrace.spark.source.PartitionRows;
import java.nio.ByteBuffer;
import java.util.HashSet;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.connector.catalog.SupportsAtomicPartitionManagement;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.StructType;

/**
 * Lists, drops and truncates partitions. A partition exists while it has a live file, and is known
 * by its values in the manifests, since several partitions can share a directory.
 */
interface ListedPartitions extends SupportsAtomicPartitionManagement {
  /** The version whose partitions are listed. */
  TableVersion version();

  Table stored();

  @Override
  default InternalRow[] listPartitionIdentifiers(String[] names, InternalRow wanted) {
    StructType schema = partitionSchema();
    int[] columns = Stream.of(names).mapToInt(schema::fieldIndex).toArray();
    return partitions().values().stream()
        .filter(partition -> matches(partition, columns, wanted, schema))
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
  default void createPartitions(InternalRow[] partitions, Map<String, String>[] properties) {
    createPartition(partitions[0], Map.of());
  }

  @Override
  default boolean dropPartitions(InternalRow[] partitions) {
    return empty(partitions, Operation.DELETE);
  }

  /** The files stay for time travel until their snapshots expire. */
  @Override
  default boolean purgePartitions(InternalRow[] partitions) {
    return dropPartitions(partitions);
  }

  @Override
  default boolean purgePartition(InternalRow partition) {
    return dropPartition(partition);
  }

  @Override
  default boolean truncatePartitions(InternalRow[] partitions) {
    return empty(partitions, Operation.TRUNCATE);
  }

  @Override
  default boolean truncatePartition(InternalRow partition) {
    return truncatePartitions(new InternalRow[] {partition});
  }

  @Override
  default boolean renamePartition(InternalRow from, InternalRow to) {
    throw refused("RENAME PARTITION", "Insert the rows again, with the new values.");
  }

  @Override
  default void replacePartitionMetadata(InternalRow partition, Map<String, String> properties) {
    throw refused("properties of a partition", "Set them on the table.");
  }

  private boolean empty(InternalRow[] wanted, Operation operation) {
    StructType schema = partitionSchema();
    Set<List<Optional<Object>>> keys =
        Stream.of(wanted).map(row -> key(row, schema)).collect(Collectors.toSet());
    Map<BinaryRow, InternalRow> chosen = partitions();
    chosen.values().removeIf(partition -> !keys.contains(key(partition, schema)));
    boolean hadRows =
        Overwrite.of(chosen.keySet())
            .by(operation)
            .commit(stored().newOverwrite(StatementOptions.ofSession(name())))
            .isPresent();
    CachedQueries.refresh(stored().location());
    return hadRows;
  }

  /** The partitions in order, each with its values as Spark has them. */
  private Map<BinaryRow, InternalRow> partitions() {
    TableVersion version = version();
    List<Field> fields = version.schema().partitionFields();
    Set<BinaryRow> found = new HashSet<>();
    version.forEachFile(Predicate.always(), entry -> found.add(entry.bucket().partition()));
    List<BinaryRow> sorted = found.stream().sorted(BinaryRow.comparator(fields)).toList();
    Iterator<InternalRow> rows = PartitionRows.of(fields, sorted).iterator();
    Map<BinaryRow, InternalRow> partitions = new LinkedHashMap<>();
    sorted.forEach(partition -> partitions.put(partition, rows.next()));
    return partitions;
  }

  private static boolean matches(
      InternalRow partition, int[] columns, InternalRow wanted, StructType schema) {
    for (int i = 0; i < columns.length; i++) {
      DataType type = schema.fields()[columns[i]].dataType();
      if (!value(partition, columns[i], type).equals(value(wanted, i, type))) {
        return false;
      }
    }
    return true;
  }

  private static List<Optional<Object>> key(InternalRow row, StructType schema) {
    return IntStream.range(0, schema.size())
        .mapToObj(column -> value(row, column, schema.fields()[column].dataType()))
        .toList();
  }

  private static Optional<Object> value(InternalRow row, int column, DataType type) {
    return Optional.ofNullable(row.get(column, type))
        .map(value -> value instanceof byte[] bytes ? ByteBuffer.wrap(bytes) : value);
  }

  private UnsupportedFeatureException refused(String feature, String wayOut) {
    return new UnsupportedFeatureException("change a partition of " + name(), feature, wayOut);
  }
}
