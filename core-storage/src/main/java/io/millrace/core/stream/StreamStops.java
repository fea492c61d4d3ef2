package io.millrace.core.stream;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.millrace.core.MillraceException;
import io.millrace.core.metadata.Snapshot;
import io.millrace.core.options.Option;
import io.millrace.core.options.StreamOptions;
import io.millrace.core.runtime.TaskRunner;
import io.millrace.core.scan.plan.BatchPacker;
import io.millrace.core.scan.plan.PlannedFile;
import io.millrace.core.scan.plan.ScanPlan;
import io.millrace.core.scan.plan.Section;
import io.millrace.core.scan.plan.Split;
import io.millrace.core.scan.read.ReadMetrics;
import io.millrace.core.scan.read.ReadSpec;
import io.millrace.core.scan.read.SplitOpener;
import io.millrace.core.store.TableStore;
import io.millrace.core.value.Field;
import io.millrace.core.value.RowKind;
import io.millrace.core.value.Value;
import io.millrace.core.value.predicate.Domain;
import io.millrace.core.value.predicate.Predicate;
import io.millrace.core.value.table.MetadataFields;
import io.millrace.core.value.table.TableSchema;
import io.millrace.core.value.vector.Batch;
import io.millrace.core.value.vector.BatchReader;
import io.millrace.core.value.vector.BytesVector;
import io.millrace.core.version.Feed;
import java.util.List;
import java.util.Optional;
import java.util.stream.IntStream;

/** Finds the changes that a plain stream cannot show, and says what to do about them. */
record StreamStops(TableStore table, Feed feed, Commits commits, TaskRunner runner) {
  /** The option that has a stream give what overwrites wrote. */
  static Option<Boolean> emitting(TableSchema schema) {
    return schema.hasPrimaryKey()
        ? StreamOptions.EMIT_KEYED_OVERWRITES
        : StreamOptions.EMIT_APPEND_OVERWRITES;
  }

  /** Whether any of some changes is of a kind. Only keys are read to find a delete of a key. */
  boolean find(RowKind kind, List<Section> changes) {
    ScanPlan plan =
        new BatchPacker(table)
            .asGiven(
                changes.stream().filter(section -> mayHave(kind, section)).toList(),
                runner.parallelism());
    Field column = MetadataFields.CHANGE_TYPE;
    byte[] name = kind.changeType().getBytes(UTF_8);
    Predicate ofKind =
        Predicate.test(column, Domain.equalTo(column.atomicType(), Value.ofBytes(name)));
    ReadSpec spec =
        new ReadSpec(
            table.storage(), table.schema(), plan.fileSchemas(), List.of(column), ofKind, true);
    return runner
        .forBytes(plan.bytes())
        .map(
            "Check the changes of " + table.name(),
            plan.splits(),
            runner.parallelism(),
            split -> has(spec, split, name))
        .contains(true);
  }

  MillraceException atDelete(long id, String operation, boolean isOverwrite) {
    String ways =
        "Read `%s$changes` for every change".formatted(table.name())
            + (feed == Feed.NEW_ROWS
                ? ", or set '%s' = 'true' to go on without the deletes."
                    .formatted(StreamOptions.SKIP_DELETES.key())
                : ".");
    return commits.stopped(
        "snapshot %d (%s) %s rows, which this stream cannot show"
            .formatted(id, operation, isOverwrite ? "overwrites or deletes" : "deletes"),
        !isOverwrite
            ? ways
            : ways
                + " '%s' passes over such commits, and '%s' reads what they wrote."
                    .formatted(
                        StreamOptions.SKIP_OVERWRITES.key(), emitting(table.schema()).key()));
  }

  MillraceException atUpdate(Snapshot commit) {
    return commits.stopped(
        "snapshot %d (%s) updates a row, which the query's aggregation, or its sink's, would count twice"
            .formatted(commit.id(), commit.operationName()),
        aggregateChanges());
  }

  MillraceException atIncompleteLog() {
    return commits.stopped(
        "its changelog lacks the old values of changed rows, so the query's aggregation would be wrong",
        aggregateChanges());
  }

  private String aggregateChanges() {
    return "Aggregate `%s$changes` instead, and subtract the rows whose _change_type is update_preimage or delete."
        .formatted(table.name());
  }

  private static boolean mayHave(RowKind kind, Section section) {
    if (!section.isComparison() && section.commit() != null) {
      return false;
    }
    return kind != RowKind.DELETE
        || section.changedFiles().stream()
            .anyMatch(
                file -> file.side() == PlannedFile.Side.BEFORE || file.meta().mayHaveRetractions());
  }

  private static boolean has(ReadSpec spec, Split split, byte[] changeType) {
    try (BatchReader reader = SplitOpener.open(spec, split, new ReadMetrics())) {
      for (Optional<Batch> batch = reader.next(); batch.isPresent(); batch = reader.next()) {
        BytesVector types = (BytesVector) batch.get().column(0);
        if (IntStream.range(0, batch.get().rowCount())
            .anyMatch(row -> types.compare(row, changeType) == 0)) {
          return true;
        }
      }
      return false;
    }
  }
}
