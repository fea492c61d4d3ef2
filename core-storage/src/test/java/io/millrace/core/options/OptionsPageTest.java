package io.millrace.core.options;

import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.joining;
import static java.util.stream.Collectors.mapping;
import static java.util.stream.Collectors.toList;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.regex.MatchResult;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** The manual's tables of options are the registry's. The prose between them is the page's own. */
class OptionsPageTest {
  private static final Path PAGE = Path.of("../docs/options.md");

  /** A comment that names classes of options, and the table that follows it. */
  private static final Pattern TABLE =
      Pattern.compile("(<!-- from ([\\w, ]+) -->\n)(?:\n(?:\\|.*\n)+)?");

  private static final Pattern QUOTED = Pattern.compile("(?<!\\w)'([^']+)'");

  @Test
  void theTablesAreCurrent() throws IOException {
    String current =
        TABLE
            .matcher(Files.readString(PAGE))
            .replaceAll(table -> Matcher.quoteReplacement(table.group(1) + rows(table)));
    if (System.getProperty("regenerate") != null) {
      Files.writeString(PAGE, current);
    }
    assertThat(Files.readAllLines(PAGE))
        .as("To update the page: mvn -pl core-storage test -Dtest=OptionsPageTest -Dregenerate")
        .containsExactlyElementsOf(current.lines().toList());
  }

  @Test
  void everyOptionIsInOneTable() throws IOException {
    List<Option<?>> listed =
        TABLE
            .matcher(Files.readString(PAGE))
            .results()
            .flatMap(table -> optionsOf(table).stream())
            .toList();
    assertThat(listed)
        .as("Name each class of options in one comment of %s", PAGE)
        .containsExactlyInAnyOrderElementsOf(KnownOptions.ALL);
  }

  private static List<Option<?>> optionsOf(MatchResult table) {
    return KnownOptions.declaredIn(
        Stream.of(table.group(2).split(", ", -1))
            .map(OptionsPageTest::group)
            .toArray(Class<?>[]::new));
  }

  private static Class<?> group(String name) {
    try {
      return Class.forName(Option.class.getPackageName() + "." + name);
    } catch (ClassNotFoundException e) {
      throw new AssertionError(PAGE + " names no class with " + name, e);
    }
  }

  private static String rows(MatchResult table) {
    return switch (table.group(2)) {
      case "RefusedOptions" ->
          "\n| feature | options | accepted values | a table that has it |\n|---|---|---|---|\n"
              + RefusedOptions.ALL.stream().map(OptionsPageTest::refusedRow).collect(joining());
      case "HarmlessOptions" ->
          "\n| options | why nothing depends on them |\n|---|---|\n" + harmlessRows();
      default ->
          "\n| option | values | default | set in | meaning |\n|---|---|---|---|---|\n"
              + optionsOf(table).stream().map(OptionsPageTest::row).collect(joining());
    };
  }

  private static String refusedRow(RefusedOption option) {
    String use =
        switch (option.stops()) {
          case NOTHING -> "";
          case READS -> "is not read";
          case WRITES -> "is not written";
          case FILES, EVERYTHING -> "is not read or written";
        };
    return "| %s | %s | %s | %s |\n"
        .formatted(option.feature(), code(option.keys().all()), code(option.accepted()), use);
  }

  private static String harmlessRows() {
    return HarmlessOptions.ALL.stream()
        .collect(
            groupingBy(Option::description, LinkedHashMap::new, mapping(Option::key, toList())))
        .entrySet()
        .stream()
        .map(group -> "| %s | %s |\n".formatted(code(group.getValue()), group.getKey()))
        .collect(joining());
  }

  private static String code(List<String> words) {
    return words.stream().map(word -> "`" + word + "`").collect(joining(", "));
  }

  private static String row(Option<?> option) {
    String formerly =
        option.oldKeys().isEmpty()
            ? ""
            : option.oldKeys().stream().collect(joining("`, `", " Formerly `", "`."));
    return "| `%s` | %s | %s | %s | %s |\n"
        .formatted(
            option.key(),
            option.type().label(),
            option.defaultText() == null || option.defaultText().isEmpty()
                ? ""
                : "`" + option.defaultText() + "`",
            option.scopes().stream()
                .map(scope -> scope.name().toLowerCase(Locale.ROOT))
                .collect(joining(", ")),
            QUOTED.matcher(option.description()).replaceAll("`$1`") + formerly);
  }
}
