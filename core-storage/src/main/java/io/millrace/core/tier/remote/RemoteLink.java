package io.millrace.core.tier.remote;

import io.millrace.core.io.Storage;
import io.millrace.core.options.Option;
import io.millrace.core.options.Options;
import io.millrace.core.options.TierOptions;
import io.millrace.core.store.SideState;
import io.millrace.core.value.Location;
import java.io.Serializable;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.UUID;

/**
 * A hot table's pointer to its remote tier. It outranks {@code remote.data.dir}, so that no change
 * of the option strands an evicted file.
 *
 * @param directory the table's own, with the same layout as the hot one
 * @param owner the id in the directory's {@link RemoteClaim}, for as long as it is this table's
 * @param options the catalog's settings for reading remote files, which readers cannot ask it for
 */
public record RemoteLink(Location directory, String owner, Options options)
    implements Serializable {
  public static final SideState<RemoteLink> NOTE =
      new SideState<>("tier/link", RemoteLink.class, SideState.Keeping.LOCAL);

  /** A link with a fresh owner id, and those of the catalog's options that readers need. */
  public static RemoteLink fresh(Location directory, Options catalogOptions) {
    return new RemoteLink(directory, UUID.randomUUID().toString(), Options.EMPTY)
        .with(catalogOptions);
  }

  public static Optional<RemoteLink> find(Storage storage, Location tableRoot) {
    return NOTE.in(storage, tableRoot).find();
  }

  /** Whether a table with these options has a remote tier, or gets one with its first pass. */
  public static boolean isTiered(Storage storage, Location tableRoot, Options options) {
    return TierOptions.remoteDirectory(options).isPresent() || find(storage, tableRoot).isPresent();
  }

  /** The place in the remote tier of a file or directory of the table. */
  public Location copyOf(Location tableRoot, Location file) {
    return file.moved(tableRoot, directory);
  }

  /** Whether the remote directory is there, and is this table's. */
  public boolean isClaimed(Storage storage) {
    return RemoteClaim.find(storage, directory)
        .filter(claim -> claim.owner().equals(owner))
        .isPresent();
  }

  /** Has the remote directory name this link's owner, and the table's place. */
  public void claimFor(Storage storage, Location tableRoot) {
    RemoteClaim.NOTE.in(storage, directory).put(new RemoteClaim(owner, tableRoot));
  }

  /** Whether the table at a place has this link. */
  public boolean isOf(Storage storage, Location tableRoot) {
    return find(storage, tableRoot).filter(link -> link.owner.equals(owner)).isPresent();
  }

  private RemoteLink with(Options catalogOptions) {
    Map<String, String> kept = new TreeMap<>();
    for (Option<?> option :
        List.of(TierOptions.INDEX_CACHE_SIZE, TierOptions.LOG_TRANSFER_THREADS)) {
      // Checked now, since a stored bad value would fail every read of an evicted file.
      catalogOptions
          .text(option.key())
          .ifPresent(value -> kept.put(option.key(), option.canonical(value)));
    }
    return new RemoteLink(directory, owner, new Options(kept));
  }
}
