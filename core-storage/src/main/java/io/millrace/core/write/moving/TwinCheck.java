package io.millrace.core.write.moving;

import io.millrace.core.MillraceException;
import io.millrace.core.format.deletion.DeletionVectors;
import io.millrace.core.metadata.BinaryRow;
import io.millrace.core.metadata.ManifestEntry;
import io.millrace.core.metadata.Snapshot;
import io.millrace.core.options.MergeOptions;
import io.millrace.core.runtime.Reservation;
import io.millrace.core.runtime.TaskRunner;
import io.millrace.core.scan.read.PreviousRecords;
import io.millrace.core.scan.read.ReadSpec;
import io.millrace.core.store.TableStore;
import io.millrace.core.value.Field;
import io.millrace.core.value.Value;
import io.millrace.core.value.table.TableSchema;
import io.millrace.core.value.vector.Batch;
import io.millrace.core.value.vector.FlatVector;
import io.millrace.core.write.NewFiles;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.StringJoiner;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * Fails a statement that changes a key to which Paimon has left several rows. A statement names
 * rows by their keys, and so would change them all.
 */
public final class TwinCheck {
  private final TableStore target;
  private final TaskRunner runner;
  private final List<ManifestEntry> staged;
  private boolean hasPassed;

  /** The {@code staged} files have the statement's keys. */
  public TwinCheck(TableStore target, TaskRunner runner, List<ManifestEntry> staged) {
    this.target = target;
    this.runner = runner;
    this.staged = staged;
  }

  /** One check serves all attempts, since a later write of the keys is a conflict. */
  public void against(@Nullable Snapshot base) {
    if (hasPassed || base == null || !target.schema().keysMove()) {
      return;
    }
    List<Search> searches = searches(base);
    long bytes =
        searches.stream()
            .mapToLong(search -> search.span().section().length() + search.stored().bytes())
            .sum();
    for (List<String> twins :
        runner.forBytes(bytes).run("Check the changed keys of " + target.name(), searches)) {
      if (!twins.isEmpty()) {
        boolean replaces =
            target.options().get(MergeOptions.ENGINE) == MergeOptions.Engine.DEDUPLICATE;
        throw new MillraceException(
            "Cannot change rows of table %s: another writer has left %s, and the statement would change both. Nothing was changed. %s, which leaves the key one row."
                .formatted(
                    target.name(),
                    twins.get(0),
                    replaces
                        ? "First upsert the right row with INSERT INTO"
                        : "First rewrite the partition of the right row with INSERT OVERWRITE"));
      }
    }
    hasPassed = true;
  }

  private List<Search> searches(Snapshot base) {
    KeyScopes scopes = new KeyScopes(target);
    Comparator<BinaryRow> order = BinaryRow.comparator(target.schema().keyFields());
    Map<BinaryRow, NewFiles> byScope = new NewFiles(staged, List.of()).byPartition();
    Map<BinaryRow, List<ManifestEntry>> live =
        scopes.liveFiles(base, byScope.keySet()).stream()
            .collect(Collectors.groupingBy(entry -> scopes.of(entry.bucket().partition())));
    DeletionVectors vectors = target.vectors(base);
    List<Search> searches = new ArrayList<>();
    byScope.forEach(
        (scope, files) -> {
          for (KeySpan span : KeySpan.of(target, files, List.of(), runner.parallelism())) {
            List<ManifestEntry> near =
                live.getOrDefault(scope, List.of()).stream()
                    .filter(entry -> span.mayBeIn(entry.file(), order))
                    .toList();
            SearchedFiles stored = SearchedFiles.of(target, near, vectors);
            if (stored.byBucket().size() > 1) {
              searches.add(new Search(span, stored));
            }
          }
        });
    return searches;
  }

  /** Describes the first key of a span that has several rows, if there is one. */
  private record Search(KeySpan span, SearchedFiles stored)
      implements TaskRunner.Task<List<String>> {
    @Override
    public List<String> call() {
      TableSchema schema = stored.target().schema();
      ReadSpec spec = stored.keys();
      Places places =
          new Places(schema, partition -> new Vacancies(schema.options(), new long[0], 0));
      List<String> twins = new ArrayList<>();
      try (Reservation memory = Reservation.pinned()) {
        KeyList keys = new KeyList(spec.columns(), spec.openOrdered(List.of(span.section())));
        memory.resize(keys.bytes());
        Homes homes =
            stored.locate(keys, places, files -> PreviousRecords.find(spec, span.section(), files));
        keys.match(
            spec.openOrdered(List.of(span.section())),
            spec.columns(),
            (batch, indexes) -> {
              for (int row = 0; row < indexes.length && twins.isEmpty(); row++) {
                int home = homes.homeOf(indexes[row], Places.NOWHERE);
                for (int hit = homes.first(indexes[row]); hit != 0; hit = homes.next(hit)) {
                  if (homes.hasRow(hit) && homes.place(hit) != home) {
                    twins.add(
                        "the key %s a row in partition %s and one in %s"
                            .formatted(
                                keyAt(batch, row),
                                partitionOf(places, home),
                                partitionOf(places, homes.place(hit))));
                    break;
                  }
                }
              }
            });
      }
      return twins;
    }

    private String partitionOf(Places places, int place) {
      return places.bucket(place).partition().toText(stored.target().schema().partitionFields());
    }

    private String keyAt(Batch keys, int row) {
      List<Field> fields = stored.target().schema().keyFields();
      StringJoiner text = new StringJoiner(", ", "(", ")");
      for (int i = 0; i < fields.size(); i++) {
        Value value = ((FlatVector) keys.column(i)).valueAt(row);
        text.add(
            fields.get(i).name()
                + " = "
                + (value == null ? "null" : value.toText(fields.get(i).atomicType())));
      }
      return text.toString();
    }
  }
}
