package io.millrace.core.maintenance.expire;

import io.millrace.core.metadata.DataFile;
import io.millrace.core.metadata.ManifestEntry;
import io.millrace.core.metadata.Snapshot;
import io.millrace.core.metadata.Tag;
import io.millrace.core.options.ChangelogOptions;
import io.millrace.core.scan.plan.LiveFiles;
import io.millrace.core.store.MissingFiles;
import io.millrace.core.store.TableStore;
import java.util.Optional;

/**
 * Deletes the files that only a tag held, once the tag itself is gone. Those of snapshots that
 * await their upload stay, since these have not expired.
 */
public record TagRelease(TableStore table) {
  /** Deletes the tag too. */
  public void delete(Tag tag) {
    table.tags().delete(tag.name());
    run(tag.snapshot());
  }

  public void run(Snapshot untagged) {
    MissingFiles.retrying(() -> deleteFiles(untagged));
  }

  private void deleteFiles(Snapshot untagged) {
    long id = untagged.id();
    Snapshot earliest = table.snapshots().earliest().orElse(null);
    if (earliest == null || earliest.id() <= id) {
      return;
    }
    Optional<Snapshot> firstChanges =
        ChangelogOptions.streamsDataFiles(table.options())
            ? table.changelogs().earliest()
            : Optional.empty();
    boolean keepsAppends = firstChanges.isPresent() && firstChanges.get().id() <= id;
    Garbage garbage = new Garbage(table);
    for (ManifestEntry entry : MissingFiles.asEmpty(() -> LiveFiles.all(table, untagged))) {
      if (!keepsAppends || entry.file().source() == DataFile.Source.COMPACT) {
        garbage.addData(entry);
      }
    }
    garbage.addIndexes(untagged, earliest);
    if (!keepsAppends) {
      garbage.add().lists(untagged);
      firstChanges.ifPresent(first -> garbage.spare(Holders.changesOf(table, first)));
    }
    garbage.spare(earliest);
    table.commitLog().latest().ifPresent(garbage::spare);
    new Holders(table).spareBeside(garbage, untagged);
    garbage.delete();
  }
}
