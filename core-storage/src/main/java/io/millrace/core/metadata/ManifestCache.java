package io.millrace.core.metadata;

import com.github.benmanes.caffeine.cache.Cache;
import com.github.benmanes.caffeine.cache.Caffeine;
import io.millrace.core.io.Storage;
import io.millrace.core.io.StorageException;
import io.millrace.core.runtime.HeapShare;
import io.millrace.core.value.Location;
import java.util.List;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Keeps the manifests that this process has read, of all tables, within a bound on memory. */
final class ManifestCache {
  static final ManifestCache SHARED = new ManifestCache(HeapShare.MANIFEST_CACHE.bytes());

  private static final int MAX_LISTED_MANIFESTS = 50_000;

  private final Cache<Key, LoadedManifest> manifests;
  private final Cache<Lists, List<ManifestFile>> lists =
      Caffeine.newBuilder()
          .executor(Runnable::run)
          .maximumWeight(MAX_LISTED_MANIFESTS)
          .<Lists, List<ManifestFile>>weigher((key, listed) -> 1 + listed.size())
          .build();

  ManifestCache(long maxBytes) {
    manifests =
        Caffeine.newBuilder()
            .executor(Runnable::run)
            .maximumWeight(maxBytes)
            .<Key, LoadedManifest>weigher(
                (key, manifest) -> (int) Math.min(Integer.MAX_VALUE, manifest.weight()))
            .build();
  }

  /**
   * A manifest never changes, but its table can be dropped, restored or damaged. So even a hit asks
   * the store whether the file is still the one that was read, unless that is costly. Its name is
   * unique, so what is held cannot be out of date.
   */
  LoadedManifest find(
      Storage storage, Location location, ManifestFile listed, Supplier<LoadedManifest> loader) {
    Storage.Entry stored =
        storage.isCostly(location)
            ? null
            : storage.status(location).orElseThrow(() -> StorageException.missing(location));
    Key key = new Key(location, listed, stored);
    LoadedManifest manifest = manifests.getIfPresent(key);
    if (manifest == null) {
      // Outside the cache's locks, which would make other files wait for this one.
      manifest = loader.get();
      manifests.put(key, manifest);
    }
    return manifest;
  }

  /** The manifests of a snapshot, by the unique names of its lists. */
  List<ManifestFile> listed(
      Location root, Snapshot.Manifests names, Supplier<List<ManifestFile>> loader) {
    Lists key = new Lists(root, names);
    List<ManifestFile> listed = lists.getIfPresent(key);
    if (listed == null) {
      listed = loader.get();
      lists.put(key, listed);
    }
    return listed;
  }

  private record Lists(Location root, Snapshot.Manifests names) {}

  private record Key(Location location, ManifestFile listed, Storage.@Nullable Entry stored) {}
}
