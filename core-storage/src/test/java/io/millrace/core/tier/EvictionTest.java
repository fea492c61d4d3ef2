package io.millrace.core.tier;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.millrace.core.maintenance.Branches;
import io.millrace.core.maintenance.Expiry;
import io.millrace.core.maintenance.Tags;
import io.millrace.core.metadata.DataFile;
import io.millrace.core.metadata.ManifestEntry;
import io.millrace.core.options.Options;
import io.millrace.core.runtime.TaskRunner;
import io.millrace.core.store.FileCommitLog;
import io.millrace.core.stream.Position;
import io.millrace.core.stream.TableStream;
import io.millrace.core.testing.InMemory;
import io.millrace.core.testing.Tables;
import io.millrace.core.value.predicate.Predicate;
import io.millrace.core.version.TableVersion;
import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class EvictionTest {
  private static final String SMALL = "log.segment.file-size=8 kb;";
  private static final String UNPACKED = SMALL + "write-only=true;";
  private static final String KEEP_ALL = "table.log.tiered.local-segments=1000";
  private static final long ALLOWANCE = 16 << 10;

  @TempDir(factory = InMemory.class)
  Path directory;

  @ParameterizedTest
  @ValueSource(
      strings = {
        "",
        "table.log.format=indexed;snapshot.num-retained.min=1;snapshot.num-retained.max=2",
        "primary-key=id,part;bucket=1;snapshot.num-retained.min=1;snapshot.num-retained.max=2"
      })
  void aLogOfTenTimesItsAllowanceStaysWithinItAndStreamsEachRowOnce(String options) {
    TieredLog log = new TieredLog(directory, SMALL + options);
    TableStream stream = log.stream("read.stream.maxRowsPerTrigger=3000");
    Position position = stream.start();
    log.pass();
    while (log.remoteBytes(0) < 10 * ALLOWANCE) {
      Stream.of(20, 1000, 1000).forEach(log::append);
      log.pass();
      assertThat(List.of(log.hotBytes(0), log.hotBytes(1)))
          .allMatch(bytes -> bytes > 0 && bytes <= ALLOWANCE);
    }

    List<List<Object>> streamed = new ArrayList<>();
    for (Position end = stream.advance(position, true);
        !end.equals(position);
        end = stream.advance(position, true)) {
      streamed.addAll(TieredLog.read(stream, position, end));
      position = end;
    }
    Tables.assertSameRows("streamed", streamed, log.written);
    log.assertHasAllRows();
  }

  @Test
  void theNewestFilesStay() {
    TieredLog log = uploaded(12);

    TierUsage before = TierUsage.ofHot(log.table.store());

    TierUsage evicted = log.evict(2);

    List<DataFile> files =
        log.table.newestVersion().files().stream()
            .filter(
                entry ->
                    log.table
                        .newestVersion()
                        .paths()
                        .bucketDirectory(entry.bucket())
                        .text()
                        .contains("part=0"))
            .map(ManifestEntry::file)
            .sorted(Comparator.comparingLong(file -> -file.keys().maxSequence()))
            .toList();
    int kept = log.hotFiles(0).size();
    assertThat(log.hotFiles(0).stream().map(File::getName))
        .containsExactlyInAnyOrderElementsOf(
            files.stream().limit(kept).map(DataFile::name).toList());
    assertThat(log.hotBytes(0)).isBetween(ALLOWANCE - files.get(kept).length(), ALLOWANCE);
    assertThat(evicted.files()).isEqualTo(24 - kept - log.hotFiles(1).size());
    assertThat(TierUsage.ofHot(log.table.store()).plus(evicted)).isEqualTo(before);
    assertThat(TierUsage.ofRemote(log.table.store()).orElseThrow().bytes())
        .isGreaterThan(log.remoteBytes(0) + log.remoteBytes(1));
    assertThat(log.evict(2)).isEqualTo(TierUsage.NONE);
  }

  @Test
  void filesThatOnlyATagUsesGoFirst() {
    TieredLog log = new TieredLog(directory, UNPACKED);
    log.append(1600);
    List<File> oldest = log.hotFiles(0);
    for (int commit = 0; commit < 12; commit++) {
      log.append(2);
    }
    new Tags(log.table.store()).create("small", null, null);
    log.table.compact(TaskRunner.SEQUENTIAL);
    log.pass(KEEP_ALL);
    log.expireAllButOne();

    assertThat(log.evict(2).files()).isPositive();

    assertThat(oldest).allMatch(File::exists);
    TableVersion tagged = log.table.version(new Options(Tables.options("scan.tag-name=small")));
    Tables.assertSameRows(
        "tagged", Tables.read(tagged, TieredLog.FIELDS, Predicate.always(), 1), log.written);
  }

  @Test
  void aFileWhoseCopyIsMissingOrShortStays() throws IOException {
    TieredLog log = uploaded(12);
    List<File> files = log.hotFiles(0);
    for (int i = 0; i < files.size(); i++) {
      Files.delete(log.copyOf(files.get(i)));
      if (i % 2 == 0) {
        Files.write(log.copyOf(files.get(i)), new byte[10]);
      }
    }

    log.evict(2);

    assertThat(files).allMatch(File::exists);
    assertThat(log.hotBytes(1)).isLessThanOrEqualTo(ALLOWANCE);
    log.assertHasAllRows();
  }

  @Test
  void aCopyThatNoMarkVouchesForDoesNotCount() throws IOException {
    TieredLog log = uploaded(1);
    List<File> marked = log.hotFiles(0);
    new Branches(log.table.store()).create("side", null);
    log.append(6000);
    Tables.write(log.table.onBranch("side"), log.written);
    List<File> later = log.hotFiles(0).stream().filter(file -> !marked.contains(file)).toList();
    for (File file : later) {
      Files.write(log.copyOf(file), new byte[(int) file.length()]);
    }

    log.evict(1);

    assertThat(log.hotFiles(0)).containsExactlyInAnyOrderElementsOf(later);
  }

  @Test
  void nothingGoesAfterARewindUntilTheNextUpload() {
    TieredLog log = uploaded(12);
    new FileCommitLog(log.table.store())
        .rewindTo(log.table.store().snapshots().find(11).orElseThrow());
    log.written.subList(11 * 400, 12 * 400).clear();
    log.append(400);

    assertThat(log.evict(2)).isEqualTo(TierUsage.NONE);
    assertThat(log.expireAllButOne()).isZero();

    log.pass();
    assertThat(log.hotBytes(0)).isLessThanOrEqualTo(ALLOWANCE);
    log.assertHasAllRows();
  }

  @Test
  void nothingGoesWhileTheRemoteIsDown() {
    TieredLog log = uploaded(12);
    log.stores.isRemoteDown = true;

    assertThatThrownBy(() -> log.evict(2)).hasMessageContaining(log.remote.toString());
    assertThat(log.hotFiles(0)).hasSize(12);
  }

  @Test
  void twoAtOnceEvictWhatOneWould() {
    TieredLog log = uploaded(12);

    CompletableFuture<TierUsage> other = CompletableFuture.supplyAsync(() -> log.evict(2));
    log.evict(2);
    other.join();

    assertThat(log.hotBytes(0)).isBetween(ALLOWANCE * 3 / 4, ALLOWANCE);
    log.assertHasAllRows();
  }

  @Test
  void itReadsNoManifestThatIsOlderThanTheHotFiles() {
    TieredLog log = uploaded(12);
    log.evict(1);
    List<File> old = List.of(log.hot.resolve("manifest").toFile().listFiles());
    old.forEach(file -> assertThat(file.setLastModified(1000)).isTrue());
    for (int commit = 0; commit < 6; commit++) {
      log.append(400);
    }
    log.pass(KEEP_ALL);
    List<File> read = new CopyOnWriteArrayList<>();
    log.stores.observer =
        (call, location) -> {
          if (call.startsWith("read") || call.equals("open")) {
            read.add(new File(location.text()));
          }
        };
    log.stores.remoteCalls.set(0);

    long evicted = log.evict(1).files();

    assertThat(evicted).isPositive();
    assertThat(read).doesNotContainAnyElementsOf(old);
    assertThat(log.stores.remoteCalls.get()).isEqualTo(evicted + 1);
  }

  @Test
  void evictedFilesAreNoConcernOfOrphanRemoval() throws IOException {
    TieredLog log = uploaded(12);
    log.evict(2);
    Path orphan = log.hot.resolve("part=0/bucket-0/data-" + new java.util.UUID(1, 2) + "-0.arrow");
    assertThat(Files.write(orphan, new byte[9]).toFile().setLastModified(1000)).isTrue();
    log.stores.isRemoteDown = true;

    long now = System.currentTimeMillis();
    assertThat(
            new Expiry(log.table.store()).removeOrphans(now, false, TaskRunner.SEQUENTIAL).count())
        .isEqualTo(1);
    log.assertHasAllRows();
  }

  private TieredLog uploaded(int commits) {
    TieredLog log = new TieredLog(directory, UNPACKED);
    for (int commit = 0; commit < commits; commit++) {
      log.append(400);
    }
    log.pass(KEEP_ALL);
    return log;
  }
}
