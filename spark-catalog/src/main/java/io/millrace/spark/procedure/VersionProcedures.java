package io.millrace.spark.procedure;

import static io.millrace.spark.procedure.Procedure.optional;
import static io.millrace.spark.procedure.Procedure.required;
import static org.apache.spark.sql.types.DataTypes.BooleanType;
import static org.apache.spark.sql.types.DataTypes.LongType;
import static org.apache.spark.sql.types.DataTypes.StringType;

import io.millrace.core.MillraceException;
import io.millrace.core.api.Table;
import io.millrace.core.maintenance.Branches;
import io.millrace.core.maintenance.FastForward;
import io.millrace.core.maintenance.Rollback;
import io.millrace.core.maintenance.Tags;
import io.millrace.core.metadata.Snapshot;
import io.millrace.spark.table.LocalRows;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.apache.spark.sql.types.StructType;

/** The procedures for tags, branches, rollbacks and consumers. */
final class VersionProcedures {
  private static final String TAG = "tag";
  private static final String BRANCH = "branch";
  private static final String SNAPSHOT = "snapshot";
  private static final String FORCE = "force";
  private static final String VERSION = "version";
  private static final String TIME_RETAINED = "time_retained";

  static final List<Procedure> ALL =
      List.of(
          Procedure.of(
              "create_tag",
              "Names a snapshot, and keeps it from expiry.",
              VersionProcedures::createTag,
              required(TAG, StringType),
              optional(SNAPSHOT, LongType),
              optional(TIME_RETAINED, StringType)),
          Procedure.of(
              "replace_tag",
              "Moves a tag to another snapshot.",
              VersionProcedures::replaceTag,
              required(TAG, StringType),
              optional(SNAPSHOT, LongType),
              optional(TIME_RETAINED, StringType)),
          Procedure.of(
              "delete_tag",
              "Deletes tags, and the files that only they held.",
              VersionProcedures::deleteTags,
              required(TAG, StringType)),
          Procedure.of(
              "rollback",
              "Commits the rows that a table had at a snapshot or a tag.",
              VersionProcedures::rollBack,
              optional(VERSION, StringType),
              optional(SNAPSHOT, LongType),
              optional(TAG, StringType)),
          Procedure.of(
              "create_branch",
              "Begins a branch, at a tag or empty.",
              VersionProcedures::createBranch,
              required(BRANCH, StringType),
              optional(TAG, StringType),
              optional("ignoreIfExists", BooleanType)),
          Procedure.of(
              "delete_branch",
              "Deletes branches.",
              VersionProcedures::deleteBranches,
              required(BRANCH, StringType)),
          Procedure.of(
              "fast_forward",
              "Commits the rows and columns of a branch to its table.",
              VersionProcedures::fastForward,
              required(BRANCH, StringType),
              optional(FORCE, BooleanType)),
          Procedure.of(
              "reset_consumer",
              "Sets the snapshot that a consumer reads next, or forgets the consumer.",
              VersionProcedures::resetConsumer,
              required("consumerId", StringType),
              optional("nextSnapshotId", LongType)));

  private VersionProcedures() {}

  private static LocalRows createTag(Arguments arguments) {
    new Tags(arguments.table().store())
        .create(
            arguments.requiredText(TAG),
            arguments.bigint(SNAPSHOT).orElse(null),
            arguments.duration(TIME_RETAINED).orElse(null));
    return Procedure.done();
  }

  private static LocalRows replaceTag(Arguments arguments) {
    new Tags(arguments.table().store())
        .replace(
            arguments.requiredText(TAG),
            arguments.bigint(SNAPSHOT).orElse(null),
            arguments.duration(TIME_RETAINED).orElse(null));
    return Procedure.done();
  }

  private static LocalRows deleteTags(Arguments arguments) {
    Table table = arguments.table();
    new Tags(table.store()).delete(arguments.names(TAG));
    TierProcedures.cleanRemote(arguments, table);
    return Procedure.done();
  }

  private static LocalRows rollBack(Arguments arguments) {
    Optional<String> version = arguments.text(VERSION);
    Optional<Long> snapshot = arguments.bigint(SNAPSHOT);
    Optional<String> tag = arguments.text(TAG);
    if (Stream.of(version, snapshot, tag).filter(Optional::isPresent).count() != 1) {
      throw new MillraceException(
          "Cannot call sys.rollback without one clear target. Pass exactly one of 'version',"
              + " 'snapshot' and 'tag'.");
    }
    Rollback rollback = new Rollback(arguments.table().store());
    Snapshot committed =
        snapshot
            .or(() -> version.filter(text -> text.matches("[0-9]{1,18}")).map(Long::valueOf))
            .map(rollback::toSnapshot)
            .orElseGet(() -> rollback.toTag(tag.or(() -> version).orElseThrow()));
    arguments.refreshTable();
    return new LocalRows(
        new StructType().add("previous_snapshot_id", LongType).add("current_snapshot_id", LongType),
        List.of(List.of(committed.id() - 1, committed.id())));
  }

  private static LocalRows createBranch(Arguments arguments) {
    Table table = arguments.table();
    String name = arguments.requiredText(BRANCH);
    if (!new Branches(table.store()).create(name, arguments.text(TAG).orElse(null))
        && !arguments.flag("ignoreIfExists")) {
      throw new MillraceException(
          "Cannot create branch '%s' of table %s: it exists. Use another name, or pass ignoreIfExists => true."
              .formatted(name, table.name()));
    }
    return Procedure.done();
  }

  private static LocalRows deleteBranches(Arguments arguments) {
    Table table = arguments.table();
    new Branches(table.store()).delete(arguments.names(BRANCH));
    TierProcedures.cleanRemote(arguments, table);
    return Procedure.done();
  }

  private static LocalRows fastForward(Arguments arguments) {
    new FastForward(arguments.table().store(), arguments.requiredText(BRANCH))
        .run(arguments.flag(FORCE));
    arguments.refreshTable();
    return Procedure.done();
  }

  private static LocalRows resetConsumer(Arguments arguments) {
    Table table = arguments.table();
    String id = arguments.requiredText("consumerId");
    Optional<Long> next = arguments.bigint("nextSnapshotId");
    if (next.isEmpty()) {
      table.store().consumers().delete(id);
    } else if (table.store().snapshots().find(next.get()).isPresent()) {
      table.store().consumers().save(id, next.get());
    } else {
      throw arguments.invalid("nextSnapshotId", "a snapshot from the system table $snapshots");
    }
    return Procedure.done();
  }
}
