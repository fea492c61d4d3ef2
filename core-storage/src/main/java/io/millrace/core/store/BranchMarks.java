package io.millrace.core.store;

import io.millrace.core.MillraceException;
import io.millrace.core.io.Storage;
import io.millrace.core.io.StorageException;
import io.millrace.core.value.Location;
import java.util.List;
import java.util.Optional;
import java.util.UUID;
import java.util.function.Consumer;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * Makes a branch come and go at once where no rename can. A mark beside its directory hides it
 * while it is filled or emptied, and a claim keeps a second creator from hiding the first one's
 * branch.
 */
record BranchMarks(Storage storage, Location directory) {
  private static final String CLAIM = ".creating-";
  private static final Pattern MARK = Pattern.compile("\\.hiding-[-0-9a-f]{36}-(.+)");

  /** The branch that an entry of the directory hides. */
  static Optional<String> hiddenBy(Storage.Entry entry) {
    Matcher mark = MARK.matcher(entry.name());
    return mark.matches() ? Optional.of(mark.group(1)) : Optional.empty();
  }

  /** Whether the branch is being created or deleted, or was when its writer died. */
  boolean isUnfinished(String name) {
    return storage.list(directory).stream()
        .anyMatch(entry -> entry.name().equals(CLAIM + name) || hides(entry, name));
  }

  /** False if the name is taken. */
  boolean create(String name, Location root, Consumer<Location> fill) {
    if (!storage.putIfAbsent(claim(name), new byte[0])) {
      throw busy(name);
    }
    try {
      if (!marks(name).isEmpty()) {
        throw busy(name);
      } else if (!storage.list(root).isEmpty()) {
        return false;
      }
      fillHidden(name, root, fill);
      return true;
    } finally {
      storage.delete(claim(name));
    }
  }

  /** Also ends the attempts that it finds, dead or alive. */
  void delete(String name, Location root) {
    List<Location> earlier = marks(name);
    Location mark = hide(name);
    storage.deleteTreeAround(root.child("schema"), mark);
    storage.deleteTreeAround(root, mark);
    earlier.forEach(storage::delete);
    storage.delete(claim(name));
    storage.delete(mark);
  }

  private void fillHidden(String name, Location root, Consumer<Location> fill) {
    Location mark = hide(name);
    try {
      fill.accept(root);
      if (!marks(name).equals(List.of(mark))) {
        throw new MillraceException(
            "Cannot create branch '%s': it was deleted meanwhile. Create it again."
                .formatted(name));
      }
    } catch (RuntimeException failure) {
      try {
        delete(name, root);
      } catch (StorageException again) {
        failure.addSuppressed(again);
      }
      throw failure;
    }
    storage.delete(mark);
  }

  private Location hide(String name) {
    Location mark = directory.child(".hiding-" + UUID.randomUUID() + "-" + name);
    storage.putIfAbsent(mark, new byte[0]);
    return mark;
  }

  private List<Location> marks(String name) {
    return storage.list(directory).stream()
        .filter(entry -> hides(entry, name))
        .map(entry -> directory.child(entry.name()))
        .toList();
  }

  private Location claim(String name) {
    return directory.child(CLAIM + name);
  }

  private static boolean hides(Storage.Entry entry, String name) {
    return hiddenBy(entry).filter(name::equals).isPresent();
  }

  private static MillraceException busy(String name) {
    return new MillraceException(
        ("Cannot create branch '%s': it is being created or deleted. Wait, or, if that was cut"
                + " short, call sys.delete_branch first.")
            .formatted(name));
  }
}
