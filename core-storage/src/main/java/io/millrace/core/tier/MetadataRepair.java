package io.millrace.core.tier;

import io.millrace.core.io.Storage;
import io.millrace.core.io.StorageException;
import io.millrace.core.maintenance.expire.SnapshotExpiry;
import io.millrace.core.metadata.Json;
import io.millrace.core.metadata.Snapshot;
import io.millrace.core.metadata.Tag;
import io.millrace.core.options.Options;
import io.millrace.core.store.AtomicDirectory;
import io.millrace.core.store.BranchStore;
import io.millrace.core.store.ChangelogStore;
import io.millrace.core.store.Hooks;
import io.millrace.core.store.MissingFiles;
import io.millrace.core.store.SchemaStore;
import io.millrace.core.store.SideState;
import io.millrace.core.store.SnapshotStore;
import io.millrace.core.store.TagStore;
import io.millrace.core.tier.remote.RemoteClaim;
import io.millrace.core.tier.remote.RemoteLink;
import io.millrace.core.value.Location;
import io.millrace.core.value.table.TableSchema;
import java.util.Optional;
import java.util.function.BiPredicate;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.stream.Stream;

/**
 * Mends the JSON files of either tier from the other. It opens no table, since a damaged schema may
 * be what prevents that.
 */
final class MetadataRepair {
  private final Storage storage;
  private final Location hot;
  private final Location remote;
  private final Hooks hooks;
  private TierUsage mended = TierUsage.NONE;

  MetadataRepair(Storage storage, Location hot, Location remote, Hooks hooks) {
    this.hooks = hooks;
    this.storage = storage;
    this.hot = hot;
    this.remote = remote;
  }

  /** False, with nothing changed, unless the hot directory holds the remote tier's own table. */
  boolean run(Options catalogOptions) {
    if (new AtomicDirectory(storage, hot).has(AtomicDirectory.Mark.RESTORING)
        || !mendLink(catalogOptions)) {
      return false;
    }
    for (Location root : new BranchStore(storage, hot).roots().values()) {
      mendSchemas(root);
      mendCommits(root, each -> new SnapshotStore(storage, each));
      mendCommits(root, each -> new ChangelogStore(storage, each));
      mendTags(root);
      mendNotes(root.child("consumer"));
      mendNotes(SideState.directory(root));
      dropDamaged(root);
    }
    return true;
  }

  TierUsage mended() {
    return mended;
  }

  static <T> Optional<T> unlessDamaged(Supplier<Optional<T>> read) {
    return MissingFiles.unless(StorageException::isDamage, read);
  }

  private boolean mendLink(Options catalogOptions) {
    RemoteClaim claim = RemoteClaim.find(storage, remote).orElse(null);
    if (claim == null) {
      return false;
    }
    RemoteLink link =
        new RemoteLink(remote, claim.owner(), RemoteLink.fresh(remote, catalogOptions).options());
    if (claim.table().isSameAs(hot) && isDamaged(() -> RemoteLink.find(storage, hot))) {
      RemoteLink.NOTE.in(storage, hot).delete();
      RemoteLink.NOTE.in(storage, hot).create("", link);
      count(0);
    }
    return link.isOf(storage, hot);
  }

  private void mendSchemas(Location root) {
    SchemaStore schemas = new SchemaStore(storage, root);
    for (long id : schemas.ids()) {
      Function<Location, Optional<TableSchema>> read =
          each -> new SchemaStore(storage, each).find(id);
      mend(root, schemas.file(id), read, (place, schema) -> true);
      requireAlike(root, schemas.file(id), read, TableSchema::timeMillis);
    }
  }

  private void mendCommits(Location root, Function<Location, SnapshotStore> stores) {
    SnapshotStore own = stores.apply(root);
    for (long id : own.ids()) {
      Function<Location, Optional<Snapshot>> read = each -> stores.apply(each).find(id);
      mend(root, own.file(id), read, (place, commit) -> fits(stores.apply(place), commit));
      requireAlike(root, own.file(id), read, Snapshot::commit);
    }
  }

  /** After a rollback, the tiers may have different commits under one id. */
  private static boolean fits(SnapshotStore store, Snapshot commit) {
    return unlessDamaged(() -> store.find(commit.id() - 1)).map(commit::follows).orElse(true)
        && unlessDamaged(() -> store.find(commit.id() + 1))
            .map(after -> after.follows(commit))
            .orElse(true);
  }

  private void mendTags(Location root) {
    TagStore tags = new TagStore(storage, root);
    for (String name : tags.names()) {
      Function<Location, Optional<Tag>> read = each -> new TagStore(storage, each).find(name);
      mend(root, tags.file(name), read, (place, tag) -> true);
    }
  }

  private void mendNotes(Location directory) {
    for (Storage.Entry entry : storage.list(directory)) {
      Location file = directory.child(entry.name());
      if (entry.isDirectory()) {
        mendNotes(file);
      } else if (!entry.name().startsWith(".")) {
        mend(file, file, each -> note(each), (place, note) -> true);
      }
    }
  }

  /** Of the notes that have no copy, those whose loss only repeats work or leaves orphans. */
  private void dropDamaged(Location root) {
    Stream.concat(hooks.sideState().stream(), Stream.of(SnapshotExpiry.EXPIRING))
        .filter(kind -> kind.keeping() == SideState.Keeping.DISPENSABLE)
        .map(kind -> kind.in(storage, root))
        .flatMap(notes -> notes.list().keySet().stream().map(notes::file))
        .filter(file -> isDamaged(() -> note(file)))
        .forEach(
            file -> {
              storage.delete(file);
              count(0);
            });
  }

  /**
   * @param read reads the file by {@code place}, or by the same place in the remote tier
   * @param belongs whether what one tier has may be put in the other, at a place
   */
  private <T> void mend(
      Location place,
      Location file,
      Function<Location, Optional<T>> read,
      BiPredicate<Location, T> belongs) {
    Location there = place.moved(hot, remote);
    Location copy = file.moved(hot, remote);
    if (isDamaged(() -> read.apply(place))) {
      unlessDamaged(() -> read.apply(there))
          .filter(good -> belongs.test(place, good))
          .ifPresent(good -> replace(file, copy));
    } else if (isDamaged(() -> read.apply(there))) {
      read.apply(place)
          .filter(good -> belongs.test(there, good))
          .ifPresent(good -> replace(copy, file));
    }
  }

  /** For files without a checksum: two with the same origin must be equal. */
  private <T> void requireAlike(
      Location root,
      Location file,
      Function<Location, Optional<T>> read,
      Function<T, Object> origin) {
    Optional<T> own = unlessDamaged(() -> read.apply(root));
    Optional<T> uploaded = unlessDamaged(() -> read.apply(root.moved(hot, remote)));
    if (own.map(origin).equals(uploaded.map(origin)) && !own.equals(uploaded)) {
      throw Copy.undecided(file, file.moved(hot, remote));
    }
  }

  /** Fails if it is damaged. An empty file is a mark, and counts as absent. */
  private Optional<Json> note(Location file) {
    return storage
        .readIfExists(file)
        .filter(content -> content.length > 0)
        .map(content -> Json.parse(file, content));
  }

  private void replace(Location damaged, Location good) {
    byte[] content = storage.read(good);
    storage.overwrite(damaged, content);
    count(content.length);
  }

  private void count(long bytes) {
    mended = mended.plus(new TierUsage(1, bytes));
  }

  private static boolean isDamaged(Supplier<Optional<?>> read) {
    return unlessDamaged(() -> Optional.of(read.get())).isEmpty();
  }
}
