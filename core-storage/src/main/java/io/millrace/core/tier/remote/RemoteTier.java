package io.millrace.core.tier.remote;

import io.millrace.core.io.InputFile;
import io.millrace.core.io.Storage;
import io.millrace.core.io.StorageException;
import io.millrace.core.options.Option;
import io.millrace.core.options.Options;
import io.millrace.core.value.Location;
import java.util.function.Function;

/** Opens the copies of the files of the table at {@code root}, and says why one cannot be read. */
record RemoteTier(Storage storage, Location root, RemoteLink link, Options options) {
  RemoteFile open(Location evicted, Function<Location, InputFile> opener) {
    try {
      return new RemoteFile(this, evicted, opener.apply(link.copyOf(root, evicted)));
    } catch (StorageException e) {
      throw explain(evicted, e);
    }
  }

  /** The table's own value, or else that of the catalog which tiers it. */
  <T> T setting(Option<T> option) {
    return options.find(option).orElseGet(() -> link.options().get(option));
  }

  StorageException explain(Location evicted, StorageException failure) {
    if (!failure.isMissing()) {
      return StorageException.evicted(evicted, link.directory(), failure.getMessage(), failure);
    }
    // A volume that is not mounted looks like an empty directory.
    return isClaimed()
        ? StorageException.missingFromBothTiers(evicted, link.directory())
        : StorageException.evicted(
            evicted, link.directory(), "The table's directory is not there.", failure);
  }

  private boolean isClaimed() {
    try {
      return link.isClaimed(storage);
    } catch (StorageException unreachable) {
      return false;
    }
  }
}
