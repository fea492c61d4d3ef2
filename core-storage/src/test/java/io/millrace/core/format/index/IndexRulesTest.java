package io.millrace.core.format.index;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.millrace.core.MillraceException;
import io.millrace.core.api.Table;
import io.millrace.core.options.Options;
import io.millrace.core.testing.Tables;
import io.millrace.core.value.AtomicType;
import io.millrace.core.value.Field;
import io.millrace.core.value.MapType;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class IndexRulesTest {
  private static final List<Field> COLUMNS =
      List.of(
          new Field(0, "Id", AtomicType.INT),
          new Field(1, "price", AtomicType.decimal(9, 2)),
          new Field(2, "tags", MapType.of(AtomicType.STRING.notNull(), AtomicType.INT)));

  @TempDir Path directory;

  @Test
  void storesOptionsAsPaimonSpellsThem() {
    Table table =
        create(
            "File-Index.Bloom-Filter.Columns= id, ID ;file-index.bloom-filter.ID.FPP= .05;"
                + "file-index.range-bitmap.columns=PRICE;file-index.bitmap.columns= ;"
                + "file-index.range-bitmap.price.chunk-size=0B");

    assertThat(table.version(Options.EMPTY).schema().options().asMap())
        .isEqualTo(
            options(
                "file-index.bloom-filter.columns=Id;file-index.bloom-filter.Id.fpp=0.05;"
                    + "file-index.range-bitmap.columns=price;"
                    + "file-index.range-bitmap.price.chunk-size=0 b"));
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '"',
      textBlock =
          """
          ~bitmap.columns=idd | use one of: Id, price, tags
          ~bitmap.columns=price | use one of: 'file-index.range-bitmap.columns'
          ~bloom-filter.columns=tags | cannot hold type MAP
          ~bloom-filter.columns=tags[a] | a column of its own
          ~bsi.columns=Id | Use 'file-index.range-bitmap.columns'
          ~bloom.columns=Id | bloom-filter, bitmap and range-bitmap
          ~bloom-filter.Id.fpp=0.1 | list the column
          ~bloom-filter.columns=Id;~bloom-filter.Id.size=1 | file-index.bloom-filter.<column>.items
          ~bloom-filter.columns=Id;~bloom-filter.Id.fpp=1 | above 0 and below 1
          ~bloom-filter.columns=Id;~bloom-filter.Id.items=0 | at least 1
          ~bloom-filter.columns=Id;~bloom-filter.Id.items=2000000000 | would exceed 256 MB
          ~bitmap.columns=Id;~bitmap.Id.version=3 | from 1 to 2
          ~bitmap.columns=Id;~bitmap.Id.version=1;~bitmap.id.version=2 | set twice
          ~in-manifest-threshold=lots | a size such as
          """)
  void refusesWithTheWayOut(String options, String wayOut) {
    assertThatThrownBy(() -> create(options.replace("~", "file-index.")))
        .isInstanceOf(MillraceException.class)
        .hasMessageContaining(wayOut);
    assertThat(directory).isEmptyDirectory();
  }

  @Test
  void anAlteredTableKeepsWhatOnlyPaimonWrites() {
    Map<String, String> before =
        options(
            "file-index.bsi.columns=Id;file-index.bloom-filter.columns=tags[a];"
                + "file-index.bloom-filter.tags.items=10");

    assertThat(IndexRules.check("alter table t", before, COLUMNS, new Options(before)))
        .isEqualTo(before);
  }

  @Test
  void aSettingCannotOutliveItsIndex() {
    String setting = "file-index.bitmap.Id.version=1";
    Options before = new Options(options("file-index.bitmap.columns=Id;" + setting));

    assertThatThrownBy(() -> IndexRules.check("alter table t", options(setting), COLUMNS, before))
        .hasMessageContainingAll("Cannot alter table t", "file-index.bitmap.Id.version", "Remove");
  }

  private Table create(String options) {
    return Tables.create(directory, COLUMNS, List.of(), options(options));
  }

  private static Map<String, String> options(String text) {
    return Stream.of(text.split(";"))
        .map(pair -> pair.split("="))
        .collect(Collectors.toMap(pair -> pair[0], pair -> pair[1]));
  }
}
