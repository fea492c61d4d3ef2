package io.millrace.core.tier;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.millrace.core.MillraceException;
import io.millrace.core.maintenance.Branches;
import io.millrace.core.maintenance.Tags;
import io.millrace.core.testing.InMemory;
import io.millrace.core.testing.PaimonTable;
import io.millrace.core.testing.Rows;
import io.millrace.core.testing.Tables;
import io.millrace.core.value.Location;
import java.nio.ByteBuffer;
import java.nio.charset.StandardCharsets;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.stream.Collectors;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** A restore mends a damaged file of either tier from the other, and touches nothing else. */
class RepairTest {
  private static final int ROUNDS = Integer.getInteger("millrace.flips", 1);

  @TempDir(factory = InMemory.class)
  Path directory;

  @ParameterizedTest
  @ValueSource(
      strings = {
        "file-index.bloom-filter.columns=v;file-index.in-manifest-threshold=1 b",
        "primary-key=p,k",
        Tiered.KEYED + "deletion-vectors.enabled=true;changelog-producer=lookup",
        "table.log.format=arrow"
      })
  void aFlippedBitInAnyFileOfEitherTierIsMended(String options) {
    Tiered tiered = new Tiered(directory, options);
    tiered.write(1);
    Tables.write(tiered.table(), List.of(Rows.of(0, 1, 7)));
    tiered.note();
    new Tags(tiered.table().store()).create("first", 1L, null);
    new Branches(tiered.table().store()).create("side", "first");
    tiered.table().store().consumers().save("reader", 2);
    tiered.pass();
    List<Path> uploaded =
        Tiered.files(tiered.remote).stream()
            .map(tiered.remote::relativize)
            .filter(file -> !file.toString().matches(".*(LATEST|EARLIEST)|millrace/tier/.*"))
            .toList();
    // Not uploaded, and so lost to a restore that began anew.
    tiered.write(1);
    Runnable reset = tiered.saved();
    Map<Path, ByteBuffer> good = contents();
    Random random = new Random(1);

    for (Path name : uploaded) {
      for (int round = 0; round < ROUNDS; round++) {
        Path file = (random.nextBoolean() ? tiered.hot : tiered.remote).resolve(name);
        int position = random.nextInt(good.get(file).capacity());
        String what = "%s at %d".formatted(file, position);
        flip(file, position);

        try {
          assertThat(tiered.restore().files()).as(what).isEqualTo(1);
        } catch (MillraceException e) {
          // JSON can be spelled in several ways, so only what it says is compared.
          assertThat(good.get(file).get(0)).as("%s: %s", what, e).isEqualTo((byte) '{');
          assertThat(e).as(what).hasMessageContaining("it is intact");
          flip(file, position);
        }

        if (!contents().equals(good)) {
          // No reader looks at that bit, so the two were equally good.
          assertThat(file).as(what).startsWithRaw(tiered.remote);
          tiered.assertAllVersions(what, tiered.table());
          reset.run();
        }
      }
    }
  }

  @ParameterizedTest
  @ValueSource(strings = {"link", "uploaded", "progress"})
  void theNotesOfTieringAreMendedToo(String note) {
    Tiered tiered = new Tiered(directory, "write-only=true");
    tiered.write(1);
    tiered.pass();
    tiered.write(1);
    flip(tiered.hot.resolve("millrace/tier/" + note), 0);

    assertThat(tiered.restore().snapshot()).hasValue(2);
    assertThat(tiered.pass().uploadedSnapshot()).hasValue(2);
  }

  @Test
  void aTableThatIsBroughtBackKeepsItsGoodFilesAndItsLaterCommits() {
    Tiered tiered = new Tiered(directory, "write-only=true");
    tiered.write(1);
    tiered.pass();
    flip(dataFile(tiered.remote), 0);
    flip(tiered.remote.resolve("snapshot/snapshot-1"), 0);
    tiered.write(2);
    tiered.table().store().snapshots().delete(3);

    tiered.restore();

    assertThat(tiered.table().store().snapshots().ids()).containsExactly(1L, 2L);
    tiered.assertAllVersions("hot", tiered.table());
    tiered.assertAllVersions("remote", tiered.copy());
  }

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void damageWithoutAGoodCopyIsNamed(boolean isUploaded) {
    Tiered tiered = new Tiered(directory, "write-only=true");
    tiered.pass();
    tiered.write(1);
    Path file = dataFile(tiered.hot);
    flip(file, (int) file.toFile().length() - 5);
    if (isUploaded) {
      tiered.pass();
    }

    assertThatThrownBy(tiered::restore).hasMessageContainingAll("no good copy", file.toString());
    assertThat(tiered.table().store().snapshots().ids()).containsExactly(1L);
  }

  @Test
  void whereNoChecksumTellsBothStay() throws Exception {
    Tiered tiered = new Tiered(directory, "file.format=orc;file.compression=none");
    // Between its bounds, so that only the rows have it.
    new PaimonTable(tiered.hot)
        .insert(List.of(Rows.of(0, 1, 0), Rows.of(0, 2, 0x21212121), Rows.of(0, 3, 1 << 30)));
    tiered.pass();
    Path copy = dataFile(tiered.remote);
    byte[] content = Tiered.LOCAL.read(Location.of(copy));
    flip(copy, new String(content, StandardCharsets.ISO_8859_1).indexOf("BBBB"));
    Map<Path, ByteBuffer> before = contents();

    assertThatThrownBy(tiered::restore).hasMessageContainingAll(copy.toString(), "no checksum");
    assertThat(contents()).isEqualTo(before);
  }

  private static Path dataFile(Path table) {
    return Tiered.files(table.resolve("p=0")).get(0);
  }

  private static void flip(Path file, int position) {
    byte[] content = Tiered.LOCAL.read(Location.of(file));
    content[position] ^= 1;
    Tiered.LOCAL.overwrite(Location.of(file), content);
  }

  private Map<Path, ByteBuffer> contents() {
    return Tiered.files(directory).stream()
        .collect(
            Collectors.toMap(
                file -> file, file -> ByteBuffer.wrap(Tiered.LOCAL.read(Location.of(file)))));
  }
}
