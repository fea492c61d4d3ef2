package io.millrace.core.table;

import io.millrace.core.metadata.SchemaStore;
import io.millrace.core.metadata.Snapshot;
import io.millrace.core.metadata.TableSchema;
import io.millrace.core.predicate.Predicate;
import io.millrace.core.task.TaskRunner;
import java.util.List;
import java.util.Objects;
import java.util.Optional;

/**
 * One {@code ALTER TABLE}: builds the next schema, checks it against the data, and publishes it.
 */
record Alteration(Table table, List<SchemaChange> changes, TaskRunner runner) {
  /**
   * Empty if another schema was published meanwhile. Gives {@code base} itself if the changes
   * change nothing.
   */
  Optional<TableSchema> publishOver(TableSchema base) {
    String action = "alter table " + table.name();
    SchemaRules rules = new SchemaRules(action, base.highestFieldId());
    NextSchema draft = new NextSchema(base, rules);
    changes.forEach(draft::apply);
    TableSchema next = draft.build();
    if (next.fields().equals(base.fields())
        && StoredMeaning.withKeys(next).equals(StoredMeaning.withKeys(base))
        && Objects.equals(next.comment(), base.comment())) {
      return Optional.of(base);
    }
    table.snapshots().latest().ifPresent(newest -> requireFitsData(rules, base, next, newest));
    Refusals.requireAlterable(action, base, next);
    // Only the first version of the schema file may lack a bucket key, so no successor can.
    rules.requireBucketKey(next);
    Refusals.requireNoNewFault(base, next, rules::checkBuckets);
    Refusals.requireNoNewFault(base, next, rules::checkLevels);
    Refusals.requireNoNewFault(base, next, schema -> Table.requireLayout(table.location(), schema));
    SchemaStore schemas = table.schemas();
    // A request that the storage has sent twice finds its own file.
    return schemas.publish(next) || schemas.read(next.id()).equals(next)
        ? Optional.of(next)
        : Optional.empty();
  }

  private void requireFitsData(
      SchemaRules rules, TableSchema base, TableSchema next, Snapshot newest) {
    int highestStoredId = table.schemas().read(newest.schemaId()).highestFieldId();
    Optional<String> option = StoredMeaning.changedOption(base, next, highestStoredId);
    if (option.isPresent()) {
      throw rules.invalid(
          ("this change of '%s' would change where stored rows belong or what they mean. Copy the"
                  + " rows to a new table that has the setting")
              .formatted(option.get()));
    }
    Optional<String> required = StoredMeaning.newlyRequired(base.fields(), next.fields());
    if (required.isPresent()
        && !table.newestVersion().plan(Predicate.always(), 1).splits().isEmpty()) {
      throw rules.invalid(
          "'%s' cannot become NOT NULL, since stored rows may hold nulls. Copy them to a new table"
              .formatted(required.get()));
    }
  }
}
