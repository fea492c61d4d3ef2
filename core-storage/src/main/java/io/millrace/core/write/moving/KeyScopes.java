package io.millrace.core.write.moving;

import static java.util.Objects.requireNonNull;

import io.millrace.core.metadata.BinaryRow;
import io.millrace.core.metadata.ManifestEntry;
import io.millrace.core.metadata.Snapshot;
import io.millrace.core.scan.plan.LiveFiles;
import io.millrace.core.store.TableStore;
import io.millrace.core.value.Field;
import io.millrace.core.value.Value;
import io.millrace.core.value.predicate.Domain;
import io.millrace.core.value.predicate.Predicate;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.function.Consumer;
import java.util.stream.Collectors;

/**
 * Tells which partitions may hold the same keys. A key's <em>scope</em> is its values of the
 * {@linkplain TableSchema#keyedPartitionFields partition columns that are in the primary key}.
 * Unless keys move, that is its partition.
 */
public final class KeyScopes {
  private final TableStore table;
  private final List<Field> all;
  private final List<Field> keyed;

  public KeyScopes(TableStore table) {
    this.table = table;
    all = table.schema().partitionFields();
    keyed = table.schema().keyedPartitionFields();
  }

  /** Staged files have their scope in place of a partition. */
  public BinaryRow of(BinaryRow partition) {
    if (partition.fieldCount() == keyed.size()) {
      return partition;
    }
    return keyed.isEmpty()
        ? BinaryRow.EMPTY
        : BinaryRow.of(
            keyed,
            keyed.stream()
                .map(field -> requireNonNull(partition.get(all.indexOf(field), field.atomicType())))
                .toList());
  }

  /** The live files in the scopes of some partitions. */
  public List<ManifestEntry> liveFiles(Snapshot snapshot, Set<BinaryRow> partitions) {
    if (keyed.size() == all.size()) {
      return LiveFiles.inPartitions(table, snapshot, partitions);
    }
    List<ManifestEntry> live = new ArrayList<>();
    forEachLive(snapshot, partitions.stream().map(this::of).collect(Collectors.toSet()), live::add);
    return live;
  }

  void forEachLive(Snapshot snapshot, Set<BinaryRow> scopes, Consumer<ManifestEntry> live) {
    List<Predicate> tests = new ArrayList<>();
    for (Field field : keyed) {
      List<Value> values =
          scopes.stream()
              .map(scope -> requireNonNull(scope.get(keyed.indexOf(field), field.atomicType())))
              .toList();
      tests.add(Predicate.test(field, Domain.in(field.atomicType(), values)));
    }
    if (!scopes.isEmpty()) {
      LiveFiles.forEach(
          table,
          snapshot,
          Predicate.and(tests),
          entry -> {
            if (scopes.contains(of(entry.bucket().partition()))) {
              live.accept(entry);
            }
          });
    }
  }
}
