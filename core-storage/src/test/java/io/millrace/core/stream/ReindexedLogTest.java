package io.millrace.core.stream;

import static org.assertj.core.api.Assertions.assertThat;

import io.millrace.core.api.Table;
import io.millrace.core.maintenance.IndexRewrite;
import io.millrace.core.metadata.BinaryRow;
import io.millrace.core.runtime.TaskRunner;
import io.millrace.core.testing.InMemory;
import io.millrace.core.value.table.SchemaChange;
import java.nio.file.Path;
import java.util.List;
import java.util.Set;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class ReindexedLogTest {
  @TempDir(factory = InMemory.class)
  Path directory;

  @Test
  void filesThatGetNewIndexesAreNotStreamedAgain() {
    FollowedLog log = FollowedLog.create(directory, "");
    Position start = log.stream("").start();
    log.append(0, 3);
    Table indexed =
        log.table().alter(List.of(new SchemaChange.SetProperty("file-index.bitmap.columns", "k")));
    Set<BinaryRow> partition = Set.of(indexed.newestVersion().files().get(0).bucket().partition());
    assertThat(new IndexRewrite(indexed.store(), TaskRunner.SEQUENTIAL).run(partition)).hasSize(1);
    log.append(3, 4);

    assertThat(log.nextKeys(start, "")).containsExactly(0, 1, 2, 3);
    assertThat(log.nextKeys(log.stream("scan.snapshot-id=2").start(), "")).containsExactly(3);
  }
}
