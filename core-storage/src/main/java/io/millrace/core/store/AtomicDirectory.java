package io.millrace.core.store;

import io.millrace.core.MillraceException;
import io.millrace.core.io.Storage;
import io.millrace.core.io.StorageException;
import io.millrace.core.value.Location;
import java.time.Duration;
import java.util.List;
import java.util.UUID;
import java.util.function.Consumer;
import java.util.function.Predicate;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.apache.commons.lang3.StringUtils;
import org.slf4j.LoggerFactory;

/**
 * The directory of a table, a branch or a database, which nobody may see half made or half gone.
 * Where directories are real, it is filled and emptied under another name. Elsewhere, and where its
 * files must stay in place, it has a {@link Mark} meanwhile. The mark goes last, so that whoever
 * finds it can finish the work.
 */
public record AtomicDirectory(Storage storage, Location path) {
  /** How the names begin under which directories are filled and emptied. */
  public static final String BIN_PREFIX = "$dropped-";

  private static final Pattern BIN =
      Pattern.compile(Pattern.quote(BIN_PREFIX) + "[-\\p{XDigit}]{36}");

  /**
   * A younger bin may hold a branch that is being filled, which would appear without some files.
   */
  private static final Duration LONGEST_FILLING = Duration.ofHours(1);

  /** Deletes the bins that crashes have left in a directory before a time. */
  public static void reclaimBins(Storage storage, Location place, long olderThanMillis) {
    long limit = Math.min(olderThanMillis, System.currentTimeMillis() - LONGEST_FILLING.toMillis());
    try {
      if (place.hasRealDirectories()) {
        storage.list(place).stream()
            .filter(entry -> BIN.matcher(entry.name()).matches() && entry.modifiedMillis() < limit)
            .forEach(bin -> storage.deleteTree(place.child(bin.name())));
      }
    } catch (StorageException e) {
      // The owner of one table need not have rights to its neighbours.
      LoggerFactory.getLogger(AtomicDirectory.class)
          .warn("Could not clear away what was dropped in {}", place, e);
    }
  }

  /** Sets a mark, and gives its file. */
  public Location mark(Mark mark) {
    Location file = file(mark);
    storage.putIfAbsent(file, new byte[0]);
    return file;
  }

  /** The files of the marks of some kinds, which are all within the directory or all beside it. */
  public List<Location> marks(Mark... kinds) {
    Location place = place(kinds[0]);
    return storage.list(place).stream()
        .filter(entry -> Stream.of(kinds).anyMatch(kind -> kind.is(entry, path)))
        .map(entry -> place.child(entry.name()))
        .toList();
  }

  public boolean has(Mark... kinds) {
    return !marks(kinds).isEmpty();
  }

  public void unmark(Mark mark) {
    marks(mark).forEach(storage::delete);
  }

  /** Sets a mark and deletes the schemas, but leaves the other files in place. */
  public void hide(Mark mark) {
    storage.deleteTreeAround(schemas(), mark(mark));
  }

  /**
   * Deletes it all, and so ends the attempts at creating it, dead or alive.
   *
   * @param mark hides it meanwhile, if no rename can
   */
  public void delete(Mark mark) {
    if (path.hasRealDirectories()) {
      withBin(bin -> storage.renameDirectory(path, bin));
      return;
    }
    List<Location> attempts = mark.isBeside() ? marks(Mark.CLAIMED, Mark.HIDING) : List.of();
    sweep(mark(mark), attempts);
  }

  /** Deletes what is left of a table that was being dropped; false if it is no such table. */
  public boolean finishDrop() {
    boolean isDropped = !path.hasRealDirectories() && has(Mark.DROPPING);
    if (isDropped) {
      sweep(file(Mark.DROPPING), List.of());
    }
    return isDropped;
  }

  /** Creates a branch's directory whole or not at all; false if it exists. */
  boolean create(Consumer<Location> fill) {
    if (path.hasRealDirectories()) {
      return withBin(
          draft -> {
            fill.accept(draft);
            return storage.renameDirectory(draft, path);
          });
    } else if (!storage.putIfAbsent(file(Mark.CLAIMED), new byte[0])) {
      throw busy();
    }
    try {
      if (has(Mark.HIDING)) {
        throw busy();
      } else if (!storage.list(path).isEmpty()) {
        return false;
      }
      fillHidden(fill);
      return true;
    } finally {
      storage.delete(file(Mark.CLAIMED));
    }
  }

  private void fillHidden(Consumer<Location> fill) {
    Location mark = mark(Mark.HIDING);
    try {
      fill.accept(path);
      if (!marks(Mark.HIDING).equals(List.of(mark))) {
        throw new MillraceException(
            "Cannot create branch '%s': it was deleted meanwhile. Create it again."
                .formatted(branchOf(path)));
      }
    } catch (RuntimeException failure) {
      try {
        delete(Mark.HIDING);
      } catch (StorageException again) {
        failure.addSuppressed(again);
      }
      throw failure;
    }
    storage.delete(mark);
  }

  private void sweep(Location mark, List<Location> otherMarks) {
    // Paimon knows no mark, but sees no table without schemas.
    storage.deleteTreeAround(schemas(), mark);
    storage.deleteTreeAround(path, mark);
    if (mark.parent().equals(path.parent()) && storage.exists(mark)) {
      // Some Hadoop stores keep an empty directory, which would count as a branch.
      storage.delete(path);
    }
    otherMarks.forEach(storage::delete);
    storage.delete(mark);
  }

  /** The place is two levels down, where Paimon does not look for a table either. */
  private boolean withBin(Predicate<Location> move) {
    Location bin = path.parent().child(BIN_PREFIX + UUID.randomUUID());
    storage.createDirectory(bin);
    try {
      return move.test(bin.child("content"));
    } finally {
      storage.deleteTree(bin);
    }
  }

  private Location file(Mark mark) {
    return place(mark).child(mark.fileName(UUID.randomUUID().toString(), path));
  }

  private Location place(Mark mark) {
    return mark.isBeside() ? path.parent() : schemas();
  }

  Location schemas() {
    return path.child("schema");
  }

  private MillraceException busy() {
    return new MillraceException(
        ("Cannot create branch '%s': it is being created or deleted. Wait, or, if that was cut"
                + " short, call sys.delete_branch first.")
            .formatted(branchOf(path)));
  }

  private static String branchOf(Location directory) {
    return directory.name().substring(directory.name().indexOf('-') + 1);
  }

  /**
   * An empty file, in the listing that a reader makes anyway: a table's among its schemas, and a
   * branch's beside its directory. One with an id belongs to one attempt.
   */
  public enum Mark {
    /** The files are those of a table's first write, which is in nobody's way if it has died. */
    CREATING("creating-<id>"),
    /** There is no table, whatever schemas it is given. */
    RESTORING("restoring"),
    /** There is no table any more. */
    DROPPING("dropping"),
    /** A branch is being filled or emptied. */
    HIDING(".hiding-<id>-<branch>"),
    /** Keeps a second creator from hiding the first one's branch. */
    CLAIMED(".creating-<branch>");

    private static final int ID_LENGTH = 36;

    private final String form;

    Mark(String form) {
      this.form = form;
    }

    /** Whether the names in a table's directory of schemas say that there is no table. */
    static boolean hideTable(List<String> names) {
      return names.contains(RESTORING.form) || names.contains(DROPPING.form);
    }

    /** Whether an entry of a listing is such a mark of a directory. */
    boolean is(Storage.Entry entry, Location directory) {
      int at = Math.max(0, form.indexOf('<'));
      return entry.name().equals(fileName(StringUtils.mid(entry.name(), at, ID_LENGTH), directory));
    }

    private String fileName(String id, Location directory) {
      return form.replace("<id>", id).replace("<branch>", branchOf(directory));
    }

    private boolean isBeside() {
      return form.endsWith("<branch>");
    }
  }
}
