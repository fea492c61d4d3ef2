package io.millrace.core.maintenance;

import io.millrace.core.commit.TransactionLog;
import io.millrace.core.io.StorageException;
import io.millrace.core.maintenance.expire.ReachableFiles;
import io.millrace.core.metadata.Snapshot;
import io.millrace.core.store.FileCommitLog;
import io.millrace.core.store.MissingFiles;
import io.millrace.core.store.TableStore;
import java.util.Comparator;
import java.util.NavigableMap;
import java.util.Optional;
import java.util.function.Supplier;
import java.util.stream.Stream;

/**
 * Gives up a branch's newest commits where they are lost or cannot be read, so that it can take
 * commits again. Nothing else makes Millrace use a snapshot's id twice.
 */
public record LostCommits(TableStore table) {
  /** Keeps every snapshot up to the newest that can be read, which is {@code whole} at worst. */
  void giveUpAfter(Snapshot whole) {
    if (read(table.commitLog()::latest).isPresent()) {
      if (whole.equals(table.latest())) {
        // A backup may have commits of which the branch has lost every trace.
        table.hooks().all().forEach(hook -> hook.beforeDiscard(table, Long.MAX_VALUE));
      }
      return;
    }
    NavigableMap<Long, Snapshot> tagged = table.tags().byId();
    Snapshot last =
        Stream.concat(table.snapshots().ids().stream(), tagged.keySet().stream())
            .filter(id -> id > whole.id())
            .sorted(Comparator.reverseOrder())
            .flatMap(
                id ->
                    read(
                        () ->
                            Optional.ofNullable(tagged.get(id))
                                .or(() -> table.snapshots().find(id)))
                        .stream())
            .findFirst()
            .orElse(whole);
    table.hooks().all().forEach(hook -> hook.beforeDiscard(table, last.id() + 1));
    rewindTo(last);
    table.hooks().all().forEach(hook -> hook.afterDiscard(table, last));
  }

  /**
   * Deletes what refers to later commits before those, or new ones would inherit it with the ids.
   */
  public void rewindTo(Snapshot last) {
    table.tags().all().stream()
        .filter(tag -> tag.snapshot().id() >= last.id() && !tag.snapshot().isSame(last))
        .forEach(tag -> table.tags().delete(tag.name()));
    table.changelogs().deleteFrom(last.id());
    new TransactionLog(table).forgetAfter(last.id());
    table.consumers().nextSnapshots().entrySet().stream()
        .filter(consumer -> consumer.getValue() > last.id() + 1)
        .forEach(consumer -> table.consumers().delete(consumer.getKey()));
    new FileCommitLog(table).rewindTo(last);
  }

  /** Empty if the snapshot or one of its manifests stays missing, or is damaged. */
  private Optional<Snapshot> read(Supplier<Optional<Snapshot>> lookup) {
    Supplier<Optional<Snapshot>> whole =
        () -> {
          Optional<Snapshot> found = lookup.get();
          found.ifPresent(new ReachableFiles(table, false, file -> {})::state);
          return found;
        };
    return MissingFiles.unless(
        StorageException::isMissingOrDamaged, () -> MissingFiles.retried(whole));
  }
}
