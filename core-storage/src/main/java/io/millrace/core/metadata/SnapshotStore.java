package io.millrace.core.metadata;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.millrace.core.fs.Location;
import io.millrace.core.fs.Storage;
import io.millrace.core.fs.StorageException;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * A table's snapshot files. The hints {@code LATEST} and {@code EARLIEST} save a listing when they
 * prove right, and are never trusted. Nothing is cached, since a rollback reuses ids.
 */
public final class SnapshotStore {
  private static final Logger LOG = LoggerFactory.getLogger(SnapshotStore.class);
  private static final String LATEST = "LATEST";
  private static final String EARLIEST = "EARLIEST";

  private final Storage storage;
  private final NumberedFiles files;

  public SnapshotStore(Storage storage, Location root) {
    this.storage = storage;
    files = new NumberedFiles(storage, root.child("snapshot"), "snapshot-");
  }

  /** Whether there is any snapshot file, be it readable or not. */
  public boolean exists() {
    return !files.ids().isEmpty();
  }

  public Optional<Snapshot> latest() {
    return hinted(LATEST, 1)
        .or(() -> files.last(Comparator.naturalOrder()))
        .map(SnapshotJson::read);
  }

  public Optional<Snapshot> earliest() {
    return hinted(EARLIEST, -1)
        .or(() -> files.last(Comparator.reverseOrder()))
        .map(SnapshotJson::read);
  }

  public Optional<Snapshot> find(long id) {
    return files.find(id).map(SnapshotJson::read);
  }

  /** Every snapshot that has not expired, oldest first. */
  public List<Snapshot> all() {
    return files.ids().stream().flatMap(id -> find(id).stream()).toList();
  }

  /** The last snapshot that was committed at or before a time. */
  public Optional<Snapshot> atOrBefore(long millis) {
    List<Long> ids = files.ids();
    Optional<Snapshot> best = Optional.empty();
    int from = 0;
    int to = ids.size();
    while (from < to) {
      int middle = (from + to) >>> 1;
      Optional<Snapshot> probe = find(ids.get(middle));
      if (probe.isPresent() && probe.get().commit().timeMillis() > millis) {
        to = middle;
      } else {
        // If it has just expired, so has everything before it.
        best = probe;
        from = middle + 1;
      }
    }
    return best;
  }

  /** Commits a snapshot; false if its id is taken. After an exception it may or may not exist. */
  public boolean publish(Snapshot snapshot) {
    if (!storage.putIfAbsent(files.file(snapshot.id()), SnapshotJson.write(snapshot))) {
      return false;
    }
    Location hint = files.directory().child(LATEST);
    try {
      storage.overwrite(hint, Long.toString(snapshot.id()).getBytes(UTF_8));
    } catch (RuntimeException e) {
      LOG.warn("Committed snapshot {} but could not update the hint {}", snapshot.id(), hint, e);
    }
    return true;
  }

  /** The snapshot that a hint names, if it exists and has no neighbour at {@code step}. */
  private Optional<Json> hinted(String name, int step) {
    return readHint(files.directory().child(name))
        .filter(id -> !storage.exists(files.file(id + step)))
        .flatMap(files::find);
  }

  private Optional<Long> readHint(Location hint) {
    try {
      return storage
          .readIfExists(hint)
          .flatMap(content -> NumberedFiles.parseId(new String(content, UTF_8).strip()));
    } catch (StorageException e) {
      LOG.debug("Listing the snapshots because the hint {} is unreadable", hint, e);
      return Optional.empty();
    }
  }
}
