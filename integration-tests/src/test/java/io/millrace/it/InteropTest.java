package io.millrace.it;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.TreeMap;
import java.util.function.BiFunction;
import java.util.function.Consumer;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Paimon's Spark connector and Millrace take turns on one table, and must agree after each. */
class InteropTest extends SqlTest {
  /** Each column's type, and its value as a function of the number {@code n}. */
  private static final List<String> TYPES =
      List.of(
          "BOOLEAN = n % 2 = 0",
          "TINYINT = n % 100 - 50",
          "SMALLINT = n * -3",
          "BIGINT = n * 1000000000000",
          "FLOAT = if(n % 5 = 0, float('NaN'), n / 8)",
          "DOUBLE = -n / 3",
          "DECIMAL(5,2) = n / 8 - 200",
          "DECIMAL(18,4) = -n * 1234567890.1234",
          "DECIMAL(38,10) = (n - 1020) * 123456789012345678901.0123456789",
          "STRING = repeat('é😀', n % 12)",
          "CHAR(4) = string(n % 200)",
          "VARCHAR(8) = string(n)",
          "BINARY = unhex(hex(n * 251))",
          "DATE = date_add(DATE'1582-10-01', int(n))",
          "TIMESTAMP = timestamp_micros((n - 1020) * 1000000007)",
          "TIMESTAMP_NTZ = timestamp_micros((1020 - n) * 1000000007)",
          "ARRAY<INT> = slice(array(n, NULL, 2), 1, n % 4)",
          "MAP<STRING, ARRAY<DECIMAL(20,1)>> = map('a', array(n, -n), string(n), NULL)",
          "STRUCT<x: INT, y: ARRAY<STRUCT<z: STRING>>> = (n, array(struct(string(n)), NULL))",
          "VARIANT = parse_json(concat('{\"n\":', n, '}'))");

  private static final String CONTENT = "SELECT to_json(struct(*)) FROM ";

  private final Map<Integer, Integer> keyedModel = new TreeMap<>();
  private final List<String> appendModel = new ArrayList<>();
  private boolean keyed;
  private List<String> types;

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '"',
      textBlock =
          """
          true  | true  |
          false | false | TBLPROPERTIES ('bucket'='2', 'bucket-key'='id')
          true  | false | PARTITIONED BY (p) TBLPROPERTIES ('bucket'='2', 'bucket-key'='id')
          false | true  | PARTITIONED BY (p)
          true  | false | TBLPROPERTIES ('primary-key'='id', 'bucket'='2')
          false | true  | TBLPROPERTIES ('primary-key'='id', 'bucket'='2')
          true  | true  | PARTITIONED BY (p) TBLPROPERTIES ('primary-key'='p,id', 'bucket'='2')
          false | false | PARTITIONED BY (p) TBLPROPERTIES ('primary-key'='p,id', 'bucket'='2')
          """)
  void eachReadsAndGoesOnWritingTheOthersTable(
      boolean paimonBegins, boolean allTypes, String layout) {
    types = allTypes ? TYPES : TYPES.subList(0, 1);
    Consumer<String> first = paimonBegins ? this::paimon : this::sql;
    Consumer<String> second = paimonBegins ? this::sql : this::paimon;
    String clauses = Objects.requireNonNullElse(layout, "");
    keyed = clauses.contains("primary-key");
    first.accept(
        "CREATE TABLE t (id INT, p STRING, round INT, %s) %s"
            .formatted(eachColumn((name, type) -> name + " " + type[0]), clauses));

    insert(first, 0, 30, 1);
    insert(second, 20, 40, 2);
    insert(first, 25, 28, 3);
    assertBothReadTheModel();

    second.accept("CALL sys.compact(table => '" + namespace + ".t')");
    insert(first, 5, 10, 4);
    insert(second, 8, 12, 5);
    assertBothReadTheModel();
  }

  @Test
  void paimonsDeletesAndUpdatesAreRead() {
    sql(
        "CREATE TABLE t (id INT, v STRING) TBLPROPERTIES ('primary-key'='id', 'bucket'='2')",
        "INSERT INTO t VALUES (1, 'a'), (2, 'b'), (3, 'c'), (4, 'd')");
    paimon("DELETE FROM t WHERE id IN (1, 2)", "UPDATE t SET v = 'C' WHERE id = 3");
    assertRows("SELECT * FROM t", "3, C", "4, d");
    assertRows("SELECT count(*) FROM t WHERE v IN ('a', 'c')", "0");

    sql("INSERT INTO t VALUES (2, 'back')");
    assertThat(paimon("SELECT * FROM t")).containsExactlyInAnyOrder("2, back", "3, C", "4, d");
    compact("t");
    assertRows("SELECT * FROM t", "2, back", "3, C", "4, d");
    assertThat(paimon("SELECT * FROM t")).containsExactlyInAnyOrder("2, back", "3, C", "4, d");
  }

  private void insert(Consumer<String> engine, int from, int to, int round) {
    List<String> rows = new ArrayList<>();
    for (int id = from; id < to; id++) {
      keyedModel.put(id, round);
      rows.add("(" + id + ", " + round + ")");
    }
    appendModel.addAll(rows);
    engine.accept("INSERT INTO t " + select(rows));
  }

  private void assertBothReadTheModel() {
    List<String> rows = new ArrayList<>();
    keyedModel.forEach((id, round) -> rows.add("(" + id + ", " + round + ")"));
    List<String> expected = rows(CONTENT + "(" + select(keyed ? rows : appendModel) + ")");
    assertThat(rows(CONTENT + "t")).as("Millrace").containsExactlyInAnyOrderElementsOf(expected);
    assertThat(paimon(CONTENT + "t")).as("Paimon").containsExactlyInAnyOrderElementsOf(expected);
    // A lookup finds a row only in the bucket that its own engine would have chosen.
    String lookup = "SELECT id, round FROM t WHERE id IN (3, 26, 39)";
    assertThat(rows(lookup)).isNotEmpty().containsExactlyInAnyOrderElementsOf(paimon(lookup));
  }

  /** Whole rows for pairs of id and round. Every column is null in some. */
  private String select(List<String> idsAndRounds) {
    String columns =
        eachColumn(
            (name, type) -> {
              String value = "CAST(%s AS %s)".formatted(type[1], type[0]);
              String padded = type[0].startsWith("CHAR") ? "rpad(" + type[1] + ", 4)" : value;
              return "if(n %% 7 = 0, NULL, %s) AS %s".formatted(padded, name);
            });
    return """
        SELECT id, concat('p/', id %% 2) AS p, round, %s
        FROM (SELECT *, bigint(round * 1000 + id) AS n FROM VALUES %s AS v(id, round))
        """
        .formatted(columns, String.join(", ", idsAndRounds));
  }

  private String eachColumn(BiFunction<String, String[], String> text) {
    return IntStream.range(0, types.size())
        .mapToObj(i -> text.apply("c" + i, types.get(i).split(" = ", 2)))
        .collect(Collectors.joining(", "));
  }
}
