package io.millrace.core.maintenance.expire;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowable;

import io.millrace.core.api.Table;
import io.millrace.core.commit.TableWrite;
import io.millrace.core.options.Options;
import io.millrace.core.runtime.TaskRunner;
import io.millrace.core.testing.InMemory;
import io.millrace.core.testing.Tables;
import io.millrace.core.write.NewFiles;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** No commit names a file that orphan removal, or a loss, has taken from under its write. */
class MissingNewFilesTest {
  @TempDir(factory = InMemory.class)
  Path directory;

  @ParameterizedTest
  @ValueSource(strings = {"", "primary-key=p,k", Upkept.KEYED + "changelog-producer=input"})
  void aRemovalAtAnyStepOfACommitFailsItOrSparesItsFiles(String options) throws Exception {
    int[] left = {-1};
    Set<Boolean> outcomes = new HashSet<>();
    Thread own = Thread.currentThread();
    for (int step = 0; left[0] < 0; step++) {
      Upkept t =
          Upkept.create(
              directory.resolve("t" + step),
              options + ";write-only=true;commit.min-retry-wait=1 ms");
      t.write(1, 1);
      left[0] = Integer.MAX_VALUE;
      TableWrite write =
          t.observed(
                  (call, file) -> {
                    if (Thread.currentThread().equals(own) && left[0]-- == 0) {
                      new Orphans(t.table().store(), true)
                          .remove(System.currentTimeMillis() + 1000, false, TaskRunner.SEQUENTIAL);
                    }
                  })
              .newWrite(Options.EMPTY);
      NewFiles files = Tables.runTask(write, 0, Upkept.rows(2), 1);
      left[0] = step;

      Throwable failure = catchThrowable(() -> write.commit(files, TaskRunner.SEQUENTIAL));

      outcomes.add(failure == null);
      assertThat(Tables.read(t.table())).as("step %d", step).hasSize(failure == null ? 4 : 2);
      t.assertWhole();
      if (failure != null) {
        assertThat(failure).hasMessageFindingMatch("has been deleted|is missing");
      }
    }
    assertThat(outcomes).hasSize(2);
  }

  @Test
  void aWriteFailsWhileARemovalIsDeletingFilesAsOldAsItsOwn() throws Exception {
    Upkept t = Upkept.create(directory, "");
    TableWrite write = t.table().newWrite(Options.EMPTY);
    NewFiles files = Tables.runTask(write, 0, Upkept.rows(1), 1);
    List<Throwable> failures = new ArrayList<>();
    Table removing =
        t.observed(
            (call, file) -> {
              if (call.equals("delete") && failures.isEmpty()) {
                failures.add(catchThrowable(() -> write.commit(files, TaskRunner.SEQUENTIAL)));
              }
            });

    new Orphans(removing.store(), true)
        .remove(System.currentTimeMillis() + 1000, false, TaskRunner.SEQUENTIAL);

    assertThat(failures.get(0))
        .hasMessageContainingAll("is being deleted as an orphan", "older_than");
    t.write(2, 2);
    assertThat(Tables.read(t.table())).hasSameElementsAs(Upkept.rows(2));
  }
}
