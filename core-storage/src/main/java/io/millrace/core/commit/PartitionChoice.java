package io.millrace.core.commit;

import io.millrace.core.metadata.BinaryRow;
import io.millrace.core.metadata.ManifestEntry;
import io.millrace.core.metadata.Snapshot;
import io.millrace.core.scan.plan.LiveFiles;
import io.millrace.core.store.TableStore;
import io.millrace.core.value.Field;
import io.millrace.core.value.Value;
import io.millrace.core.value.predicate.Predicate;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;

/** Some partitions of a table, chosen exactly, by their values. */
sealed interface PartitionChoice {
  PartitionChoice NONE = new Listed(Set.of());

  boolean contains(List<Field> partitionFields, BinaryRow partition);

  List<ManifestEntry> liveFiles(TableStore table, Snapshot snapshot);

  /** Those that can hold a row that matches a filter. */
  record Matching(Predicate filter) implements PartitionChoice {
    @Override
    public boolean contains(List<Field> partitionFields, BinaryRow partition) {
      return !within(partitionFields, partition).isNever();
    }

    /** What remains of the filter in one partition. It tests no partition column. */
    Predicate within(List<Field> partitionFields, BinaryRow partition) {
      return filter.rewrite(
          test -> {
            int index = Field.indexOf(partitionFields, test.column().id());
            if (index < 0) {
              return test;
            }
            Value value = partition.get(index, test.column().atomicType());
            return test.domain().contains(value) ? Predicate.always() : Predicate.never();
          });
    }

    @Override
    public List<ManifestEntry> liveFiles(TableStore table, Snapshot snapshot) {
      // Planning would pass over a test of another column, and so choose too much.
      for (Field column : filter.columns()) {
        if (Field.indexOf(table.schema().partitionFields(), column.id()) < 0) {
          throw new IllegalArgumentException("'" + column.name() + "' is no partition column");
        }
      }
      List<ManifestEntry> live = new ArrayList<>();
      LiveFiles.forEach(table, snapshot, filter, live::add);
      return live;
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
      return LiveFiles.inPartitions(table, snapshot, partitions);
    }
  }
}
