package io.millrace.core.io;

import io.millrace.core.value.Location;
import java.io.OutputStream;
import java.util.List;
import java.util.Optional;

/** The store of a read-only catalog. Whatever gets past the checks above it stops here. */
public record ReadOnlyStorage(Storage store, String catalog) implements Storage {
  @Override
  public void requireChangeable(String action) {
    throw refusal(action);
  }

  @Override
  public boolean isCostly(Location location) {
    return store.isCostly(location);
  }

  @Override
  public InputFile open(Location file, long length) {
    return store.open(file, length);
  }

  @Override
  public InputFile open(Location file) {
    return store.open(file);
  }

  @Override
  public Optional<byte[]> readIfExists(Location file) {
    return store.readIfExists(file);
  }

  @Override
  public boolean exists(Location location) {
    return store.exists(location);
  }

  @Override
  public Optional<Entry> status(Location file) {
    return store.status(file);
  }

  @Override
  public List<Entry> list(Location directory) {
    return store.list(directory);
  }

  @Override
  public OutputStream create(Location file) {
    throw refusal("write " + file);
  }

  @Override
  public boolean putIfAbsent(Location file, byte[] content) {
    throw refusal("write " + file);
  }

  @Override
  public void overwrite(Location file, byte[] content) {
    throw refusal("write " + file);
  }

  @Override
  public void createDirectory(Location directory) {
    throw refusal("create " + directory);
  }

  @Override
  public boolean renameDirectory(Location from, Location to) {
    throw refusal("rename " + from);
  }

  @Override
  public void delete(Location file) {
    throw refusal("delete " + file);
  }

  @Override
  public void deleteTree(Location directory) {
    throw refusal("delete " + directory);
  }

  private StorageException refusal(String action) {
    return StorageException.readOnly(action, catalog);
  }
}
