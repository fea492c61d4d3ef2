package io.millrace.core.store;

import io.millrace.core.MillraceException;
import io.millrace.core.io.Storage;
import io.millrace.core.value.Location;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.UUID;
import java.util.function.Consumer;

/**
 * A table's branches. Each has its own schemas, snapshots, tags and consumers, and shares manifests
 * and data files with the others.
 */
public final class BranchStore {
  /** The branch whose metadata is in the table's own directory. */
  public static final String MAIN = "main";

  private final Location root;
  private final NamedFiles directories;
  private final BranchMarks marks;

  public BranchStore(Storage storage, Location root) {
    this.root = root;
    directories = new NamedFiles(storage, root.child("branch"), "branch-", true);
    marks = new BranchMarks(storage, directories.directory());
  }

  /** All but {@link #MAIN}, in the order of their names. */
  public List<Branch> all() {
    return visible().entrySet().stream()
        .map(each -> new Branch(each.getKey(), createdMillis(each.getValue())))
        .toList();
  }

  /** The directory that holds a branch's own metadata. */
  public Optional<Location> find(String name) {
    return name.equals(MAIN)
        ? Optional.of(root)
        : Optional.ofNullable(visible().get(name))
            .map(entry -> directories.directory().child(entry.name()));
  }

  /** The directories of all branches by name, the main one first. */
  public Map<String, Location> roots() {
    Map<String, Location> roots = new LinkedHashMap<>(Map.of(MAIN, root));
    visible()
        .forEach((name, entry) -> roots.put(name, directories.directory().child(entry.name())));
    return roots;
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
    if (!root.hasRealDirectories()) {
      return find(name).isEmpty() && marks.create(name, target, fill);
    }
    Location draft = hidden();
    try {
      fill.accept(draft);
      return directories.storage().renameDirectory(draft, target);
    } finally {
      directories.storage().deleteTree(draft);
    }
  }

  /** Whether a creation or deletion has left something that {@link #delete} would remove. */
  public boolean isUnfinished(String name) {
    return !root.hasRealDirectories() && marks.isUnfinished(name);
  }

  /** Deletes a branch's own metadata, which disappears all at once. */
  public void delete(String name) {
    Storage.Entry listed = visible().get(name);
    if (!root.hasRealDirectories()) {
      if (listed != null || isUnfinished(name)) {
        marks.delete(name, directories.child(name));
      }
    } else if (listed != null) {
      Location doomed = hidden();
      directories.storage().renameDirectory(directories.directory().child(listed.name()), doomed);
      directories.storage().deleteTree(doomed);
    }
  }

  private Map<String, Storage.Entry> visible() {
    List<Storage.Entry> listing = directories.storage().list(directories.directory());
    Map<String, Storage.Entry> branches = directories.among(listing);
    listing.forEach(entry -> BranchMarks.hiddenBy(entry).ifPresent(branches::remove));
    return branches;
  }

  // A directory that has no time is as old as the first schema that was copied to it.
  private long createdMillis(Storage.Entry branch) {
    return root.hasRealDirectories()
        ? branch.modifiedMillis()
        : directories
            .storage()
            .list(directories.directory().child(branch.name()).child("schema"))
            .stream()
            .mapToLong(Storage.Entry::modifiedMillis)
            .min()
            .orElse(0);
  }

  private Location hidden() {
    return directories.directory().child("." + UUID.randomUUID() + ".tmp");
  }

  /** A branch, with the time of its directory, which is the only record of its creation. */
  public record Branch(String name, long createdMillis) {}
}
