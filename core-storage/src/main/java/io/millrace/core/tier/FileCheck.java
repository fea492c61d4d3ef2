package io.millrace.core.tier;

import io.millrace.core.format.deletion.DeletionVector;
import io.millrace.core.format.hash.HashIndexes;
import io.millrace.core.format.index.SidecarCheck;
import io.millrace.core.io.InputFile;
import io.millrace.core.io.Storage;
import io.millrace.core.maintenance.expire.ReachableFiles;
import io.millrace.core.metadata.DataFile;
import io.millrace.core.metadata.IndexEntry;
import io.millrace.core.metadata.ManifestEntry;
import io.millrace.core.metadata.ManifestFile;
import io.millrace.core.metadata.ManifestStore;
import io.millrace.core.metadata.Snapshot;
import io.millrace.core.options.ManifestOptions;
import io.millrace.core.store.TableStore;
import io.millrace.core.value.Location;
import io.millrace.core.value.table.TableSchema;
import java.io.Serializable;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;

/** Reads a file through its ordinary reader, whose checks tell a damaged copy from a good one. */
interface FileCheck extends Serializable {
  /** For a file that Millrace has no reader for. */
  FileCheck NONE = (storage, file) -> file;

  /** Gives a value that is equal for two copies only if readers get the same from both. */
  Object read(Storage storage, Location file);

  static FileCheck of(TableStore table, ReachableFiles.Reached reached) {
    TableSchema schema = table.schema();
    Object description = reached.description();
    if (description instanceof DataFile data) {
      return new DataFileCheck(table.branchRoot(), data.schemaId(), data.rowCount());
    } else if (description instanceof Snapshot.ListFile list) {
      return (storage, file) -> manifests(storage, file, schema).readList(list);
    } else if (description instanceof Snapshot version) {
      return (storage, file) -> manifests(storage, file, schema).indexes(version);
    } else if (description instanceof ManifestFile manifest) {
      return (storage, file) -> {
        List<ManifestEntry> entries = new ArrayList<>();
        manifests(storage, file, schema).read(manifest, entries::add);
        return entries;
      };
    }
    return description instanceof IndexEntry index ? ofIndex(index) : ofSidecar(reached.location());
  }

  private static FileCheck ofIndex(IndexEntry index) {
    if (index.type().equals(IndexEntry.HASH)) {
      return (storage, file) -> HashIndexes.verify(storage, file, index);
    } else if (!index.type().equals(IndexEntry.VECTORS)) {
      return NONE;
    }
    return (storage, file) ->
        index.vectors().stream()
            .map(range -> new DeletionVector(file, index.length(), range))
            .map(vector -> vector.read(storage, Long.MAX_VALUE))
            .toList();
  }

  private static FileCheck ofSidecar(Location sidecar) {
    if (!SidecarCheck.isSidecar(sidecar)) {
      return NONE;
    }
    return (storage, file) -> {
      try (InputFile input = storage.open(file)) {
        return SidecarCheck.verify(input);
      }
    };
  }

  private static ManifestStore manifests(Storage storage, Location file, TableSchema schema) {
    return new ManifestStore(
        storage,
        file.parent().parent(),
        schema.withOptions(schema.options().with(Map.of(ManifestOptions.CACHE.key(), "false"))));
  }
}
