package io.millrace.core.tier.remote;

import io.millrace.core.io.Storage;
import io.millrace.core.store.MissingFiles;
import io.millrace.core.store.SideState;
import io.millrace.core.value.Location;
import java.util.Optional;

/**
 * A remote directory's record of the one table that it belongs to.
 *
 * @param owner the id in that table's {@link RemoteLink}
 * @param table where the table is, which ends in its database and its name
 */
public record RemoteClaim(String owner, Location table) {
  public static final SideState<RemoteClaim> NOTE =
      new SideState<>("tier/claim", RemoteClaim.class, SideState.Keeping.LOCAL);

  public static Optional<RemoteClaim> find(Storage storage, Location directory) {
    return NOTE.in(storage, directory).find();
  }

  /** Empty also if the store does not tell. */
  public static Optional<RemoteClaim> findIfReadable(Storage storage, Location directory) {
    return MissingFiles.unless(any -> true, () -> find(storage, directory));
  }
}
