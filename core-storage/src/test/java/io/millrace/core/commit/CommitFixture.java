package io.millrace.core.commit;

import io.millrace.core.api.Table;
import io.millrace.core.format.deletion.DeletionVectors;
import io.millrace.core.io.LocalStorage;
import io.millrace.core.io.Storage;
import io.millrace.core.metadata.BinaryRow;
import io.millrace.core.metadata.Bucket;
import io.millrace.core.metadata.DataFile;
import io.millrace.core.metadata.ManifestEntry;
import io.millrace.core.metadata.ManifestStore;
import io.millrace.core.metadata.Snapshot;
import io.millrace.core.metadata.TablePaths;
import io.millrace.core.options.LayoutOptions;
import io.millrace.core.testing.ObservedStorage;
import io.millrace.core.testing.Rows;
import io.millrace.core.testing.SampleMetadata;
import io.millrace.core.value.AtomicType;
import io.millrace.core.value.Field;
import io.millrace.core.value.Location;
import io.millrace.core.value.Value;
import io.millrace.core.value.table.TableDefinition;
import io.millrace.core.value.table.TableSchema;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.UUID;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.BiConsumer;

/** A table of (k, p), partitioned by p, whose data files are empty stand-ins. */
final class CommitFixture {
  static final List<Field> FIELDS =
      List.of(new Field(0, "k", AtomicType.INT), new Field(1, "p", AtomicType.INT));
  static final String[] KEYED = {"primary-key", "k,p", "bucket", "2"};

  final Table table;
  final AtomicInteger renumberings = new AtomicInteger();

  CommitFixture(Path root, String... keysAndValues) {
    Map<String, String> options = new HashMap<>(Map.of("commit.max-retry-wait", "2 ms"));
    for (int i = 0; i < keysAndValues.length; i += 2) {
      options.put(keysAndValues[i], keysAndValues[i + 1]);
    }
    TableDefinition definition = new TableDefinition(FIELDS, List.of("p"), options, null);
    table = Table.create(new LocalStorage(false), Location.of(root), "t", definition).orElseThrow();
  }

  Bucket bucket(int partition, int number) {
    TableSchema schema = table.schema();
    return new Bucket(
        BinaryRow.of(schema.partitionFields(), List.of(Value.ofLong(partition))),
        number,
        schema.options().get(LayoutOptions.BUCKET));
  }

  /** A new file of two rows, with the keys 1 and 5. */
  ManifestEntry file(Bucket bucket, long sequence) {
    DataFile sample =
        SampleMetadata.file(table.schema(), List.of(Rows.of(1, 0), Rows.of(5, 0)), sequence, 0);
    DataFile file =
        new DataFile(
            "data-" + UUID.randomUUID() + ".parquet",
            0,
            2,
            sample.keys(),
            sample.valueStats(),
            0,
            0,
            0L,
            0L,
            sample.source(),
            sample.rare());
    ManifestEntry entry = ManifestEntry.add(bucket, file);
    table.store().storage().overwrite(location(entry), new byte[0]);
    return entry;
  }

  Change append(ManifestEntry... files) {
    return Change.append(
        List.of(files),
        (overtaken, sequence) -> {
          renumberings.incrementAndGet();
          return overtaken.stream().map(entry -> file(entry.bucket(), sequence)).toList();
        });
  }

  /** Moves a file to the top level. */
  static Change promote(ManifestEntry entry) {
    return Change.compaction(
        List.of(
            ManifestEntry.delete(entry.bucket(), entry.file()),
            ManifestEntry.add(entry.bucket(), entry.file().atLevel(5))),
        DeletionVectors.NONE);
  }

  Snapshot commit(Change change) {
    return new Committer(table.store()).commit(change).orElseThrow();
  }

  Committer observedBy(BiConsumer<String, Location> observer) {
    return new Committer(
        Table.open(new ObservedStorage(observer), table.location(), "t").orElseThrow().store());
  }

  List<ManifestEntry> live() {
    return table.newestVersion().files();
  }

  boolean exists(ManifestEntry entry) {
    return table.store().storage().exists(location(entry));
  }

  List<String> namesIn(Location directory) {
    return table.store().storage().list(directory).stream().map(Storage.Entry::name).toList();
  }

  ManifestStore manifests() {
    return new ManifestStore(table.store().storage(), table.location(), table.schema());
  }

  /** The files in the manifest directory that no snapshot uses. */
  Set<String> strayManifests() {
    Set<String> stray = new HashSet<>(namesIn(table.location().child("manifest")));
    for (Snapshot snapshot : table.store().snapshots().all()) {
      stray.remove(snapshot.manifests().base().name());
      stray.remove(snapshot.manifests().delta().name());
      manifests().dataManifests(snapshot).forEach(manifest -> stray.remove(manifest.name()));
    }
    return stray;
  }

  private Location location(ManifestEntry entry) {
    return new TablePaths(table.location(), table.schema()).dataFile(entry.bucket(), entry.file());
  }

  /** Where a write through this committer would start. */
  static long nextSequenceNumber(Committer committer) {
    return LiveSummary.of(committer.table(), committer.table().latest()).maxSequence() + 1;
  }
}
