package io.millrace.core.metadata;

import io.millrace.core.MillraceException;
import io.millrace.core.fs.Location;
import io.millrace.core.fs.Storage;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.UUID;
import java.util.function.Consumer;
import java.util.stream.Stream;

/**
 * A table's branches. Each has its own schemas, snapshots, tags and consumers, and shares manifests
 * and data files with the others.
 */
public final class BranchStore {
  /** The branch whose metadata is in the table's own directory. */
  public static final String MAIN = "main";

  private final Location root;
  private final NamedFiles directories;

  public BranchStore(Storage storage, Location root) {
    this.root = root;
    directories = new NamedFiles(storage, root.child("branch"), "branch-", true);
  }

  /** All but {@link #MAIN}, in the order of their names. */
  public List<Branch> all() {
    return directories.list().entrySet().stream()
        .map(each -> new Branch(each.getKey(), each.getValue().modifiedMillis()))
        .toList();
  }

  /** The directory that holds a branch's own metadata. */
  public Optional<Location> find(String name) {
    return name.equals(MAIN)
        ? Optional.of(root)
        : Optional.ofNullable(directories.list().get(name))
            .map(entry -> directories.directory().child(entry.name()));
  }

  /** The directories of all branches, the main one first. */
  public List<Location> roots() {
    return Stream.concat(
            Stream.of(root),
            directories.list().values().stream()
                .map(entry -> directories.directory().child(entry.name())))
        .toList();
  }

  /**
   * Creates a branch whole or not at all; false if the name is taken.
   *
   * @param fill writes the branch's metadata into the directory that it is given
   */
  public boolean create(String name, Consumer<Location> fill) {
    if (name.equalsIgnoreCase(MAIN)
        || name.contains("$")
        || name.contains(",")
        || name.chars().allMatch(Character::isDigit)) {
      throw new MillraceException(
          "Cannot name a branch '%s'. Use a name other than '%s', without '$' or ',' and not all digits."
              .formatted(name, MAIN));
    }
    Location target = directories.child(name);
    Location draft = hidden();
    try {
      fill.accept(draft);
      return directories.storage().renameDirectory(draft, target);
    } finally {
      directories.storage().deleteTree(draft);
    }
  }

  /** Deletes a branch's own metadata, which disappears all at once. */
  public void delete(String name) {
    Storage.Entry listed = directories.list().get(name);
    if (listed != null) {
      Location doomed = hidden();
      directories.storage().renameDirectory(directories.directory().child(listed.name()), doomed);
      directories.storage().deleteTree(doomed);
    }
  }

  /** Makes the schema files of one branch those of another, up to an id, byte for byte. */
  public void copySchemas(Location from, Location to, long lastId) {
    Storage storage = directories.storage();
    NumberedFiles source = schemaFiles(from);
    NumberedFiles target = schemaFiles(to);
    target.ids().stream()
        .filter(id -> id > lastId)
        .sorted(Comparator.reverseOrder())
        .forEach(id -> storage.delete(target.file(id)));
    for (long id : source.ids()) {
      if (id <= lastId) {
        byte[] content = storage.read(source.file(id));
        if (!storage.putIfAbsent(target.file(id), content)
            && !Arrays.equals(content, storage.read(target.file(id)))) {
          storage.overwrite(target.file(id), content);
        }
      }
    }
  }

  private NumberedFiles schemaFiles(Location branchRoot) {
    return new NumberedFiles(directories.storage(), branchRoot.child("schema"), "schema-");
  }

  private Location hidden() {
    return directories.directory().child("." + UUID.randomUUID() + ".tmp");
  }

  /** A branch, with the time of its directory, which is the only record of its creation. */
  public record Branch(String name, long createdMillis) {}
}
