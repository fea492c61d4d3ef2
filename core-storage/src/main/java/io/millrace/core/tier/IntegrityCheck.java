package io.millrace.core.tier;

import io.millrace.core.io.Storage;
import io.millrace.core.io.StorageException;
import io.millrace.core.maintenance.expire.ReachableFiles;
import io.millrace.core.metadata.Snapshot;
import io.millrace.core.store.MissingFiles;
import io.millrace.core.store.TableStore;
import io.millrace.core.value.Location;
import java.util.List;
import java.util.Optional;

/** Tells a hot branch that has lost files from one that has not. */
final class IntegrityCheck {
  private IntegrityCheck() {}

  /**
   * Whether it has its schemas and its snapshots without a gap, and all files of the newest. A log
   * file may be in either tier.
   */
  static boolean isWhole(TableStore hot, Location remoteRoot) {
    return MissingFiles.holds(
        StorageException::isMissing, () -> MissingFiles.retried(() -> check(hot, remoteRoot)));
  }

  private static boolean check(TableStore hot, Location remoteRoot) {
    List<Long> schemas = hot.schemas().ids();
    if (schemas.isEmpty() || schemas.get(schemas.size() - 1) != schemas.size() - 1) {
      return false;
    }
    Snapshot head = hot.latest();
    if (head == null) {
      return true;
    }
    hot.schemas().read(head.schemaId());
    List<Long> ids = hot.snapshots().ids();
    // A listing may race with commits and expiry, so a gap is looked at again.
    for (int i = 1; i < ids.size(); i++) {
      if (ids.get(i) != ids.get(i - 1) + 1
          && hot.snapshots().find(ids.get(i) - 1).isEmpty()
          && hot.snapshots().find(ids.get(i - 1)).isPresent()) {
        return false;
      }
    }
    Storage storage = hot.storage();
    for (Copy file : new VersionFiles(hot, remoteRoot).state(head)) {
      Storage.Entry stored =
          storage
              .status(file.from())
              .or(() -> file.isOfLog() ? storage.status(file.to()) : Optional.empty())
              .orElseThrow(() -> StorageException.missing(file.from()));
      if (file.length() != ReachableFiles.UNKNOWN_LENGTH && stored.length() != file.length()) {
        return false;
      }
    }
    return true;
  }
}
