package io.millrace.core.table;

import io.millrace.core.deletion.DeletionVectors;
import io.millrace.core.fold.FoldRules;
import io.millrace.core.metadata.ManifestEntry;
import io.millrace.core.metadata.ManifestStore;
import io.millrace.core.metadata.Snapshot;
import io.millrace.core.metadata.TablePaths;
import io.millrace.core.metadata.TableSchema;
import io.millrace.core.options.MergeOptions;
import io.millrace.core.plan.LiveFiles;
import io.millrace.core.plan.ScanPlan;
import io.millrace.core.plan.ScanPlanner;
import io.millrace.core.predicate.Predicate;
import io.millrace.core.read.ReadSpec;
import io.millrace.core.types.Field;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A table at one snapshot.
 *
 * @param schema that version's columns, with today's options and the query's overrides
 * @param snapshot null if nothing has been committed
 */
public record TableVersion(Table table, TableSchema schema, @Nullable Snapshot snapshot) {
  /**
   * Divides the rows that may match {@code filter} among about {@code parallelism} tasks or more.
   */
  public ScanPlan plan(Predicate filter, int parallelism) {
    if (snapshot == null) {
      return ScanPlan.EMPTY;
    }
    return new ScanPlanner(table.storage(), table.location(), schema, this::fileSchema)
        .plan(snapshot, filter, parallelism);
  }

  /** What tasks need to read these columns of a plan that was made with this filter. */
  public ReadSpec readSpec(ScanPlan plan, List<Field> columns, Predicate filter) {
    return new ReadSpec(table.storage(), schema, plan.fileSchemas(), columns, filter, false);
  }

  /** Whether a struct in this column may be read without some of its members. */
  public boolean canPruneMembers(Field column) {
    return !schema.hasPrimaryKey()
        || !schema.options().get(MergeOptions.ENGINE).folds()
        || !new FoldRules(schema).needsWhole(column);
  }

  /** Every live file. */
  public List<ManifestEntry> files() {
    if (snapshot == null) {
      return List.of();
    }
    return LiveFiles.all(
        new ManifestStore(table.storage(), table.location(), schema), schema, snapshot);
  }

  /** The deletion vectors that apply to {@link #files}. */
  public DeletionVectors deletionVectors() {
    if (snapshot == null || !DeletionVectors.areEnabled(table.schemas().read(schema.id()))) {
      return DeletionVectors.NONE;
    }
    ManifestStore manifests = new ManifestStore(table.storage(), table.location(), schema);
    return DeletionVectors.of(manifests, paths(), snapshot, entry -> true);
  }

  /** The schema that some files were written with. Refuses one whose files Millrace cannot read. */
  public TableSchema fileSchema(long id) {
    TableSchema fileSchema = table.schemas().read(id);
    Refusals.requireReadableFiles(table.name(), fileSchema);
    return fileSchema;
  }

  public TablePaths paths() {
    return new TablePaths(table.location(), schema);
  }
}
