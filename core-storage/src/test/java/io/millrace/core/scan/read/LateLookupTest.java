package io.millrace.core.scan.read;

import static org.assertj.core.api.Assertions.assertThat;

import io.millrace.core.runtime.TaskRunner;
import io.millrace.core.testing.PaimonTable;
import io.millrace.core.testing.Rows;
import io.millrace.core.testing.Tables;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Under lookup, a row above level 0 already includes the older ones; before it, none did. */
class LateLookupTest {
  @TempDir Path directory;

  @Test
  void onlyFilesWrittenUnderLookupHideTheLevelsAboveThem() throws Exception {
    PaimonTable table =
        PaimonTable.create(
            directory,
            "primary-key=p,k;bucket=1;merge-engine=aggregation;fields.v.aggregate-function=sum;num-levels=6;num-sorted-run.compaction-trigger=3");
    // The large run stays at the top level, while small ones are compacted below it.
    table.insert(IntStream.range(0, 20_000).mapToObj(k -> Rows.of(0, k, 100 + k)).toList());
    table.inMillrace().compact(TaskRunner.SEQUENTIAL);
    for (int i = 0; i < 3; i++) {
      table.insert(List.of(Rows.of(0, 0, 1)));
    }
    assertThat(levels(table)).containsExactlyInAnyOrder(4, 5);

    table.alter("force-lookup=true");
    assertThat(Tables.read(table.inMillrace())).hasSize(20_000).contains(Rows.of(0, 0, 103));

    table.insert(List.of(Rows.of(0, 1, 1)));
    assertThat(levels(table)).doesNotContain(0).hasSizeGreaterThan(1);
    assertThat(Tables.read(table.inMillrace())).hasSize(20_000).contains(Rows.of(0, 1, 102));
  }

  private static List<Integer> levels(PaimonTable table) {
    List<Integer> levels = new ArrayList<>();
    table
        .inMillrace()
        .newestVersion()
        .forEachFile(
            io.millrace.core.value.predicate.Predicate.always(),
            entry -> levels.add(entry.file().level()));
    return levels;
  }
}
