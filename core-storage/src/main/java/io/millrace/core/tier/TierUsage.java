package io.millrace.core.tier;

import io.millrace.core.io.Storage;
import io.millrace.core.store.TableStore;
import io.millrace.core.tier.remote.RemoteLink;
import io.millrace.core.value.Location;
import java.util.Optional;

/**
 * Files and their length together. Those of a tier are counted by listing it, metadata included.
 */
public record TierUsage(long files, long bytes) {
  public static final TierUsage NONE = new TierUsage(0, 0);

  public static TierUsage ofHot(TableStore table) {
    return below(table.storage(), table.location());
  }

  /** Empty if the table has never been tiered. Fails if the remote store is down. */
  public static Optional<TierUsage> ofRemote(TableStore table) {
    return RemoteLink.find(table.storage(), table.location())
        .map(link -> below(table.storage(), link.directory()));
  }

  TierUsage plus(TierUsage other) {
    return new TierUsage(files + other.files, bytes + other.bytes);
  }

  private static TierUsage below(Storage storage, Location directory) {
    return storage.list(directory).stream()
        .map(
            entry ->
                entry.isDirectory()
                    ? below(storage, directory.child(entry.name()))
                    : new TierUsage(1, entry.length()))
        .reduce(NONE, TierUsage::plus);
  }
}
