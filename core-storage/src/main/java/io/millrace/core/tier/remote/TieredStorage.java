package io.millrace.core.tier.remote;

import io.millrace.core.io.ForwardingStorage;
import io.millrace.core.io.InputFile;
import io.millrace.core.io.Storage;
import io.millrace.core.metadata.Bucket;
import io.millrace.core.metadata.DataFile;
import io.millrace.core.options.LogOptions;
import io.millrace.core.options.Options;
import io.millrace.core.store.TableStore;
import io.millrace.core.value.Location;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;

/**
 * A table's storage, in which a log file opens from the hot tier or else from the remote one. All
 * other calls see only the location that they name. Until a log file is missing, it adds no
 * request.
 */
public final class TieredStorage implements ForwardingStorage {
  private static final long serialVersionUID = 1L;

  private final Storage direct;
  private final Location root;
  private final Options options;

  /** For the table at {@code root}, which has these options. */
  public TieredStorage(Storage storage, Location root, Options options) {
    this.direct = direct(storage);
    this.root = root;
    this.options = options;
  }

  /** The same storage, except that an evicted file is missing. */
  public static Storage direct(Storage storage) {
    return storage instanceof TieredStorage tiered ? tiered.direct : storage;
  }

  /**
   * The names of those among a bucket's files that have left the hot tier, which alone is asked.
   */
  public static Set<String> evicted(TableStore table, Bucket bucket, List<DataFile> files) {
    Set<String> names = new HashSet<>();
    if (RemoteLink.find(table.storage(), table.location()).isPresent()) {
      files.forEach(file -> names.add(file.name()));
      table
          .storage()
          .list(table.paths().bucketDirectory(bucket))
          .forEach(hot -> names.remove(hot.name()));
    }
    return names;
  }

  @Override
  public <T> T forward(Location location, Function<Storage, T> call) {
    return call.apply(direct);
  }

  @Override
  public void requireChangeable(String action) {
    direct.requireChangeable(action);
  }

  @Override
  public InputFile open(Location file, long length) {
    return isEvictable(file)
        ? TieredFile.open(this, file, place -> direct.open(place, length))
        : direct.open(file, length);
  }

  @Override
  public InputFile open(Location file) {
    return isEvictable(file) ? TieredFile.open(this, file, direct::open) : direct.open(file);
  }

  /** Empty if the table has no remote tier. It may have got one since it was opened. */
  Optional<RemoteTier> remote() {
    return RemoteLink.find(direct, root).map(link -> new RemoteTier(direct, root, link, options));
  }

  private boolean isEvictable(Location file) {
    return LogOptions.isLogFile(file.name()) && file.text().startsWith(root.text() + "/");
  }
}
