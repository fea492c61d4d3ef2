package io.millrace.it;

import static org.apache.spark.sql.functions.coalesce;
import static org.apache.spark.sql.functions.col;
import static org.apache.spark.sql.functions.lit;
import static org.assertj.core.api.Assertions.assertThat;

import io.millrace.spark.MillraceCatalog;
import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.commons.io.FileUtils;
import org.apache.spark.sql.Column;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** Runs the manual's SQL and checks the results that it states. DEVELOPERS.md has the notation. */
class ManualExamplesTest {
  private static final String ROW = "--> ";
  private static final String REMOVE = "-- In a shell: rm -r ";

  /** A comment, or a statement with the rows that are stated for it. */
  private static final Pattern STEP =
      Pattern.compile("(?m)\\s*(?:(--(?!>).*)|(?!--)(\\S(?s:.*?));$((?:\\R--> .*)*))\\s*");

  /** The scheme of a URI, or the slash that begins a path. */
  private static final Pattern LOCATION = Pattern.compile("\\w+:/+|(?<=['\"`=])/(?=\\w)");

  private final SparkSession spark = Sessions.MILLRACE.newSession();
  private final Path root;

  ManualExamplesTest() throws IOException {
    root = Files.createTempDirectory(Sessions.ROOT, "manual-");
  }

  static Stream<ManualPage> pagesWithSql() throws IOException {
    return ManualPage.all().stream().filter(page -> !page.blocks("sql").isEmpty());
  }

  @AfterEach
  void leaveSession() {
    SparkSession.setActiveSession(Sessions.MILLRACE);
  }

  @ParameterizedTest(name = "{0}")
  @MethodSource("pagesWithSql")
  void examplesGiveWhatTheyState(ManualPage page) throws IOException {
    SparkSession.setActiveSession(spark);
    spark.conf().set("spark.sql.catalog.lake", MillraceCatalog.class.getName());
    spark.conf().set("spark.sql.catalog.lake.warehouse", root + "/data/warehouse");
    // A pass in the background would outlive its page, and race with the loss of a directory.
    spark.conf().set("spark.sql.catalog.lake.remote.log.task-interval-duration", "0");
    spark.sql("USE lake");
    for (String block : page.blocks("sql")) {
      run(block);
    }
  }

  @Test
  void noExampleLeavesItsDirectory() {
    assertThat(confined("f('s3a://b/t', \"/t\", parquet.`file:/t`, 'k=hdfs:///t', 4 / 2)"))
        .isEqualTo(
            "f('@/b/t', \"@/t\", parquet.`@/t`, 'k=@/t', 4 / 2)".replace("@", root.toString()));
  }

  private void run(String block) throws IOException {
    Matcher step = STEP.matcher(block);
    for (int at = 0; at < block.length(); at = step.end()) {
      assertThat(step.region(at, block.length()).lookingAt())
          .as("a statement that ends its line with a semicolon, in: %s", block.substring(at))
          .isTrue();
      String comment = step.group(1);
      if (comment == null) {
        check(
            step.group(2),
            step.group(3).strip().lines().map(row -> row.substring(ROW.length())).toList());
      } else if (comment.startsWith(REMOVE)) {
        FileUtils.forceDelete(new File(root.toFile(), comment.substring(REMOVE.length())));
      }
    }
  }

  private void check(String statement, List<String> stated) {
    Dataset<Row> result = spark.sql(confined(statement));
    if (stated.isEmpty()) {
      result.collectAsList();
    } else if (statement.contains("ORDER BY")) {
      assertThat(shown(result)).as(statement).containsExactlyElementsOf(stated);
    } else {
      assertThat(shown(result)).as(statement).containsExactlyInAnyOrderElementsOf(stated);
    }
  }

  /** Moves every location, remote or local, below this page's directory. */
  private String confined(String statement) {
    return LOCATION.matcher(statement).replaceAll(Matcher.quoteReplacement(root + "/"));
  }

  /** Each row as its values in text, joined by commas. */
  private static List<String> shown(Dataset<Row> result) {
    // Renamed, since a result may have one name twice.
    String[] names =
        IntStream.range(0, result.columns().length).mapToObj(i -> "c" + i).toArray(String[]::new);
    Column[] texts =
        Stream.of(names)
            .map(name -> coalesce(col(name).cast("string"), lit("NULL")))
            .toArray(Column[]::new);
    return SqlTest.rows(result.toDF(names).select(texts));
  }
}
