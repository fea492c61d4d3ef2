package io.millrace.core.tier.remote;

import io.millrace.core.io.InputFile;
import io.millrace.core.io.Storage;
import io.millrace.core.metadata.Bucket;
import io.millrace.core.metadata.DataFile;
import io.millrace.core.options.LogOptions;
import io.millrace.core.options.Options;
import io.millrace.core.store.TableStore;
import io.millrace.core.value.Location;
import java.io.OutputStream;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;

/**
 * A table's storage, in which a log file opens from the hot tier or else from the remote one. All
 * other calls see only the location that they name. Until a log file is missing, it adds no
 * request.
 */
public final class TieredStorage implements Storage {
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

  @Override
  public Optional<byte[]> readIfExists(Location file) {
    return direct.readIfExists(file);
  }

  @Override
  public OutputStream create(Location file) {
    return direct.create(file);
  }

  @Override
  public boolean putIfAbsent(Location file, byte[] content) {
    return direct.putIfAbsent(file, content);
  }

  @Override
  public void overwrite(Location file, byte[] content) {
    direct.overwrite(file, content);
  }

  @Override
  public void overwriteUnflushed(Location file, byte[] content) {
    direct.overwriteUnflushed(file, content);
  }

  @Override
  public boolean isCostly(Location location) {
    return direct.isCostly(location);
  }

  @Override
  public void copy(InputFile source, Location target) {
    direct.copy(source, target);
  }

  @Override
  public void link(Location existing, Location link) {
    direct.link(existing, link);
  }

  @Override
  public void requireChangeable(String action) {
    direct.requireChangeable(action);
  }

  @Override
  public boolean exists(Location location) {
    return direct.exists(location);
  }

  @Override
  public Optional<Entry> status(Location file) {
    return direct.status(file);
  }

  @Override
  public List<Entry> list(Location directory) {
    return direct.list(directory);
  }

  @Override
  public void createDirectory(Location directory) {
    direct.createDirectory(directory);
  }

  @Override
  public boolean renameDirectory(Location from, Location to) {
    return direct.renameDirectory(from, to);
  }

  @Override
  public void delete(Location file) {
    direct.delete(file);
  }

  @Override
  public void deleteTree(Location directory) {
    direct.deleteTree(directory);
  }

  @Override
  public void deleteTreeAround(Location directory, Location mark) {
    direct.deleteTreeAround(directory, mark);
  }
}
