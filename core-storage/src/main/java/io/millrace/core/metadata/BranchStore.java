package io.millrace.core.metadata;

import io.millrace.core.fs.Location;
import io.millrace.core.fs.Storage;
import java.util.List;
import java.util.Optional;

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

  /** A branch, with the time of its directory, which is the only record of its creation. */
  public record Branch(String name, long createdMillis) {}
}
