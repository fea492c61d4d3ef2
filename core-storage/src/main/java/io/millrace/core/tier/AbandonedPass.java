package io.millrace.core.tier;

import io.millrace.core.io.Storage;
import io.millrace.core.io.StorageException;
import io.millrace.core.store.SchemaStore;
import io.millrace.core.store.SideState;
import io.millrace.core.tier.remote.RemoteClaim;
import io.millrace.core.tier.remote.RemoteLink;
import io.millrace.core.value.Location;
import java.util.List;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Takes back what a pass has written to a table that was dropped or lost under it. */
record AbandonedPass(Storage storage, Location hot) {
  private static final Logger LOG = LoggerFactory.getLogger(AbandonedPass.class);

  /**
   * @param claimed the link under which the pass has written to the remote tier, if it has
   */
  void remove(List<Location> branchRoots, @Nullable RemoteLink claimed) {
    try {
      if (RemoteLink.find(storage, hot).isPresent() || new SchemaStore(storage, hot).exists()) {
        return;
      }
      TierProgress.NOTE.in(storage, hot).delete();
      branchRoots.forEach(this::removeMark);
      prune(SideState.directory(hot).child("tier"));
      // Only a drop takes the claim.
      if (claimed != null && RemoteClaim.find(storage, claimed.directory()).isEmpty()) {
        storage.deleteTree(claimed.directory());
      }
    } catch (StorageException e) {
      LOG.warn("Could not tidy up after tiering the table at {}, which is gone", hot, e);
    }
  }

  void removeMark(Location branchRoot) {
    UploadMark.NOTE.in(storage, branchRoot).delete();
    prune(SideState.directory(branchRoot).child("tier"));
  }

  private void prune(Location directory) {
    for (Location each = directory;
        each.isWithin(hot) && storage.list(each).isEmpty();
        each = each.parent()) {
      storage.delete(each);
    }
  }
}
