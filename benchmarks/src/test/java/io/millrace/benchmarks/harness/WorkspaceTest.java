package io.millrace.benchmarks.harness;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class WorkspaceTest {
  private static final Timings TIMINGS = new Timings(Map.of("load", 2.5));

  @TempDir Path parent;

  @Test
  void reusesOnlyWhatWasCompletedAtTheSameSize() throws Exception {
    assertThat(ensureSource(10)).isEqualTo(new Prepared(TIMINGS, false));
    assertThat(ensureSource(10)).isEqualTo(new Prepared(TIMINGS, true));
    assertThat(ensureSource(11).reused()).isFalse();
  }

  @Test
  void remakesWhatWasLeftUnfinished() throws Exception {
    Path leftover = Files.createDirectories(parent.resolve("orders-10/source/leftover"));
    assertThat(ensureSource(10).reused()).isFalse();
    assertThat(leftover).doesNotExist();

    Files.writeString(parent.resolve("orders-10/source.json"), "{\"seco");
    assertThat(ensureSource(10).reused()).isFalse();
  }

  @Test
  void remakesWhatWasDeleted() throws Exception {
    ensureSource(10);
    Files.delete(parent.resolve("orders-10/source"));
    assertThat(ensureSource(10).reused()).isFalse();
  }

  private Prepared ensureSource(long rows) throws Exception {
    try (Workspace workspace = new Workspace(parent, "orders-" + rows)) {
      return workspace.ensure(
          workspace.source(),
          () -> {
            Files.createDirectory(workspace.source());
            return TIMINGS;
          });
    }
  }

  @Test
  void writesToACopyLeaveTheOriginal(@TempDir Path parent) throws IOException {
    try (Workspace workspace = new Workspace(parent, "copies")) {
      Path table = Files.createDirectories(workspace.source().resolve("t"));
      Files.writeString(table.resolve("data.parquet"), "rows");
      Files.writeString(table.resolve("LATEST"), "1");

      Path copy = workspace.warehouseLike(workspace.source()).resolve("t");
      Files.writeString(copy.resolve("LATEST"), "2");
      Files.move(copy.resolve("data.parquet"), copy.resolve("new.parquet"));

      assertThat(workspace.warehouseLike(workspace.source()).resolve("t")).isEqualTo(copy);
      assertThat(copy.resolve("LATEST")).hasContent("1");
      assertThat(copy.resolve("data.parquet")).hasContent("rows");
      assertThat(copy.resolve("new.parquet")).doesNotExist();
    }
  }
}
