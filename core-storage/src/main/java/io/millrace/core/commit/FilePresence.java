package io.millrace.core.commit;

import io.millrace.core.io.Request;
import io.millrace.core.io.Storage;
import io.millrace.core.store.CommitConflictException;
import io.millrace.core.store.SideState;
import io.millrace.core.store.TableStore;
import io.millrace.core.value.Location;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Supplier;

/**
 * Keeps a commit from naming a file that is gone, or that orphan removal is about to delete.
 *
 * <p>A removal leaves a {@link Sweep} note before it looks for commits that are under way. A writer
 * writes its manifest lists before it looks for such notes. So one of the two sees the other.
 */
public final class FilePresence {
  private final TableStore table;
  private final Map<Location, Long> modifiedMillis = new HashMap<>();

  FilePresence(TableStore table) {
    this.table = table;
  }

  /** The notes of the removals under way, by the time before which each deletes. */
  public static SideState.Notes<Sweep> sweeps(TableStore table) {
    return new SideState<>("sweeps/before-", Sweep.class, SideState.Keeping.DISPENSABLE)
        .in(table.storage(), table.location());
  }

  /** Comes last in each attempt to commit. */
  void require(Set<Location> data, Set<Location> manifests) {
    long doomedBefore = sweeps(table).ids().stream().reduce(0L, Math::max);
    List<Location> asked = new ArrayList<>(manifests);
    data.stream().filter(file -> !modifiedMillis.containsKey(file)).forEach(asked::add);
    // A removal that has come and gone since the last attempt has taken the oldest, if any.
    data.stream()
        .filter(modifiedMillis::containsKey)
        .min(Comparator.comparing(modifiedMillis::get))
        .ifPresent(asked::add);
    Storage storage = table.storage();
    List<Supplier<Optional<Storage.Entry>>> answers =
        asked.stream()
            .map(file -> Request.early(storage, file, () -> storage.status(file)))
            .toList();
    for (int i = 0; i < asked.size(); i++) {
      Location file = asked.get(i);
      long modified =
          answers.get(i).get().orElseThrow(() -> lost(file, "has been deleted")).modifiedMillis();
      if (modified < doomedBefore) {
        throw lost(file, "is being deleted as an orphan");
      }
      modifiedMillis.put(file, modified);
    }
  }

  private CommitConflictException lost(Location file, String fate) {
    return new CommitConflictException(
        table.name(),
        "its new file %s %s".formatted(file, fate),
        "Run the statement again. Give sys.remove_orphan_files an 'older_than' before the start of"
            + " every running write.");
  }

  /** Says that orphan files are being deleted. */
  public record Sweep() {}
}
