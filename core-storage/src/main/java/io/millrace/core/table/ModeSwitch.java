package io.millrace.core.table;

import static java.util.Objects.requireNonNull;

import io.millrace.core.MillraceException;
import io.millrace.core.commit.Barrier;
import io.millrace.core.commit.CommitConflictException;
import io.millrace.core.deletion.DeletionVectors;
import io.millrace.core.metadata.Bucket;
import io.millrace.core.metadata.ManifestStore;
import io.millrace.core.metadata.Snapshot;
import io.millrace.core.metadata.TablePaths;
import io.millrace.core.metadata.TableSchema;
import io.millrace.core.options.DeletionVectorOptions;
import io.millrace.core.options.MergeOptions;
import io.millrace.core.options.Option;
import io.millrace.core.options.OptionType;
import io.millrace.core.options.Options;
import io.millrace.core.plan.LiveFiles;
import io.millrace.core.predicate.Predicate;
import io.millrace.core.task.TaskRunner;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.UUID;
import java.util.concurrent.atomic.AtomicBoolean;
import org.slf4j.LoggerFactory;

/**
 * Switches deletion vectors or the changelog producer of a table with data.
 *
 * <p>The modes read the same rows only where each bucket has one run above level 0 and no vectors,
 * so the table is compacted fully, and has to stay so until the new schema is there. A schema in
 * between, the fence, makes commits fail, and a {@link Barrier} stops those that have not seen it.
 */
record ModeSwitch(Table table, TaskRunner runner) {
  private static final int ATTEMPTS = 5;
  private static final List<Option<?>> SWITCHES =
      List.of(DeletionVectorOptions.ENABLED, MergeOptions.CHANGELOG_PRODUCER);

  /** Between none and input, nothing that is stored changes its meaning. */
  static boolean isNeeded(TableSchema before, TableSchema after) {
    return DeletionVectors.areEnabled(before) != DeletionVectors.areEnabled(after)
        || !producerInCompaction(before).equals(producerInCompaction(after));
  }

  /** {@code schema}, with the options that can be switched as {@code other} has them. */
  static TableSchema inModeOf(TableSchema other, TableSchema schema) {
    Map<String, String> mode = new HashMap<>();
    for (Option<?> option : SWITCHES) {
      mode.put(
          option.key(),
          other.options().text(option.key()).orElse(requireNonNull(option.defaultText())));
    }
    return schema.withOptions(schema.options().with(mode));
  }

  static TableSchema unfenced(TableSchema schema) {
    Map<String, String> options = new LinkedHashMap<>(schema.options().asMap());
    options
        .keySet()
        .removeIf(key -> OptionType.normalize(key).equals(MergeOptions.SWITCHING.key()));
    return schema.withOptions(new Options(options));
  }

  /** Lets commits through again, unless another schema has followed the fence already. */
  static void lift(Table table, TableSchema fence) {
    Alteration.publish(table, after(fence, unfenced(fence)));
  }

  /** Gives {@code next} with the id that it took; empty if another ALTER came first. */
  Optional<TableSchema> publish(TableSchema base, TableSchema next) {
    TableSchema current = base;
    for (int attempt = 0; attempt < ATTEMPTS; attempt++) {
      // Without vectors, an append table's files mean the same in both modes.
      if (base.hasPrimaryKey() || DeletionVectors.areEnabled(base)) {
        table.compact(runner);
      }
      if (!isReady(newest(), current, next)) {
        continue;
      }
      Map<String, String> mark = Map.of(MergeOptions.SWITCHING.key(), UUID.randomUUID().toString());
      TableSchema fence = after(current, current.withOptions(current.options().with(mark)));
      if (!Alteration.publish(table, fence)) {
        return Optional.empty();
      }
      Optional<TableSchema> switched = publishBehind(fence, after(fence, next));
      if (switched.isPresent()) {
        // A tag or a branch of the newest snapshot must have the new schema, not the fence.
        placeBarrier(newest(), switched.get());
        raiseLatecomers(switched.get());
        return switched;
      }
      current = table.currentSchema();
      if (!base.options().equals(current.options())
          || current.id() != fence.id() + 1
          || !current.fields().equals(base.fields())
          || !Objects.equals(current.comment(), base.comment())) {
        return Optional.empty();
      }
    }
    throw new CommitConflictException(
        table.name(),
        "other writers kept changing it between its full compaction and the switch",
        "Pause them, and run the statement again.");
  }

  private Optional<TableSchema> publishBehind(TableSchema fence, TableSchema next) {
    boolean isPublished = false;
    try {
      Snapshot newest = newest();
      isPublished =
          isReady(newest, fence, next)
              && placeBarrier(newest, fence)
              && Alteration.publish(table, next);
      return isPublished ? Optional.of(next) : Optional.empty();
    } finally {
      if (!isPublished) {
        lift(table, fence);
      }
    }
  }

  private boolean placeBarrier(Snapshot base, TableSchema schema) {
    return Barrier.placeAfter(
        base, table.storage(), table.location(), table.branchRoot(), table.name(), schema);
  }

  /** Paimon would not show the level-0 rows of a write that came after the compaction. */
  private void raiseLatecomers(TableSchema switched) {
    if (switched.hasPrimaryKey() && DeletionVectors.areEnabled(switched)) {
      try {
        table.compact(runner);
      } catch (MillraceException e) {
        LoggerFactory.getLogger(ModeSwitch.class)
            .warn("Switched {}, but could not compact it again: {}", table.name(), e.getMessage());
      }
    }
  }

  /**
   * Level 0 gives the same rows in all modes, but is in a stream's past in some, and not in others.
   */
  private boolean isReady(Snapshot snapshot, TableSchema schema, TableSchema next) {
    boolean movesChangelog = !producerInCompaction(schema).equals(producerInCompaction(next));
    ManifestStore manifests = table.manifests();
    DeletionVectors vectors =
        DeletionVectors.of(
            manifests, new TablePaths(table.location(), schema), snapshot, entry -> true);
    Map<Bucket, Integer> levels = new HashMap<>();
    AtomicBoolean isReady = new AtomicBoolean(true);
    LiveFiles.forEach(
        manifests,
        schema,
        snapshot,
        Predicate.always(),
        entry -> {
          int level = entry.file().level();
          if (vectors.find(entry.file()).isPresent()
              || (movesChangelog && level == 0)
              || (schema.hasPrimaryKey()
                  && level > 0
                  && levels.computeIfAbsent(entry.bucket(), bucket -> level) != level)) {
            isReady.set(false);
          }
        });
    return isReady.get();
  }

  private Snapshot newest() {
    return table
        .snapshots()
        .latest()
        .orElseThrow(
            () ->
                new CommitConflictException(table.name(), "it was dropped or replaced meanwhile"));
  }

  private static Optional<MergeOptions.ChangelogProducer> producerInCompaction(TableSchema schema) {
    return Optional.of(schema.options().get(MergeOptions.CHANGELOG_PRODUCER))
        .filter(
            producer ->
                producer != MergeOptions.ChangelogProducer.NONE
                    && producer != MergeOptions.ChangelogProducer.INPUT);
  }

  private static TableSchema after(TableSchema previous, TableSchema content) {
    return new TableSchema(
        previous.id() + 1,
        content.fields(),
        content.highestFieldId(),
        content.partitionKeys(),
        content.primaryKeys(),
        content.options(),
        content.comment(),
        System.currentTimeMillis());
  }
}
