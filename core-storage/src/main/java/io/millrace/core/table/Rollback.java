package io.millrace.core.table;

import io.millrace.core.MillraceException;
import io.millrace.core.deletion.DeletionVectors;
import io.millrace.core.metadata.Snapshot;
import io.millrace.core.metadata.Tag;
import io.millrace.core.options.DeletionVectorOptions;

/**
 * Takes a branch back to an earlier snapshot, and deletes the later ones and their tags. Their
 * files stay as orphans. If it is interrupted, the table is at a version in between.
 */
public record Rollback(Table table) {
  /** The snapshot may have expired, if a tag holds it. */
  public Result toSnapshot(long id) {
    return to(new Tags(table).snapshot(id));
  }

  public Result toTag(String name) {
    return to(new Tags(table).get(name).snapshot());
  }

  private Result to(Snapshot target) {
    table.requireWritable();
    // The schema is not rolled back, and files do not mean the same with and without vectors.
    if (DeletionVectors.areEnabled(table.schemas().read(target.schemaId()))
        != DeletionVectors.areEnabled(table.currentSchema())) {
      throw new MillraceException(
          "Cannot roll table %s back to snapshot %d: '%s' has changed since. Change it back first."
              .formatted(table.name(), target.id(), DeletionVectorOptions.ENABLED.key()));
    }
    long previous = table.snapshots().latest().orElse(target).id();
    new Tags(table)
        .holding(
            target,
            () -> {
              forgetAfter(target);
              table.snapshots().rewindTo(target);
            });
    return new Result(previous, target.id());
  }

  /** Comes before the snapshots go, or new commits would reuse the ids that these still have. */
  void forgetAfter(Snapshot target) {
    for (Tag tag : table.tags().all()) {
      if (tag.snapshot().id() >= target.id()
          && !tag.snapshot().manifests().equals(target.manifests())) {
        table.tags().delete(tag.name());
      }
    }
    Expiry.history(table).changelogs().deleteFrom(target.id());
  }

  /** The newest snapshot before and after. */
  public record Result(long previousId, long currentId) {}
}
