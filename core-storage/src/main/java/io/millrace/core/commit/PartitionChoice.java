package io.millrace.core.commit;

import io.millrace.core.metadata.BinaryRow;
import io.millrace.core.metadata.ManifestEntry;
import io.millrace.core.metadata.Snapshot;
import io.millrace.core.scan.plan.LiveFiles;
import io.millrace.core.store.TableStore;
import io.millrace.core.value.Field;
import io.millrace.core.value.predicate.Predicate;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;

/** Some partitions of a table, chosen exactly, by their values. */
sealed interface PartitionChoice {
  boolean contains(List<Field> partitionFields, BinaryRow partition);

  List<ManifestEntry> liveFiles(TableStore table, Snapshot snapshot);

  /** Those that match a filter. */
  record Matching(Predicate filter) implements PartitionChoice {
    @Override
    public boolean contains(List<Field> partitionFields, BinaryRow partition) {
      return filter.holds(
          test -> {
            int index = indexOf(partitionFields, test.column());
            return test.domain().contains(partition.get(index, test.column().atomicType()));
          });
    }

    @Override
    public List<ManifestEntry> liveFiles(TableStore table, Snapshot snapshot) {
      // Planning would pass over a test of another column, and so choose too much.
      filter.columns().forEach(column -> indexOf(table.schema().partitionFields(), column));
      List<ManifestEntry> live = new ArrayList<>();
      LiveFiles.forEach(table.manifests(), table.schema(), snapshot, filter, live::add);
      return live;
    }

    private static int indexOf(List<Field> partitionFields, Field column) {
      int index = Field.indexOf(partitionFields, column.id());
      if (index < 0) {
        throw new IllegalArgumentException("'" + column.name() + "' is no partition column");
      }
      return index;
    }
  }

  /** Those of a set. */
  record Listed(Set<BinaryRow> partitions) implements PartitionChoice {
    @Override
    public boolean contains(List<Field> partitionFields, BinaryRow partition) {
      return partitions.contains(partition);
    }

    @Override
    public List<ManifestEntry> liveFiles(TableStore table, Snapshot snapshot) {
      return LiveFiles.inPartitions(table.manifests(), table.schema(), snapshot, partitions);
    }
  }
}
