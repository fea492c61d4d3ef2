package io.millrace.core.metadata;

import static io.millrace.core.testing.SampleMetadata.schema;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.millrace.core.scan.plan.LiveFiles;
import io.millrace.core.testing.RandomData;
import io.millrace.core.testing.Rows;
import io.millrace.core.testing.SampleMetadata;
import io.millrace.core.value.AtomicType;
import io.millrace.core.value.ColumnStats;
import io.millrace.core.value.Field;
import io.millrace.core.value.Value;
import io.millrace.core.value.table.TableSchema;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class FileStatsTest {
  private static final List<Field> FIELDS =
      List.of(
          new Field(0, "id", AtomicType.INT),
          new Field(1, "text", AtomicType.STRING),
          new Field(2, "note", AtomicType.STRING));
  private static final List<List<Object>> ROWS =
      List.of(
          Rows.of(1, "abcdefghijklmnopqrstuvwxyz", null),
          Rows.of(5, "zé\uD83D\uDE00 and so on and so forth", "n"));

  @TempDir Path warehouse;

  @ParameterizedTest
  @ValueSource(
      strings = {
        "metadata.stats-mode=truncate(16)",
        "metadata.stats-mode=truncate(3)",
        "metadata.stats-mode=full",
        "metadata.stats-mode=counts",
        "metadata.stats-mode=none",
        "metadata.stats-mode=none;metadata.stats-dense-store=false",
        "metadata.stats-mode=none;fields.text.stats-mode=truncate(2)",
        "metadata.stats-keep-first-n-columns=1;fields.note.stats-mode=counts",
        "metadata.stats-mode.per.level=0:counts,1:none"
      })
  void keepsWhatPaimonKeeps(String options) throws Exception {
    TableSchema schema = schema(FIELDS, ("primary-key=id;bucket=1;" + options).split("[;=]"));
    PaimonStore paimon = PaimonStore.create(warehouse, schema);
    paimon.commit(ROWS);

    DataFile theirs = LiveFiles.all(paimon.store(), paimon.latest()).get(0).file();
    DataFile ours = SampleMetadata.file(schema, ROWS, 0, 1);

    assertThat(ours.valueStats()).isEqualTo(theirs.valueStats());
    assertThat(ours.keys().stats()).isEqualTo(theirs.keys().stats());
  }

  @Test
  void findsAColumnAmongThoseThatAreKept() {
    TableSchema schema =
        schema(FIELDS, "fields.id.stats-mode", "None", "metadata.stats-mode", " TRUNCATE( 2 ) ");
    DataFile file = SampleMetadata.file(schema, ROWS, 0, 1);

    assertThat(FileStats.column(file, schema, 0)).isEqualTo(ColumnStats.UNKNOWN);
    assertThat(FileStats.column(file, schema, 1))
        .isEqualTo(new ColumnStats(Value.ofString("ab"), Value.ofString("zê"), 0L));
    assertThat(FileStats.column(file, schema, 9)).isEqualTo(ColumnStats.ofConstant(null, 2));
  }

  @Test
  void raisesAnUpperBoundPastTheGreatestCharacters() {
    String last = Character.toString(Character.MAX_CODE_POINT);
    Truncation text = new Truncation(true, 2);

    assertThat(text.upperBound(Value.ofString("a" + last + "x"))).contains(Value.ofString("b"));
    assertThat(text.upperBound(Value.ofString("a\uD7FFx"))).contains(Value.ofString("a\uE000"));
    assertThat(text.upperBound(Value.ofString(last.repeat(3)))).isEmpty();
    assertThat(new Truncation(false, 2).upperBound(Value.ofBytes(new byte[] {127, -1, 0})))
        .contains(Value.ofBytes(new byte[] {-128}));
  }

  @Test
  void truncatedBoundsEncloseAnyBytes() {
    for (int seed = 0; seed < 2000; seed++) {
      RandomData random = new RandomData(seed);
      Value value = random.value(random.oneOf(List.of(AtomicType.STRING, AtomicType.BYTES)));
      Truncation truncation = new Truncation(random.oneIn(2), 1 + random.random().nextInt(4));

      assertThat(value)
          .as("seed %d", seed)
          .isBetween(truncation.lowerBound(value), truncation.upperBound(value).orElse(value));
    }
  }

  @ParameterizedTest
  @CsvSource({
    "metadata.stats-mode,truncate(0)",
    "metadata.stats-mode.per.level,none",
    "fields.id.stats-mode,all"
  })
  void namesAnInvalidMode(String key, String value) {
    assertThatThrownBy(() -> SampleMetadata.file(schema(FIELDS, key, value), ROWS, 0, 1))
        .hasMessageContaining("Invalid value '%s' for option '%s'", value, key);
  }
}
