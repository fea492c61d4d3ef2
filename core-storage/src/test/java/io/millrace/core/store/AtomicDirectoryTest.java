package io.millrace.core.store;

import static org.assertj.core.api.Assertions.assertThat;

import io.millrace.core.io.LocalStorage;
import io.millrace.core.io.Storage;
import io.millrace.core.store.AtomicDirectory.Mark;
import io.millrace.core.value.Location;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** The names of the marks are a stored format. */
class AtomicDirectoryTest {
  private static final String ID = "0f8fad5b-d9cb-469f-a165-70867728950e";

  private final Storage storage = new LocalStorage(false);
  @TempDir Path directory;

  @ParameterizedTest
  @CsvSource({
    "CREATING, t, t/schema/creating-" + ID,
    "RESTORING, t, t/schema/restoring",
    "DROPPING, t, t/schema/dropping",
    "HIDING, branch-a-b, .hiding-" + ID + "-a-b",
    "CLAIMED, branch-a-b, .creating-a-b"
  })
  void aMarkIsKnownByItsStoredName(Mark mark, String name, String file) {
    AtomicDirectory marked = new AtomicDirectory(storage, at(name));
    storage.putIfAbsent(at(file), new byte[0]);

    assertThat(Stream.of(Mark.values()).filter(marked::has)).containsExactly(mark);
    assertThat(new AtomicDirectory(storage, at("branch-b")).has(mark)).isFalse();
    marked.unmark(mark);
    assertThat(marked.has(mark)).isFalse();
    assertThat(marked.mark(mark).text().replaceFirst("\\w{8}(-\\w{4}){3}-\\w{12}", ID))
        .isEqualTo(at(file).text());
  }

  @Test
  void aMarkHidesOnlyItsOwnBranch() {
    BranchStore branches = new BranchStore(storage, at("t"));
    for (String name : List.of("b", "a-b")) {
      assertThat(branches.create(name, root -> storage.createDirectory(root.child("schema"))))
          .isTrue();
    }
    storage.putIfAbsent(at("t/branch/.hiding-" + ID + "-a-b"), new byte[0]);

    assertThat(branches.roots()).containsOnlyKeys("main", "b");
    branches.delete("b");
    assertThat(storage.list(at("t/branch"))).hasSize(2);
  }

  private Location at(String path) {
    return Location.of(directory).child(path);
  }
}
