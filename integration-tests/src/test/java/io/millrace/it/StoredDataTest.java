package io.millrace.it;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;

/** What any release has stored can be read, written, streamed and restored by this one. */
class StoredDataTest extends SqlTest {
  @TempDir static Path unpacked;

  /** An archive has the samples that there were in its day. */
  static List<Arguments> storedSamples() throws IOException {
    List<Arguments> stored = new ArrayList<>();
    for (String release : Archives.releases()) {
      Path root = unpacked.resolve(release);
      Archives.unpack(release, root);
      try (Stream<Path> databases = Files.list(root.resolve(StoredSampleSet.WAREHOUSE))) {
        databases
            .map(database -> database.getFileName().toString().replace(".db", ""))
            .sorted()
            .forEach(name -> stored.add(Arguments.of(release, name)));
      }
    }
    assertThat(stored).isNotEmpty();
    return stored;
  }

  @ParameterizedTest
  @MethodSource("storedSamples")
  void opensAndGoesOn(String release, String name) throws Throwable {
    StoredSampleSet.named(name).check(unpacked.resolve(release));
  }
}
