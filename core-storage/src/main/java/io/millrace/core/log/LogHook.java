package io.millrace.core.log;

import io.millrace.core.UnsupportedFeatureException;
import io.millrace.core.commit.CommitHook;
import io.millrace.core.maintenance.compact.CompactionHook;
import io.millrace.core.maintenance.compact.CompactionInput;
import io.millrace.core.maintenance.compact.Strategy;
import io.millrace.core.maintenance.compact.Work;
import io.millrace.core.maintenance.expire.ExpiryHook;
import io.millrace.core.metadata.Bucket;
import io.millrace.core.metadata.DataFile;
import io.millrace.core.metadata.ManifestEntry;
import io.millrace.core.metadata.Snapshot;
import io.millrace.core.options.LogOptions;
import io.millrace.core.options.Options;
import io.millrace.core.runtime.TaskRunner;
import io.millrace.core.schema.SchemaHook;
import io.millrace.core.schema.SchemaRules;
import io.millrace.core.store.SideState;
import io.millrace.core.store.TableStore;
import io.millrace.core.tier.remote.TieredStorage;
import io.millrace.core.value.table.TableSchema;
import io.millrace.core.write.NewFiles;
import io.millrace.core.write.WriteHook;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;
import org.roaringbitmap.RoaringBitmap;

/** All the places where a log differs from other tables. */
public record LogHook() implements SchemaHook, WriteHook, CommitHook, CompactionHook, ExpiryHook {
  @Override
  public List<SideState<?>> sideState() {
    return List.of(LogCut.NOTE, ExpiredOverwrites.NOTE, LogRetention.LAST_CHECK);
  }

  @Override
  public void afterDiscard(TableStore branch, @Nullable Snapshot lastKept) {
    if (isLog(branch)) {
      LogCut.record(branch, lastKept);
    }
  }

  @Override
  public void settle(@Nullable TableSchema base, Map<String, String> options, SchemaRules rules) {
    if (base == null) {
      LogRules.settle(options, rules);
    } else if (LogOptions.hasLoggedChangelog(base.options())) {
      LogLifetime.settle(base.options(), options, rules);
    }
  }

  @Override
  public void check(TableSchema schema, SchemaRules rules) {
    LogRules.check(schema, rules);
  }

  @Override
  public void requireSettable(TableSchema schema, String key, String value, SchemaRules rules) {
    LogRules.requireSettable(schema, key, value, rules);
  }

  @Override
  public void requireKept(TableSchema before, TableSchema after, SchemaRules rules) {
    LogRules.requireKept(before, after, rules);
  }

  /** A log's offsets and its retention span the table's whole history. */
  @Override
  public void requireReplaceable(String table, TableSchema before, TableSchema after) {
    if (!LogRules.kindOf(before).equals(LogRules.kindOf(after))) {
      throw new UnsupportedFeatureException(
          "replace table " + table,
          "a replacement that turns %s into %s"
              .formatted(LogRules.kindOf(before), LogRules.kindOf(after)),
          "Keep 'table.log.format' and the kind of table as they are; or create a new table, drop"
              + " this one and rename the new one.");
    }
  }

  @Override
  public Optional<Long> fileSize(Options options, boolean isChangelog) {
    return LogOptions.isLogTable(options) || (isChangelog && LogOptions.hasLoggedChangelog(options))
        ? Optional.of(options.get(LogOptions.SEGMENT_SIZE))
        : Optional.empty();
  }

  @Override
  public Optional<UnaryOperator<List<ManifestEntry>>> succession(
      TableStore target, ManifestEntry original, RoaringBitmap removedRows) {
    if (!isLog(target)) {
      return Optional.empty();
    }
    LogSuccession succession = new LogSuccession(target);
    succession.add(original.bucket(), original.file(), removedRows);
    return Optional.of(succession::handTo);
  }

  @Override
  public Optional<UnaryOperator<NewFiles>> packing(
      TableStore target, TaskRunner runner, Consumer<List<ManifestEntry>> created) {
    return Optional.of(new SmallCommit(target, runner, created)::join);
  }

  @Override
  public Optional<Numbering> numbering(TableStore table) {
    return isLog(table) ? Optional.of(new LogOffsets(table.schema())) : Optional.empty();
  }

  @Override
  public Optional<List<Work>> plan(
      CompactionInput input,
      Bucket bucket,
      List<DataFile> files,
      Strategy strategy,
      boolean isAfterWrite) {
    if (!isLog(input.target())) {
      return Optional.empty();
    } else if (!isAfterWrite) {
      return Optional.of(new LogPacking(input, bucket, strategy).plan(files, Set.of()));
    }
    // A write leaves evicted files alone, so it never waits for the remote tier.
    TableStore hot = input.target().withStorage(TieredStorage.direct(input.target().storage()));
    LogPacking packing = new LogPacking(input.with(hot), bucket, strategy);
    List<Work> ofAll = packing.plan(files, Set.of());
    Set<String> evicted = ofAll.isEmpty() ? Set.of() : TieredStorage.evicted(hot, bucket, files);
    return Optional.of(evicted.isEmpty() ? ofAll : packing.plan(files, evicted));
  }

  @Override
  public void requireSortable(String action, TableSchema schema) {
    if (LogOptions.isLogTable(schema.options())) {
      throw new UnsupportedFeatureException(
          action,
          "sorting a log table, whose rows keep the order in which they were written",
          "Leave out 'order_strategy' and 'order_by', or copy the rows to a table that is no log.");
    }
  }

  @Override
  public void removeOldRows(TableStore branch, boolean isAsked) {
    if (isLog(branch) && isAsked) {
      new LogRetention(branch).run();
    } else if (isLog(branch)) {
      new LogRetention(branch).afterCommit();
    }
  }

  @Override
  public void beforeExpiry(TableStore branch, Snapshot snapshot) {
    if (isLog(branch)) {
      new ExpiredOverwrites(branch).remember(snapshot);
    }
  }

  @Override
  public void afterExpiry(TableStore branch) {
    if (isLog(branch)) {
      new ExpiredOverwrites(branch).forgetPassed();
    }
  }

  private static boolean isLog(TableStore table) {
    return LogOptions.isLogTable(table.options());
  }
}
