package io.millrace.core.log;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.millrace.core.MillraceException;
import io.millrace.core.io.LocalStorage;
import io.millrace.core.io.Storage;
import io.millrace.core.metadata.BinaryRow;
import io.millrace.core.metadata.DataFile;
import io.millrace.core.metadata.RowStats;
import io.millrace.core.testing.InMemory;
import io.millrace.core.value.Location;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.roaringbitmap.RoaringBitmap;

class OffsetRunsTest {
  private final Storage storage = new LocalStorage(false);

  @TempDir(factory = InMemory.class)
  Path directory;

  @Test
  void storedRunsAgreeWithAListOfOffsets() {
    Random random = new Random(1);
    for (int round = 0; round < 50; round++) {
      OffsetRuns.Builder builder = new OffsetRuns.Builder();
      List<Long> model = new ArrayList<>();
      long next = random.nextLong(1L << 60);
      for (int run = random.nextInt(6); run >= 0; run--) {
        int count = 1 + random.nextInt(9);
        builder.add(next, count);
        LongStream.range(next, next + count).forEach(model::add);
        next += count + (random.nextBoolean() ? 0 : random.nextLong(1L << 40));
      }
      RoaringBitmap gone = new RoaringBitmap();
      for (int row = model.size() - 1; row >= 0 && model.size() > 1; row--) {
        if (random.nextInt(4) == 0) {
          gone.add(row);
          model.remove(row);
        }
      }
      Location place = place("file-" + round);
      DataFile file = builder.build().without(gone).giveTo(storage, place, file(model.size()));
      assertThat(file.rare().extraFiles().isEmpty())
          .isEqualTo(model.get(model.size() - 1) - model.get(0) < model.size());
      OffsetRuns runs = OffsetRuns.of(storage, place, file);
      for (int row = 0; row < model.size(); row++) {
        assertThat(runs.offsetAt(row)).isEqualTo(model.get(row));
        assertThat(runs.rowsBelow(model.get(row))).isEqualTo(row);
        assertThat(runs.rowsBelow(model.get(row) + 1)).isEqualTo(row + 1);
      }
      assertThat(runs.rowsBelow(0)).isZero();
      assertThat(runs.rowsBelow(Long.MAX_VALUE)).isEqualTo(model.size());
    }
  }

  @Test
  void scatteredDeletesTakeUnderTwoBitsForEachRow() {
    int rows = 100_000;
    Random random = new Random(1);
    RoaringBitmap gone = new RoaringBitmap();
    IntStream.range(0, rows).filter(row -> random.nextBoolean()).forEach(gone::add);
    OffsetRuns runs = new OffsetRuns.Builder().add(7, rows).build().without(gone);
    runs.giveTo(storage, place("a"), file(runs.rowCount()));
    assertThat(storage.read(OffsetFile.beside(place("a")))).hasSizeLessThan(rows / 4);
  }

  @Test
  void anyDamageIsAnErrorThatNamesTheSidecar() {
    DataFile file =
        new OffsetRuns.Builder().add(5, 3).add(20, 4).build().giveTo(storage, place("a"), file(7));
    Location sidecar = OffsetFile.beside(place("a"));
    byte[] whole = storage.read(sidecar);
    assertRefused(file.withSequences(4, 23));
    assertRefused(file.withSequences(5, 19));
    for (int i = 0; i < whole.length; i++) {
      byte[] flipped = whole.clone();
      flipped[i] ^= 0x10;
      storage.overwrite(sidecar, flipped);
      assertRefused(file);
      storage.overwrite(sidecar, Arrays.copyOf(whole, i));
      assertRefused(file);
    }
    storage.delete(sidecar);
    assertRefused(file);
  }

  private void assertRefused(DataFile file) {
    assertThatThrownBy(() -> OffsetRuns.of(storage, place("a"), file))
        .isInstanceOf(MillraceException.class)
        .hasMessageContaining("a.offsets");
  }

  private Location place(String name) {
    return Location.of(directory).child(name);
  }

  private static DataFile file(int rows) {
    return new DataFile(
        "a",
        1,
        rows,
        new DataFile.Keys(BinaryRow.EMPTY, BinaryRow.EMPTY, RowStats.EMPTY, 0, rows - 1),
        new DataFile.ValueStats(RowStats.EMPTY, null),
        0,
        0,
        0L,
        0L,
        DataFile.Source.COMPACT,
        DataFile.Rare.NONE);
  }
}
