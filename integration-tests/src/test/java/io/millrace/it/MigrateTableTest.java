package io.millrace.it;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.millrace.core.io.InputFile;
import io.millrace.core.io.Storage;
import io.millrace.core.value.Location;
import io.millrace.it.stores.TestStore;
import io.millrace.spark.MillraceCatalog;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.TimeZone;
import java.util.TreeMap;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.apache.orc.OrcProto;
import org.apache.parquet.example.data.Group;
import org.apache.parquet.example.data.simple.SimpleGroup;
import org.apache.parquet.hadoop.ParquetWriter;
import org.apache.parquet.hadoop.example.ExampleParquetWriter;
import org.apache.parquet.io.LocalOutputFile;
import org.apache.parquet.schema.MessageType;
import org.apache.parquet.schema.MessageTypeParser;
import org.apache.spark.sql.SparkSession;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;

class MigrateTableTest extends SqlTest {
  private static final String SOURCE = "adopted_source";
  private static final String CTAS = "AS SELECT";
  private static final String MANY_TYPES =
      """
      SELECT id, id = 1 AS flag, tinyint(id) AS tiny, smallint(id) AS small, float(id) AS f,
        if(id = 1, double('NaN'), id) AS d, cast(id - 1.25 AS DECIMAL(5, 2)) AS narrow,
        cast(id - 1.25 AS DECIMAL(30, 2)) AS wide, repeat('é', 40) || id AS text, binary('b') AS bytes,
        DATE '1960-01-02' AS day, TIMESTAMP '1960-01-02 03:04:05.678' AS time,
        array(id, 1) AS list, array(array(id), NULL) AS lists, array(named_struct('one', id)) AS ones,
        map('k', array(if(id = 1, NULL, id))) AS m, named_struct('a', id, 'b', 'x') AS s
      FROM range(0, 3, 1, 1)\
      """;

  @TempDir Path source;

  @Test
  void parquetOfEveryStyleOfSparkIsReadAlikeAndByPaimonToo() {
    String query =
        "SELECT *, TIMESTAMP_NTZ '2024-01-02 03:04:05' AS local, parse_json('[1]') AS v FROM ("
            + MANY_TYPES
            + ")";
    write("parquet", query, "");
    write(
        "parquet",
        query,
        "",
        "spark.sql.parquet.writeLegacyFormat",
        "true",
        "spark.sql.parquet.outputTimestampType",
        "TIMESTAMP_MICROS");
    assertThat(migrate("")).startsWith("2, 6, ");

    assertThat(spark.table("t").schema().catalogString())
        .isEqualTo(spark.sql(query).schema().catalogString());
    assertSameRowsInBothEngines("parquet");
    assertRows(
        "SELECT min(d), max(d), max(text) LIKE '%2', min(wide) FROM t", "0.0, NaN, true, -1.25");
    assertRows("SELECT id FROM t WHERE d > 5", "1", "1");
  }

  @Test
  void orcIsReadAlikeAndByPaimonToo() throws IOException {
    write("orc", MANY_TYPES, "p=a");
    // Hive's names have no extension.
    Files.move(dataFiles(source).get(0), source.resolve("p=a/000000_0"));
    migrate(", source_type => 'ORC'");

    assertSameRowsInBothEngines("orc");
    assertRows("SELECT DISTINCT typeof(time) FROM t", "timestamp_ntz");
    assertRows("SELECT id FROM t WHERE d > 5", "1");
  }

  @ParameterizedTest
  @ValueSource(strings = {"INT96", "TIMESTAMP_MILLIS", "TIMESTAMP_MICROS", "orc"})
  void filtersFindTheRowsInEveryEncoding(String encoding) {
    String format = encoding.equals("orc") ? "orc" : "parquet";
    write(
        format,
        MANY_TYPES,
        "",
        "spark.sql.parquet.outputTimestampType",
        format.equals("orc") ? "INT96" : encoding,
        "spark.sql.parquet.writeLegacyFormat",
        String.valueOf(encoding.equals("INT96")));
    migrate("");

    assertSameRowsInBothEngines(format);
    assertSameRowsWhere(
        "time = '1960-01-02 03:04:05.678'",
        "narrow = -0.25 AND wide = -0.25 AND tiny = 1 AND day = '1960-01-02'");
  }

  @Test
  void aTableOfMillisecondsTakesMicrosecondsLater() {
    String row =
        "SELECT a, array(a) AS l, map(1, named_struct('a', a)) AS m FROM VALUES (TIMESTAMP '%s')"
            + " v(a)";
    String old = "1960-01-02 03:04:05.678";
    String fine = "2024-01-02 03:04:05.678901";
    String unit = "spark.sql.parquet.outputTimestampType";
    write("parquet", row.formatted(old), "", unit, "TIMESTAMP_MILLIS");
    migrate("");
    sql("INSERT INTO t " + row.formatted(fine));
    assertRowsInBothEngines("SELECT string(a) FROM t WHERE l[0] = a AND m[1].a = a", old, fine);

    sql("DROP TABLE t");
    write("parquet", row.formatted(fine), "", unit, "TIMESTAMP_MICROS");
    migrate("");
    assertSameRowsInBothEngines("parquet");
  }

  @Test
  void theLastYearsOfInt96AreReadAsSparkReadsThem() {
    write(
        "parquet",
        "SELECT explode(array(TIMESTAMP '+290000-01-02 03:04:05.678901', TIMESTAMP '-9000-01-01 01:02:03')) AS a",
        "");
    migrate("");
    assertSameRowsInBothEngines("parquet");
  }

  @ParameterizedTest
  @ValueSource(strings = {"parquet", "orc"})
  void namesThatPaimonWouldMissAreAdopted(String format) {
    write(format, "SELECT 1 AS id, 2 AS `a``b`, 3 AS a", "p=1");
    write(format, "SELECT 4 AS ID, 5 AS A", "p=2");
    migrate(", link => true");
    assertRowsInBothEngines("SELECT * FROM t", "1, 2, 3, 1", "4, null, 5, 2");
  }

  @Test
  void orcOfTheOldestWritersHasNoMagicAtItsEnd() throws IOException {
    write("orc", "SELECT 1 AS id", "");
    Path file = dataFiles(source).get(0);
    byte[] bytes = Files.readAllBytes(file);
    int start = bytes.length - 1 - bytes[bytes.length - 1];
    byte[] postscript =
        OrcProto.PostScript.parseFrom(Arrays.copyOfRange(bytes, start, bytes.length - 1))
            .toBuilder()
            .clearMagic()
            .build()
            .toByteArray();
    clear();
    Files.write(
        file,
        ByteBuffer.allocate(start + postscript.length + 1)
            .put(bytes, 0, start)
            .put(postscript)
            .put((byte) postscript.length)
            .array());
    migrate("");
    assertSameRowsInBothEngines("orc");
  }

  @Test
  void typesOfPandasAndPolarsAreThoseThatSparkReads() throws IOException {
    writeByHand(
        "part-0",
        """
        message schema {
          optional int32 n (INTEGER(32, false)); optional int64 big (INTEGER(64, false)); repeated int32 r;
        }\
        """,
        row -> row.append("n", -1).append("big", -1L).append("r", 1).append("r", 2));
    migrate("");
    assertSameRowsInBothEngines("parquet");
    assertRows("SELECT typeof(n), typeof(big) FROM t", "bigint, decimal(20,0)");
  }

  @Test
  void aValueBeyondItsTypeIsNoDamage() throws IOException {
    writeByHand(
        "part-0",
        "message m { required int64 at (TIMESTAMP(MILLIS, true)); }",
        row -> row.append("at", Long.MAX_VALUE));
    assertThatThrownBy(() -> migrate(""))
        .hasMessageContainingAll("part-0", "too large for the type")
        .hasMessageNotContaining("damaged");
  }

  @Test
  void orcTimestampsKeepTheWallClockOfTheirWriter() {
    TimeZone zone = TimeZone.getDefault();
    try {
      TimeZone.setDefault(TimeZone.getTimeZone("America/Los_Angeles"));
      write(
          "orc",
          "SELECT TIMESTAMP '2024-07-02 03:04:05.123456' AS time",
          "",
          "spark.sql.session.timeZone",
          "America/Los_Angeles");
      TimeZone.setDefault(TimeZone.getTimeZone("Asia/Tokyo"));
      migrate("");
      assertRowsInBothEngines("SELECT string(time) FROM t", "2024-07-02 03:04:05.123456");
      assertRowsInBothEngines(
          "SELECT count(time) FROM t WHERE time = '2024-07-02 03:04:05.123456'", "1");
    } finally {
      TimeZone.setDefault(zone);
    }
  }

  @Test
  void filesOfHiveAndArrowAreReadByTheirAnnotations() throws IOException {
    writeByHand(
        "000000_0",
        """
        message hive_schema {
          required int32 u (INTEGER(8, false)); optional int64 nanos (TIMESTAMP(NANOS, false));
          optional fixed_len_byte_array(2) fixed; optional binary d (DECIMAL(4, 1));
          optional group l (LIST) { repeated group bag { optional int32 array_element; } }
          optional group m (MAP) { repeated group map (MAP_KEY_VALUE) { required binary key (UTF8); optional int32 value; } }
        }\
        """,
        row -> {
          row.append("u", 200)
              .append("nanos", 1_000_002_000L)
              .append("fixed", "ab")
              .append("d", "\1");
          row.addGroup("l").addGroup("bag").append("array_element", 7);
          row.addGroup("m").addGroup("map").append("key", "k").append("value", 8);
        });
    migrate("");

    String query = "SELECT u, string(nanos), string(fixed), d, l[0], m['k'] FROM t";
    assertRows(query, "200, 1970-01-01 00:00:01.000002, ab, 0.1, 7, 8");
    assertThat(paimon(query)).isEqualTo(rows(query));
    assertRowsInBothEngines("SELECT u FROM t WHERE nanos = '1970-01-01 00:00:01.000002'", "200");
    assertRowsInBothEngines("SELECT u FROM t WHERE u = 200 AND d = 0.1", "200");
  }

  @Test
  void partitionsHaveTheTypesAndValuesThatSparkReads() throws IOException {
    writeOneRow("month=01/n=-1/day=2024-01-02/mixed=007/flag=true/odd=a%2Fb%3D+50%25");
    writeOneRow("month=12/n=3000000000/day=__HIVE_DEFAULT_PARTITION__/mixed=x/flag=false/odd= ");
    migrate("");

    assertSameRowsInBothEngines("parquet");
    assertThat(spark.table("t").schema().catalogString())
        .isEqualTo(spark.table(SOURCE).schema().catalogString());
  }

  @Test
  void partitionsThatSparkWouldRoundOrShiftNeedAType() throws IOException {
    writeOneRow("version=1.10/hour=2024-01-02 03%3A00%3A00");
    assertRefused("", "'version'", "'1.10'", "partition_types");
    assertRefused(", partition_types => 'version STRING'", "'hour'", "partition_types");
    assertRefused(", partition_types => 'version DOUBLE'", "'version'", "Use STRING");
    migrate(", partition_types => 'version STRING, hour TIMESTAMP_NTZ'");

    assertRowsInBothEngines("SELECT version, string(hour) FROM t", "1.10, 2024-01-02 03:00:00");
  }

  @Test
  void partitionsTakeTheTypesThatAreGiven() throws IOException {
    writeOneRow("code=007/n=1/day=2024-01-02/_x=a%2Fb%3D+50%25");
    writeOneRow("CODE=12/n=3000000000/day=__HIVE_DEFAULT_PARTITION__/_x=caf%C3%A9 100%");
    for (String ignored : List.of("_SUCCESS", ".hidden", "_temporary/0/part", "part._COPYING_")) {
      put(ignored, "not data");
    }
    put("empty.parquet", "");
    write("parquet", "SELECT 1 AS id WHERE false", "code=0/n=0/day=2024-01-01/_x=");
    assertThat(migrate(", partition_types => 'code STRING'")).startsWith("2, 2, ");

    assertThat(spark.table("t").schema().catalogString())
        .isEqualToIgnoringCase("struct<id:int,code:string,n:bigint,day:date,_x:string>");
    assertRows(
        "SELECT * FROM t", "1, 007, 1, 2024-01-02, a/b=+50%", "1, 12, 3000000000, null, café 100%");
    assertThat(paimon("SELECT * FROM t"))
        .containsExactlyInAnyOrderElementsOf(rows("SELECT * FROM t"));

    sql("DROP TABLE t");
    migrate(", partition_types => 'code SMALLINT, n DECIMAL(12, 1)'");
    assertRows("SELECT code, n FROM t WHERE code < 10", "7, 1.0");
    sql("DROP TABLE t");
    assertRefused(", partition_types => 'n INT'", "'3000000000' is no value of the type INT");
    assertRefused(", partition_types => 'id INT'", "'id'", "partition columns");
    assertRefused(", partition_types => 'n'", "partition_types", "day DATE");
  }

  @ParameterizedTest
  @ValueSource(strings = {"parquet", "orc"})
  void columnsAreFoundByNameAndFollowTheirChanges(String format) {
    write(format, "SELECT 1 AS id, 'a' AS name, 'stale' AS p, named_struct('x', 1) AS s", "p=1");
    write(
        format,
        "SELECT named_struct('y', 3, 'x', 2) AS s, 'b' AS name, 2 AS id, 0.5 AS extra, 0 AS P",
        "p=2");
    migrate(", options => 'file-index.bitmap.columns=name,p'");

    String query = "SELECT id, name, p, s.x, s.y, extra FROM t";
    assertRows(query, "1, a, 1, 1, null, null", "2, b, 2, 2, 3, 0.5");
    assertThat(paimon(query)).containsExactlyInAnyOrderElementsOf(rows(query));
    assertRowsInBothEngines("SELECT id FROM t WHERE name = 'b' OR extra IS NULL", "1", "2");
    assertRowsInBothEngines("SELECT id FROM t WHERE name = 'b' AND p = 2", "2");

    sql(
        "ALTER TABLE t RENAME COLUMN name TO title",
        "ALTER TABLE t DROP COLUMNS (extra, s.x)",
        "ALTER TABLE t ADD COLUMNS (name STRING, extra INT, s.x INT)",
        "ALTER TABLE t ALTER COLUMN id TYPE BIGINT");
    assertRows(
        "SELECT id, title, name, extra, s.x, s.y FROM t WHERE name IS NULL",
        "1, a, null, null, null, null",
        "2, b, null, null, null, 3");
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void nothingThatBefallsTheTableTouchesTheSource(boolean links, @TempDir Path remote)
      throws IOException {
    write("parquet", "SELECT id FROM range(0, 6, 1, 6)", "p=1");
    Map<Path, String> before = contents(source);
    migrate(
        ", link => %s, options => 'deletion-vectors.enabled=%<s,remote.data.dir=%s,remote.log.task-interval-duration=0'"
            .formatted(links, remote));

    List<Path> own = dataFiles(directoryOf("t").resolve("p=1"));
    assertThat(contents(directoryOf("t").resolve("p=1")).values())
        .hasSize(6)
        .isSubsetOf(before.values());
    assertThat(Files.getAttribute(own.get(0), "unix:nlink")).isEqualTo(links ? 2 : 1);

    sql(
        "CALL sys.tier('t')",
        "UPDATE t SET id = 10 WHERE id = 0",
        "CALL sys.rollback('t', snapshot => 1)",
        "DELETE FROM t WHERE id = 1");
    compact("t");
    assertRows("SELECT sum(id), count(*) FROM t WHERE p = 1", "14, 5");
    sql(
        "INSERT OVERWRITE t VALUES (7, 1)",
        "CALL sys.expire_snapshots('t', retain_max => 1, retain_min => 1)",
        "CALL sys.remove_orphan_files('t', mode => 'local')");
    assertThat(own).noneMatch(Files::exists);
    sql("DROP TABLE t");
    assertThat(contents(source)).isEqualTo(before);
  }

  @ParameterizedTest
  @ValueSource(strings = {"parquet", "orc"})
  void partitionValuesThatNoFileHoldsAreFilteredAndRewritten(String format) {
    write(format, "SELECT id, 'stale' AS p FROM range(0, 2, 1, 2)", "p=1/d=2024-01-02");
    write(format, "SELECT id FROM range(2, 4, 1, 1)", "p=2/d=__HIVE_DEFAULT_PARTITION__");
    migrate("");

    assertRows("SELECT id FROM t WHERE p = 1 OR id = 3", "0", "1", "3");
    assertRows("SELECT id FROM t WHERE d IS NULL OR id = 0", "0", "2", "3");
    assertRows("SELECT min(p), max(p), count(d) FROM t", "1, 2, 2");
    sql("UPDATE t SET id = 9 WHERE id = 3");
    compact("t");
    assertRowsInBothEngines(
        "SELECT * FROM (SELECT id, p, d FROM t) WHERE p = 1 OR id > 1",
        "0, 1, 2024-01-02",
        "1, 1, 2024-01-02",
        "2, 2, null",
        "9, 2, null");
  }

  @ParameterizedTest
  @EnumSource(names = {"HDFS", "S3"})
  void filesAreAdoptedOnOtherStores(TestStore store) throws IOException {
    writeOneRow("");
    Location root = store.newRoot();
    Storage storage = store.storage();
    Location file = root.child("old/p=a b/part-0");
    try (InputFile local = storage.open(Location.of(dataFiles(source).get(0)))) {
      storage.copy(local, file);
    }
    String catalog = "adopting_" + namespace;
    String prefix = "spark.sql.catalog." + catalog;
    spark.conf().set(prefix, MillraceCatalog.class.getName());
    spark.conf().set(prefix + ".warehouse", root.child("new").text());
    store.settings().forEach((key, value) -> spark.conf().set(prefix + "." + key, value));

    String call = "CALL %s.sys.migrate_table('t', '%s'".formatted(catalog, root.child("old"));
    assertFails(call + ", link => true)", "only files on one local disk");
    sql(call + ")");
    assertRows("SELECT * FROM %s.default.t".formatted(catalog), "1, a b");
    sql("DROP TABLE %s.default.t".formatted(catalog));
    assertThat(storage.exists(file)).isTrue();
  }

  @Test
  void theLegacyCalendarIsRefusedOnlyWhereItMatters() throws IOException {
    String[] legacy = {
      "spark.sql.parquet.datetimeRebaseModeInWrite",
      "LEGACY",
      "spark.sql.parquet.int96RebaseModeInWrite",
      "LEGACY"
    };
    write(
        "parquet", "SELECT array(DATE '1582-10-15') AS d, TIMESTAMP '1900-01-01' AS t", "", legacy);
    write("parquet", "SELECT array(DATE '1000-01-01') AS d, TIMESTAMP '1000-01-01' AS t", "");
    migrate("");
    assertRows(
        "SELECT string(d[0]), string(t) FROM t",
        "1582-10-15, 1900-01-01 00:00:00",
        "1000-01-01, 1000-01-01 00:00:00");
    sql("DROP TABLE t");

    write("parquet", "SELECT array(DATE '1000-01-01') AS d", "", legacy);
    assertRefused("", source + "/part-", "'d' has dates before 1582-10-15", CTAS);
    clear();
    write("orc", "SELECT TIMESTAMP '1899-01-01' AS t", "");
    assertRefused("", "timestamps before 1900");
  }

  @ParameterizedTest
  @CsvSource({
    "_delta_log/0.json, Delta",
    "metadata/v1.metadata.json, Iceberg",
    ".hoodie/hoodie.properties, Hudi",
    "schema/schema-0, Paimon",
    "delta_0000001_0000001_0000/bucket_00000, transactional Hive",
    "_spark_metadata/0, Spark stream"
  })
  void anotherFormatsDirectoryIsRefusedAlsoFromWithin(String sign, String owner)
      throws IOException {
    put(sign, "{}");
    put("data/p=1/part-0", "PAR1");
    assertRefused("", owner, CTAS);
    assertFails("CALL sys.migrate_table('t', '%s/data/p=1')".formatted(source), owner);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '"',
      textBlock =
          """
          parquet | SELECT 1L AS id                        | column 'id' is BIGINT there, but INT
          orc     | SELECT 1 AS id                         | its format is orc
          parquet | SELECT INTERVAL '1' DAY AS i           | stored as an interval day
          parquet | SELECT 'a' COLLATE UTF8_LCASE AS c     | collation
          orc     | SELECT TIMESTAMP_NTZ '2024-01-02' AS n | timestamp_ntz
          orc     | SELECT 1 AS _col0                      | metastore
          """)
  void aFileThatDoesNotFitIsRefused(String format, String query, String cause) throws IOException {
    writeOneRow("p=1");
    write(format, query, "p=2");
    assertRefused("", cause, CTAS);
  }

  @Test
  void otherFaultsLeaveNoTableEither() throws IOException {
    assertRefused("", "no data files");
    writeOneRow("p=1");
    assertRefused(", options => 'primary-key=id,p'", "primary-key", CTAS);
    assertRefused(", options => 'table.log.format=arrow'", "log table");
    assertRefused(", options => 'remote.data.dir=%s/tier'".formatted(source), "overlaps");
    assertRefused(", source_type => 'hive'", "source_type", "'path'");
    assertRefused(", source_type => 'orc'", "'parquet'");
    assertRefused(", delete_origin => true", "delete_origin");

    // A page that only reading it shows to be damaged.
    Path file = dataFiles(source).get(0);
    byte[] bytes = Files.readAllBytes(file);
    Arrays.fill(bytes, 4, 24, (byte) -1);
    Files.write(source.resolve("p=1/damaged"), bytes);
    assertRefused("", "p=1/damaged is damaged");
    put("p=1/damaged", "a,b");
    assertRefused("", "neither a Parquet nor an ORC file");
    Files.move(source.resolve("p=1/damaged"), source.resolve("stray"));
    assertRefused("", "partitioned by []");
    put("p=1/more/file", "PAR1");
    assertRefused("", "'more' is not column=value");

    clear();
    writeOneRow("");
    migrate("");
    assertFails(() -> migrate(""), "exists");
    assertRows("SELECT * FROM t", "1");
  }

  private String migrate(String moreArguments) {
    return value(
        "CALL sys.migrate_table(table => 't', path => '%s'%s)".formatted(source, moreArguments));
  }

  private void assertRefused(String moreArguments, String... messageParts) {
    assertFails(() -> migrate(moreArguments), messageParts);
    assertThat(directoryOf("t")).doesNotExist();
  }

  private void assertSameRowsInBothEngines(String format) {
    spark.read().format(format).load(source.toString()).createOrReplaceTempView(SOURCE);
    assertSameRowsWhere("true");
  }

  private void assertSameRowsWhere(String... conditions) {
    for (String condition : conditions) {
      String query = "SELECT string(struct(*)) FROM %s WHERE %s";
      List<String> expected = rows(query.formatted(SOURCE, condition));
      assertThat(expected).as(condition).isNotEmpty();
      assertRowsInBothEngines(query.formatted("t", condition), expected.toArray(String[]::new));
    }
  }

  private void assertRowsInBothEngines(String query, String... expected) {
    assertRows(query, expected);
    assertThat(paimon(query)).as("Paimon: %s", query).containsExactlyInAnyOrder(expected);
  }

  /** Has Spark add files to a directory of the source, under pairs of settings. */
  private void write(String format, String query, String directory, String... settings) {
    SparkSession writer = spark.newSession();
    for (int i = 0; i < settings.length; i += 2) {
      writer.conf().set(settings[i], settings[i + 1]);
    }
    writer
        .sql(query)
        .write()
        .format(format)
        .mode("append")
        .save(source.resolve(directory).toString());
  }

  private void writeOneRow(String directory) throws IOException {
    writeByHand(
        Path.of(directory, "part-0").toString(),
        "message m { required int32 id; }",
        row -> row.append("id", 1));
  }

  private void writeByHand(String name, String schema, Consumer<Group> filler) throws IOException {
    Path file = source.resolve(name);
    Files.createDirectories(file.getParent());
    MessageType type = MessageTypeParser.parseMessageType(schema);
    try (ParquetWriter<Group> writer =
        ExampleParquetWriter.builder(new LocalOutputFile(file)).withType(type).build()) {
      Group row = new SimpleGroup(type);
      filler.accept(row);
      writer.write(row);
    }
  }

  private void put(String name, String content) throws IOException {
    Files.createDirectories(source.resolve(name).getParent());
    Files.writeString(source.resolve(name), content, UTF_8);
  }

  private void clear() throws IOException {
    for (Path file : contents(source).keySet()) {
      Files.delete(file);
    }
  }

  private static List<Path> dataFiles(Path directory) throws IOException {
    return contents(directory).keySet().stream()
        .filter(file -> !file.getFileName().toString().matches("[._].*"))
        .toList();
  }

  private static Map<Path, String> contents(Path directory) throws IOException {
    Map<Path, String> contents = new TreeMap<>();
    try (Stream<Path> files = Files.walk(directory)) {
      for (Path file : files.filter(Files::isRegularFile).toList()) {
        contents.put(file, Arrays.toString(Files.readAllBytes(file)));
      }
    }
    return contents;
  }
}
