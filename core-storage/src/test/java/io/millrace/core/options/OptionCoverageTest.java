package io.millrace.core.options;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashSet;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** An option that no test sets could lose its effect unnoticed. */
class OptionCoverageTest {
  private static final Pattern WORD = Pattern.compile("[\\w.%-]+");

  @Test
  void everyDocumentedOptionIsInSomeTest() throws IOException {
    Set<String> words = wordsOfAllTests();
    assertThat(KnownOptions.ALL)
        .filteredOn(
            option ->
                words.stream().noneMatch(word -> option.hasKey(word) || option.passesOn(word)))
        .extracting(Option::key)
        .as("Give each a test of its effect, with its key spelled out")
        .isEmpty();
  }

  private static Set<String> wordsOfAllTests() throws IOException {
    Set<String> words = new HashSet<>();
    try (Stream<Path> modules = Files.list(Path.of(".."))) {
      for (Path tests :
          modules
              .map(module -> module.resolve("src/test/java"))
              .filter(Files::isDirectory)
              .toList()) {
        try (Stream<Path> files = Files.walk(tests)) {
          for (Path file : files.filter(Files::isRegularFile).toList()) {
            WORD.matcher(Files.readString(file))
                .results()
                .forEach(word -> words.add(word.group().replace("spark.millrace.", "")));
          }
        }
      }
    }
    return words;
  }
}
