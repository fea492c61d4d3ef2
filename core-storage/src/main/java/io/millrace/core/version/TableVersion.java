package io.millrace.core.version;

import io.millrace.core.format.deletion.DeletionVectors;
import io.millrace.core.metadata.BinaryRow;
import io.millrace.core.metadata.ManifestEntry;
import io.millrace.core.metadata.ManifestFile;
import io.millrace.core.metadata.Snapshot;
import io.millrace.core.metadata.TablePaths;
import io.millrace.core.options.Options;
import io.millrace.core.options.SplitOptions;
import io.millrace.core.runtime.TaskRunner;
import io.millrace.core.scan.plan.BatchPacker;
import io.millrace.core.scan.plan.Difference;
import io.millrace.core.scan.plan.LiveFiles;
import io.millrace.core.scan.plan.RecordPlanner;
import io.millrace.core.scan.plan.ScanPlan;
import io.millrace.core.scan.plan.ScanPlanner;
import io.millrace.core.scan.plan.Section;
import io.millrace.core.scan.plan.TotalsCollector;
import io.millrace.core.scan.read.ReadSpec;
import io.millrace.core.store.TableStore;
import io.millrace.core.value.Field;
import io.millrace.core.value.Totals;
import io.millrace.core.value.Value;
import io.millrace.core.value.predicate.Predicate;
import io.millrace.core.value.table.TableSchema;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;
import java.util.stream.Collectors;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A table at one snapshot, and which of its records a read is about.
 *
 * @param schema that version's columns, with today's options and the query's overrides
 * @param snapshot null if nothing has been committed
 * @param withRetractions whether records of the kinds {@code -U} and {@code -D} are returned
 */
public record TableVersion(
    TableStore table,
    TableSchema schema,
    @Nullable Snapshot snapshot,
    Records records,
    boolean withRetractions) {
  private static final int MAX_SPLIT_GROWTH = 4;

  /** The table's rows at a snapshot. */
  public static TableVersion of(TableStore table, TableSchema schema, @Nullable Snapshot snapshot) {
    return new TableVersion(table, schema, snapshot, Records.STATE, false);
  }

  public TableVersion withSchema(TableSchema newSchema) {
    return new TableVersion(table, newSchema, snapshot, records, withRetractions);
  }

  /**
   * This version with larger splits for a scan of few columns, whose tasks would otherwise spend
   * much of their time on starting. A size that an option sets is kept.
   */
  public TableVersion splitFor(List<Field> columns) {
    Options options = schema.options();
    if (options.find(SplitOptions.TARGET_SIZE).isPresent()) {
      return this;
    }
    long read =
        Stream.concat(columns.stream(), schema.keyFields().stream())
            .map(Field::id)
            .distinct()
            .count();
    long growth =
        Math.min(MAX_SPLIT_GROWTH, Math.max(1, schema.fields().size() / Math.max(1, read)));
    String size = Long.toString(growth * options.get(SplitOptions.TARGET_SIZE));
    return withSchema(
        schema.withOptions(options.with(Map.of(SplitOptions.TARGET_SIZE.key(), size))));
  }

  public TableVersion reading(Records newRecords, boolean retractions) {
    return new TableVersion(table, schema, snapshot, newRecords, retractions);
  }

  /** Whether two versions yield the same records, whatever options they are read with. */
  public boolean hasSameRecords(TableVersion other) {
    return table.location().equals(other.table.location())
        && table.branch().equals(other.table.branch())
        && Objects.equals(snapshot, other.snapshot)
        && records.equals(other.records)
        && withRetractions == other.withRetractions;
  }

  /**
   * Divides the rows that may match {@code filter} among about {@code parallelism} tasks or more.
   */
  public ScanPlan plan(Predicate filter, int parallelism) {
    if (snapshot == null) {
      return ScanPlan.EMPTY;
    } else if (!records.equals(Records.STATE)) {
      return planRecords(snapshot, filter, parallelism);
    }
    return new ScanPlanner(store()).plan(snapshot, filter, parallelism);
  }

  /** Plans in the same way, but on {@code runner} if the options ask for that. */
  public ScanPlan plan(Predicate filter, int parallelism, TaskRunner runner) {
    return snapshot != null && records.equals(Records.STATE)
        ? new ScanPlanner(store()).plan(snapshot, filter, parallelism, runner)
        : plan(filter, parallelism);
  }

  /** What tasks need to read these columns of a plan that was made with this filter. */
  public ReadSpec readSpec(ScanPlan plan, List<Field> columns, Predicate filter) {
    return new ReadSpec(
        table.storage(), schema, plan.fileSchemas(), columns, filter, withRetractions);
  }

  /** The manifests that describe the live files. */
  public List<ManifestFile> manifests() {
    return snapshot == null ? List.of() : store().manifests().dataManifests(snapshot);
  }

  /** Hands over the live files of the matching partitions, without holding them all. */
  public void forEachFile(Predicate partitionFilter, Consumer<ManifestEntry> action) {
    if (snapshot != null) {
      LiveFiles.forEach(store(), snapshot, partitionFilter, action);
    }
  }

  /** Whether the read is of the table's merged rows, rather than of some view of its records. */
  public boolean readsRows() {
    return records.equals(Records.STATE) && !withRetractions;
  }

  /** The totals of each group of the matching partitions, if manifests give them exactly. */
  public Optional<Map<List<@Nullable Value>, Totals>> totals(
      Predicate partitionFilter, List<Field> groupColumns, List<Field> columns) {
    if (!readsRows()) {
      return Optional.empty();
    }
    TotalsCollector collector =
        new TotalsCollector(store(), deletionVectors(), groupColumns, columns);
    forEachFile(partitionFilter, collector::add);
    return collector.result();
  }

  /** Every value but null that a partition column has; nothing for any other column. */
  public Optional<Set<Value>> partitionValues(Field column) {
    int index = schema.partitionKeys().indexOf(column.name());
    if (index < 0 || !readsRows()) {
      return Optional.empty();
    }
    Set<BinaryRow> partitions = new HashSet<>();
    forEachFile(Predicate.always(), entry -> partitions.add(entry.bucket().partition()));
    return Optional.of(
        partitions.stream()
            .flatMap(partition -> Stream.ofNullable(partition.get(index, column.atomicType())))
            .collect(Collectors.toSet()));
  }

  /** Every live file. */
  public List<ManifestEntry> files() {
    if (snapshot == null) {
      return List.of();
    }
    return LiveFiles.all(store(), snapshot);
  }

  /** The deletion vectors that apply to {@link #files}. */
  public DeletionVectors deletionVectors() {
    if (snapshot == null || !DeletionVectors.areEnabled(fileSchema(schema.id()))) {
      return DeletionVectors.NONE;
    }
    return DeletionVectors.of(store().manifests(), paths(), snapshot, entry -> true);
  }

  public TableSchema fileSchema(long id) {
    return store().fileSchema(id);
  }

  public TablePaths paths() {
    return store().paths();
  }

  /** The table with the columns and options that this version is read with. */
  public TableStore store() {
    return table.withSchema(schema);
  }

  private ScanPlan planRecords(Snapshot end, Predicate filter, int parallelism) {
    RecordPlanner planner = new RecordPlanner(store(), filter, parallelism);
    if (records instanceof Records.Changes changes) {
      List<Section> sections =
          new ChangeHistory(store(), changes.feed(), filter).sections(changes.after(), end);
      // Only the change feed has a column by which to restore the order of a key's changes.
      return schema.hasPrimaryKey()
              && changes.feed() != Feed.CHANGES
              && end.id() > changes.after() + 1
          ? new BatchPacker(store()).byKey(sections, Math.max(1, parallelism))
          : planner.of(sections);
    } else if (records instanceof Records.Diff diff) {
      return planner.of(new Difference(store(), filter, 0).between(diff.baseline(), end));
    } else if (records instanceof Records.Delta delta) {
      return planner.additions(
          commits(delta.after(), end)
              .filter(each -> each.commit().kind() == Snapshot.Kind.APPEND)
              .map(each -> each.manifests().delta())
              .toList());
    } else if (records instanceof Records.Changelog changelog) {
      return planner.additions(
          commits(changelog.after(), end)
              .flatMap(each -> Stream.ofNullable(each.manifests().changelog()))
              .toList());
    }
    return planner.topLevel(end);
  }

  private Stream<Snapshot> commits(long after, Snapshot end) {
    return LongStream.rangeClosed(after + 1, end.id()).mapToObj(new TimeTravel(table)::withId);
  }
}
