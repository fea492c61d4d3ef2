package io.millrace.core.maintenance;

import static java.util.Objects.requireNonNull;

import io.millrace.core.MillraceException;
import io.millrace.core.commit.Committer;
import io.millrace.core.metadata.ManifestEntry;
import io.millrace.core.options.Options;
import io.millrace.core.options.WriteOptions;
import io.millrace.core.schema.Modes;
import io.millrace.core.schema.PendingSchema;
import io.millrace.core.schema.StoredMeaning;
import io.millrace.core.store.TableStore;
import io.millrace.core.value.table.TableSchema;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.function.Function;

/**
 * The schemas that a fast-forward adds to the main branch. Those that it has stay, since its
 * history needs them, so the source's get other ids.
 */
final class BranchSchemas {
  private final TableStore main;
  private final List<TableSchema> own;
  private final List<TableSchema> added = new ArrayList<>();
  private final Map<Long, Long> ids = new HashMap<>();

  BranchSchemas(
      TableStore main,
      TableStore source,
      List<ManifestEntry> files,
      Function<String, MillraceException> refusal) {
    this.main = main;
    own = main.schemas().all();
    TableSchema next = merged(main.schema(), source, refusal);
    files.stream()
        .map(entry -> entry.file().schemaId())
        .distinct()
        .sorted()
        .forEach(id -> ids.put(id, idOf(source.fileSchema(id))));
    if (!isAlike(next, added.isEmpty() ? main.schema() : added.get(added.size() - 1))) {
      add(next);
    }
  }

  /** Publishes them with its snapshot. */
  Committer committer() {
    if (added.isEmpty()) {
      return new Committer(main);
    }
    int last = added.size() - 1;
    return new Committer(
        main.withStoredSchema(added.get(last)),
        new PendingSchema(main.schema(), false, null, List.copyOf(added.subList(0, last))),
        null);
  }

  ManifestEntry renumbered(ManifestEntry entry) {
    return ManifestEntry.add(
        entry.bucket(),
        entry.file().withSchemaId(requireNonNull(ids.get(entry.file().schemaId()))));
  }

  /**
   * The branch's definition, with what the table alone has changed since they last had the same.
   */
  private TableSchema merged(
      TableSchema ours, TableStore source, Function<String, MillraceException> refusal) {
    TableSchema theirs = source.schema();
    if (WriteOptions.firstSchemaId(ours.options())
        != WriteOptions.firstSchemaId(theirs.options())) {
      throw refusal.apply(
          "one of them has been replaced since the branch began. Run REPLACE TABLE ... AS SELECT on the branch instead");
    }
    TableSchema common =
        source.schemas().all().stream()
            .filter(schema -> own.stream().anyMatch(each -> isAlike(each, schema)))
            .reduce((older, newer) -> newer)
            .orElse(theirs);
    boolean keepsOurColumns = hasSameColumns(theirs, common);
    if (!keepsOurColumns && !hasSameColumns(ours, theirs) && !hasSameColumns(ours, common)) {
      throw refusal.apply(
          "each has changed the columns in its own way. Copy the rows with REPLACE TABLE ... AS SELECT instead");
    }
    Map<String, String> options =
        new LinkedHashMap<>((keepsOurColumns ? ours : theirs).options().asMap());
    Map<String, String> before = common.options().asMap();
    Map<String, String> after = (keepsOurColumns ? theirs : ours).options().asMap();
    before.keySet().stream().filter(key -> !after.containsKey(key)).forEach(options::remove);
    after.entrySet().stream()
        .filter(each -> !each.getValue().equals(before.get(each.getKey())))
        .forEach(each -> options.put(each.getKey(), each.getValue()));
    TableSchema next =
        (keepsOurColumns && !isAlike(ours, common) ? ours : theirs)
            .withOptions(new Options(options));
    // The branch's rows must mean the same under it, and so must the table's older versions.
    StoredMeaning.changedOption(theirs, next, theirs.highestFieldId())
        .or(() -> StoredMeaning.newlyRequired(theirs.fields(), next.fields()))
        .or(
            () ->
                main.latest() == null
                    ? Optional.empty()
                    : StoredMeaning.changedOption(
                        ours, Modes.inModeOf(ours, next), ours.highestFieldId()))
        .ifPresent(
            difference -> {
              throw refusal.apply(
                  "they differ in '%s', on which the meaning of stored rows depends. Make them agree first"
                      .formatted(difference));
            });
    return next;
  }

  private long idOf(TableSchema schema) {
    return own.stream()
        .filter(each -> isAlike(each, schema))
        .min(Comparator.comparingLong(each -> Math.abs(each.id() - schema.id())))
        .orElseGet(() -> add(schema))
        .id();
  }

  /** The first leaves out one id, for an ALTER that races with the commit. */
  private TableSchema add(TableSchema content) {
    added.add(content.after(main.schema().id() + 1 + added.size()));
    return added.get(added.size() - 1);
  }

  private static boolean isAlike(TableSchema one, TableSchema other) {
    return hasSameColumns(one, other)
        && one.options().equals(other.options())
        && Objects.equals(one.comment(), other.comment());
  }

  /** A dropped column's values are still stored, so its id must never be another's. */
  private static boolean hasSameColumns(TableSchema one, TableSchema other) {
    return one.fields().equals(other.fields()) && one.highestFieldId() == other.highestFieldId();
  }
}
