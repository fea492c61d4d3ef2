package io.millrace.core.stream;

import io.millrace.core.MillraceException;
import io.millrace.core.format.deletion.DeletionVectors;
import io.millrace.core.metadata.DataFile;
import io.millrace.core.metadata.ManifestEntry;
import io.millrace.core.metadata.Snapshot;
import io.millrace.core.options.ChangelogOptions;
import io.millrace.core.options.MergeOptions;
import io.millrace.core.options.Option;
import io.millrace.core.options.StreamOptions;
import io.millrace.core.options.WriteOptions;
import io.millrace.core.runtime.TaskRunner;
import io.millrace.core.scan.plan.ScanPlan;
import io.millrace.core.scan.plan.StreamPlanner;
import io.millrace.core.store.TableStore;
import io.millrace.core.value.ArrayType;
import io.millrace.core.value.DataType;
import io.millrace.core.value.Field;
import io.millrace.core.value.MapType;
import io.millrace.core.value.RowType;
import io.millrace.core.value.predicate.Predicate;
import io.millrace.core.value.table.TableSchema;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Supplier;

/** Decides what a stream reads of each snapshot, and stops it at one that it cannot express. */
final class SnapshotChanges {
  private final TableStore table;
  private final TableSchema schema;
  private final Commits commits;
  private final StreamPlanner planner;
  private final Map<Long, TableSchema> schemas = new HashMap<>();

  /** The {@code schema} has the stream's columns and options. */
  SnapshotChanges(TableStore table, TableSchema schema, Commits commits, StreamPlanner planner) {
    this.table = table;
    this.schema = schema;
    this.commits = commits;
    this.planner = planner;
  }

  /** The pieces of a snapshot's state. */
  Pieces state(Snapshot snapshot, TaskRunner runner) {
    requireSameVectorMode(snapshot);
    return new Pieces.OfState(
        planner, planner.sections(snapshot, lowestAnnouncedLevel(snapshot), runner));
  }

  ScanPlan planState(Snapshot snapshot, Predicate filter, int parallelism, TaskRunner runner) {
    requireSameVectorMode(snapshot);
    return planner.state(snapshot, lowestAnnouncedLevel(snapshot), filter, parallelism, runner);
  }

  private void requireSameVectorMode(Snapshot snapshot) {
    if (DeletionVectors.areEnabled(schemaOf(snapshot))
        != DeletionVectors.areEnabled(table.schemas().read(schema.id()))) {
      throw commits.stopped(
          "deletion vectors were switched after snapshot %d, whose whole state it begins with"
              .formatted(snapshot.id()),
          Commits.START_ANEW);
    }
  }

  /** Throws at once if a commit cannot be read, but reads its manifests only when asked. */
  Supplier<Pieces> changes(Snapshot commit) {
    boolean hasChangelog = producerOf(commit) != MergeOptions.ChangelogProducer.NONE;
    Snapshot.Kind kind = commit.commit().kind();
    if (kind == Snapshot.Kind.OVERWRITE
        && !(hasChangelog && commit.erasesRows())
        && !commit.onlyMovesRows()) {
      return overwrite(commit);
    }
    Snapshot.ListFile list =
        hasChangelog
            ? commit.manifests().changelog()
            : kind == Snapshot.Kind.APPEND ? commit.manifests().delta() : null;
    return () -> new Pieces.OfFiles(planner, list == null ? List.of() : planner.added(list));
  }

  /**
   * Whether the stream gives what an overwrite wrote, or passes over it. Throws if it may do
   * neither.
   */
  boolean emitsOverwrite(long id, String operation) {
    Option<Boolean> emit =
        schema.hasPrimaryKey()
            ? StreamOptions.EMIT_KEYED_OVERWRITES
            : StreamOptions.EMIT_APPEND_OVERWRITES;
    if (schema.options().get(emit)) {
      return true;
    } else if (schema.options().get(StreamOptions.SKIP_OVERWRITES)) {
      return false;
    } else if (id == 1) {
      // Into a table that had no row, an overwrite only adds.
      return true;
    }
    throw commits.stopped(
        "snapshot %d (%s) overwrites or deletes rows".formatted(id, operation),
        "Set '%s' = 'true' to pass over such commits, or '%s' = 'true' to read what they wrote."
            .formatted(StreamOptions.SKIP_OVERWRITES.key(), emit.key()));
  }

  /** Stops the stream if its columns are no longer those of a snapshot. */
  void requireReadable(Snapshot snapshot) {
    schemaOf(snapshot);
  }

  boolean isReadable(Snapshot snapshot) {
    return schemas.containsKey(snapshot.schemaId())
        || obstacle(table.schemas().read(snapshot.schemaId()), snapshot).isEmpty();
  }

  private Supplier<Pieces> overwrite(Snapshot commit) {
    if (!emitsOverwrite(commit.id(), commit.operationName())) {
      return () -> new Pieces.OfFiles(planner, List.of());
    }
    return () -> {
      // This comes first, for the delta of a key table is gone if its snapshot is.
      Snapshot before =
          schema.hasPrimaryKey() && commit.id() > 1 ? commits.stateAt(commit.id() - 1) : null;
      List<ManifestEntry> added = planner.added(commit.manifests().delta());
      if (!schema.hasPrimaryKey()) {
        // What is left of a file that lost some rows is no news.
        return new Pieces.OfFiles(
            planner,
            added.stream()
                .filter(
                    entry -> commit.restores() || entry.file().source() != DataFile.Source.COMPACT)
                .toList());
      }
      return new Pieces.OfDifference(
          added.stream().map(ManifestEntry::file).toList(),
          filter -> planner.difference(before, commit, lowestAnnouncedLevel(commit), filter));
    };
  }

  /** Records below this level have yet to appear in the changelog, so a state leaves them out. */
  private int lowestAnnouncedLevel(Snapshot snapshot) {
    return ChangelogOptions.lowestAnnouncedLevel(schemaOf(snapshot).options());
  }

  private MergeOptions.ChangelogProducer producerOf(Snapshot commit) {
    return schemaOf(commit).options().get(MergeOptions.CHANGELOG_PRODUCER);
  }

  private TableSchema schemaOf(Snapshot snapshot) {
    return schemas.computeIfAbsent(
        snapshot.schemaId(), id -> requireCompatible(table.schemas().read(id), snapshot));
  }

  private TableSchema requireCompatible(TableSchema other, Snapshot snapshot) {
    Optional<MillraceException> obstacle = obstacle(other, snapshot);
    if (obstacle.isPresent()) {
      throw obstacle.get();
    }
    return other;
  }

  private Optional<MillraceException> obstacle(TableSchema other, Snapshot snapshot) {
    if (WriteOptions.firstSchemaId(other.options())
        != WriteOptions.firstSchemaId(schema.options())) {
      return Optional.of(
          commits.stopped(
              "snapshot %d lies on the other side of a replacement of the table"
                  .formatted(snapshot.id()),
              Commits.START_ANEW));
    }
    return schema.fields().stream()
        .filter(column -> other.id() > schema.id() && !isAmong(column, other.fields()))
        .findFirst()
        .map(
            changed ->
                commits.stopped(
                    "by snapshot %d, its column '%s' has been dropped or has another type"
                        .formatted(snapshot.id(), changed.name()),
                    "Define the query again, without the options that name its start, and run it on the same checkpoint: it goes on with the new columns."));
  }

  private static boolean isAmong(Field field, List<Field> later) {
    int index = Field.indexOf(later, field.id());
    return index >= 0 && holds(field.type(), later.get(index).type());
  }

  /** Whether values of a later type are all of this one, but for members that were added. */
  private static boolean holds(DataType type, DataType later) {
    if (later.nullable() && !type.nullable()) {
      return false;
    } else if (type instanceof RowType row && later instanceof RowType other) {
      return row.fields().stream().allMatch(member -> isAmong(member, other.fields()));
    } else if (type instanceof ArrayType array && later instanceof ArrayType other) {
      return holds(array.element(), other.element());
    } else if (type instanceof MapType map && later instanceof MapType other) {
      return holds(map.key(), other.key()) && holds(map.value(), other.value());
    }
    return type.withNullable(true).equals(later.withNullable(true));
  }
}
