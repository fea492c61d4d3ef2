package io.millrace.core.write.moving;

import io.millrace.core.metadata.Bucket;
import io.millrace.core.options.MergeOptions;
import io.millrace.core.runtime.TaskRunner;
import io.millrace.core.scan.read.PreviousRecords;
import io.millrace.core.store.TableStore;
import io.millrace.core.value.Field;
import io.millrace.core.value.table.TableSchema;
import io.millrace.core.write.NewFiles;
import java.io.Serializable;
import java.util.List;

/**
 * A task that holds a placed span against the commits that came first. It looks only at the keys
 * which those have written too.
 *
 * @param touched the files that they added, removed or masked rows of
 * @param stored the live files after them
 * @param placed the span's own files
 */
record SpanRecheck(
    KeySpan span, SearchedFiles touched, SearchedFiles stored, SearchedFiles placed, long sequence)
    implements TaskRunner.Task<SpanRecheck.Result> {
  @Override
  public Result call() {
    TableSchema schema = stored.target().schema();
    Bucket staging = span.section().bucket();
    PreviousRecords shared =
        PreviousRecords.find(
            touched.keys(), span.section().withFiles(touched.files()), span.records().files());
    if (shared.isEmpty()) {
      return new Result(true, NewFiles.NONE);
    }
    KeyList keys = new KeyList(schema.keyFields(), shared.open(placed.keys(), staging));
    Places places =
        new Places(schema, partition -> new Vacancies(schema.options(), new long[0], 0));
    Homes theirs =
        stored.locate(keys, places, files -> shared.findIn(stored.keys(), staging, files));
    Homes ours = placed.locate(keys, places, files -> shared.findIn(placed.keys(), staging, files));
    MergeOptions.Engine engine = schema.options().get(MergeOptions.ENGINE);
    if (engine == MergeOptions.Engine.DEDUPLICATE) {
      return new Result(true, deleteStrays(shared, keys, places, theirs, ours));
    }
    // Whether a delete is stored at all depends on whether its key had a row.
    boolean holds =
        !MergeOptions.deletesRemoveRows(schema.options())
            || shared.files().stream().noneMatch(file -> file.meta().mayHaveRetractions());
    for (int key = 0; holds && key < keys.size(); key++) {
      int home = theirs.homeOf(key, Places.NOWHERE);
      holds =
          home != Places.NOWHERE && (engine.folds() ? ours.has(key, home) : ours.first(key) == 0);
    }
    return new Result(holds, NewFiles.NONE);
  }

  long bytes() {
    return span.section().length() + touched.bytes();
  }

  /** The placed files can stay as they are if each row that they do not replace is deleted. */
  private NewFiles deleteStrays(
      PreviousRecords shared, KeyList keys, Places places, Homes theirs, Homes ours) {
    TableStore target = stored.target();
    List<Field> columns = target.schema().recordFields();
    boolean logsInput =
        target.options().get(MergeOptions.CHANGELOG_PRODUCER)
            == MergeOptions.ChangelogProducer.INPUT;
    try (Dealer data = new Dealer(target, columns, places, sequence);
        Dealer changelog = new Dealer(target, columns, places, null)) {
      List<Dealer> dealers = logsInput ? List.of(data, changelog) : List.of(data);
      keys.match(
          shared.open(placed.keys().reading(columns, true), span.section().bucket()),
          columns,
          (batch, indexes) -> {
            for (Dealer dealer : dealers) {
              for (int row = 0; row < indexes.length; row++) {
                for (int hit = theirs.first(indexes[row]); hit != 0; hit = theirs.next(hit)) {
                  if (theirs.hasRow(hit) && !ours.has(indexes[row], theirs.place(hit))) {
                    dealer.add(row, theirs.place(hit), true);
                  }
                }
              }
              dealer.write(batch);
            }
          });
      dealers.forEach(Dealer::endRun);
      return new NewFiles(data.finish(), changelog.finish());
    }
  }

  /** Whether the span's files can stay, and those that must then go with them. */
  record Result(boolean holds, NewFiles deletes) implements Serializable {}
}
