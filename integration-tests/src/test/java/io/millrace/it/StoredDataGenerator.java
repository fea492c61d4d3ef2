package io.millrace.it;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assertions.assertAll;

import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/**
 * Writes the archive of a release. It runs only when it is named:
 *
 * <pre>
 * mvn -pl integration-tests -am test -Dtest=StoredDataGenerator -Dmillrace.release=1.2.3
 * </pre>
 *
 * <p>{@code -Dmillrace.samples=a,b} writes only those.
 */
class StoredDataGenerator {
  @Test
  void archivesEverySample(@TempDir Path root) throws IOException {
    String release = System.getProperty("millrace.release");
    assertThat(release).as("-Dmillrace.release").isNotBlank().isNotIn(Archives.releases());
    String names = System.getProperty("millrace.samples");
    Stream<StoredSampleSet.Sample> samples =
        names == null
            ? StoredSampleSet.current().stream()
            : Stream.of(names.split(",")).map(StoredSampleSet::named);
    assertAll(samples.map(sample -> () -> sample.write(root)));
    try (Stream<Path> files = Files.walk(root)) {
      for (Path file : files.filter(Files::isRegularFile).toList()) {
        assertThat(file)
            .content(StandardCharsets.ISO_8859_1)
            .doesNotContain(root.toString(), Path.of("").toAbsolutePath().toString());
      }
    }
    Archives.pack(root, release);
  }
}
