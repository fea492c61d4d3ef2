package io.millrace.core.io;

import io.millrace.core.value.Location;
import java.io.OutputStream;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.function.Function;

/** Reaches each location by its scheme. It holds only settings, so tasks can carry it. */
record AnyStorage(StoreSettings settings) implements Storage {
  private static final Storage LOCAL = new LocalStorage(true);

  @Override
  public InputFile open(Location file, long length) {
    return isLocal(file)
        ? LOCAL.open(file, length)
        : Connections.to(file, settings).forInput(store -> store.open(file, length));
  }

  @Override
  public InputFile open(Location file) {
    return isLocal(file)
        ? LOCAL.open(file)
        : Connections.to(file, settings).forInput(store -> store.open(file));
  }

  @Override
  public Optional<byte[]> readIfExists(Location file) {
    return call(file, store -> store.readIfExists(file));
  }

  @Override
  public OutputStream create(Location file) {
    return isLocal(file)
        ? LOCAL.create(file)
        : Connections.to(file, settings).forOutput(store -> store.create(file));
  }

  @Override
  public boolean putIfAbsent(Location file, byte[] content) {
    return call(file, store -> store.putIfAbsent(file, content));
  }

  @Override
  public void overwrite(Location file, byte[] content) {
    run(file, store -> store.overwrite(file, content));
  }

  @Override
  public void overwriteUnflushed(Location file, byte[] content) {
    run(file, store -> store.overwriteUnflushed(file, content));
  }

  @Override
  public void copy(InputFile source, Location target) {
    run(target, store -> store.copy(source, target));
  }

  @Override
  public void link(Location existing, Location link) {
    if (isLocal(existing) && isLocal(link)) {
      LOCAL.link(existing, link);
    } else {
      Storage.super.link(existing, link);
    }
  }

  @Override
  public boolean exists(Location location) {
    return call(location, store -> store.exists(location));
  }

  @Override
  public Optional<Entry> status(Location file) {
    return call(file, store -> store.status(file));
  }

  @Override
  public List<Entry> list(Location directory) {
    return call(directory, store -> store.list(directory));
  }

  @Override
  public void createDirectory(Location directory) {
    run(directory, store -> store.createDirectory(directory));
  }

  @Override
  public boolean renameDirectory(Location from, Location to) {
    return call(from, store -> store.renameDirectory(from, to));
  }

  @Override
  public void delete(Location file) {
    run(file, store -> store.delete(file));
  }

  @Override
  public void deleteTree(Location directory) {
    run(directory, store -> store.deleteTree(directory));
  }

  @Override
  public void deleteTreeAround(Location directory, Location mark) {
    run(directory, store -> store.deleteTreeAround(directory, mark));
  }

  private <T> T call(Location location, Function<Storage, T> call) {
    if (isLocal(location)) {
      return call.apply(LOCAL);
    }
    try (Lease lease = Connections.to(location, settings)) {
      return call.apply(lease.storage());
    }
  }

  private void run(Location location, Consumer<Storage> action) {
    call(
        location,
        store -> {
          action.accept(store);
          return true;
        });
  }

  private static boolean isLocal(Location location) {
    return location.scheme().equals("file");
  }
}
