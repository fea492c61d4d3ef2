package io.millrace.core.differential;

import static org.assertj.core.api.Assertions.assertThat;

import io.millrace.core.api.Table;
import io.millrace.core.differential.ReleaseReader.Bounds;
import io.millrace.core.testing.InMemory;
import io.millrace.core.testing.PaimonTable;
import io.millrace.core.testing.Rows;
import io.millrace.core.testing.Tables;
import io.millrace.core.value.Value;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Every release of Paimon ignores the checksums in the files that a default table lacks. */
class ChecksumReadersTest {
  @TempDir(factory = InMemory.class)
  Path directory;

  @ParameterizedTest
  @ValueSource(
      strings = {"file.format=orc", "file.format=avro", "file-index.bloom-filter.columns=k"})
  void everyReleaseReads(String options) throws Exception {
    List<List<Object>> rows = IntStream.range(0, 3000).mapToObj(k -> Rows.of(0, k, k)).toList();
    Table table = Tables.create(directory, PaimonTable.FIELDS, List.of(), Tables.options(options));
    Tables.write(table, rows);
    Value key = Value.ofLong(2500);
    List<Bounds> filter = List.of(new Bounds(PaimonTable.FIELDS.get(1), key, key));

    for (String release : Releases.ALL) {
      assertThat(Releases.reader(release).read(directory, PaimonTable.FIELDS, filter))
          .as(release)
          .contains(rows.get(2500));
    }
  }
}
