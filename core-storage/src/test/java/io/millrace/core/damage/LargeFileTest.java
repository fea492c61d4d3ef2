package io.millrace.core.damage;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.millrace.core.api.Table;
import io.millrace.core.format.hash.HashIndexes;
import io.millrace.core.metadata.IndexEntry;
import io.millrace.core.store.TableStore;
import io.millrace.core.testing.PaimonTable;
import io.millrace.core.testing.Rows;
import io.millrace.core.testing.Tables;
import io.millrace.core.value.AtomicType;
import io.millrace.core.value.Value;
import io.millrace.core.value.predicate.Domain;
import io.millrace.core.value.predicate.Predicate;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Checksums of files that are written and read in several pieces. */
class LargeFileTest {
  @TempDir Path directory;

  @Test
  void aHashIndexIsVerifiedInEveryBlock() throws Exception {
    PaimonTable paimon = PaimonTable.create(directory, "primary-key=p,k");
    paimon.write(
        "", write -> write.write(org.apache.paimon.data.GenericRow.of(0, -1, 0), /* bucket= */ 0));
    TableStore table = paimon.inMillrace().store();
    Tables.write(paimon.inMillrace(), rows(2_000));
    IndexEntry index = table.manifests().indexes(table.latest()).get(0);
    assertThat(index.count()).isEqualTo(2_001);
    Path file = directory.resolve("index").resolve(index.fileName());
    byte[] sound = Files.readAllBytes(file);
    Runnable verify =
        () -> HashIndexes.verify(table.storage(), table.paths().indexFile(index), index);
    verify.run();

    for (int at = 0; at < sound.length; at += 61) {
      byte[] flipped = sound.clone();
      flipped[at] ^= (byte) (1 << at % 8);
      Files.write(file, flipped);
      assertThatThrownBy(verify::run).hasMessageContainingAll(index.fileName(), "checksum");
    }
  }

  @Test
  void aFileIndexIsVerifiedOnlyWhereItIsRead() throws IOException {
    Table table =
        Tables.create(
            directory,
            PaimonTable.FIELDS,
            List.of(),
            Tables.options("file-index.bitmap.columns=k"));
    Tables.write(table, rows(20_000));
    Path sidecar = new SampleTable(directory.resolve("bucket-0")).files().get(1);
    assertThat(find(table, 19_999)).hasSize(1);

    byte[] content = Files.readAllBytes(sidecar);
    content[content.length - 1] ^= 1;
    Files.write(sidecar, content);
    assertThat(find(table, 7_000)).hasSize(1);
    assertThatThrownBy(() -> find(table, 19_999)).hasMessageContaining(sidecar + " is damaged");
  }

  private static List<List<Object>> find(Table table, int key) {
    Predicate filter =
        Predicate.test(
            PaimonTable.FIELDS.get(1), Domain.equalTo(AtomicType.INT, Value.ofLong(key)));
    return Tables.read(table.newestVersion(), PaimonTable.FIELDS, filter, 1);
  }

  private static List<List<Object>> rows(int count) {
    return IntStream.range(0, count).mapToObj(k -> Rows.of(0, k, k)).toList();
  }
}
