package io.millrace.core.tier;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.millrace.core.api.Table;
import io.millrace.core.io.InputFile;
import io.millrace.core.io.Storage;
import io.millrace.core.options.Options;
import io.millrace.core.runtime.TaskRunner;
import io.millrace.core.stream.Position;
import io.millrace.core.stream.TableStream;
import io.millrace.core.testing.InMemory;
import io.millrace.core.testing.RowStatement;
import io.millrace.core.testing.Tables;
import io.millrace.core.tier.remote.TieredStorage;
import io.millrace.core.value.AtomicType;
import io.millrace.core.value.Field;
import io.millrace.core.value.Location;
import io.millrace.core.value.Value;
import io.millrace.core.value.predicate.Domain;
import io.millrace.core.value.predicate.Predicate;
import java.io.File;
import java.io.IOException;
import java.lang.reflect.Method;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.commons.lang3.SerializationUtils;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class ReadsAcrossTiersTest {
  private static final String KEEP_ALL = "table.log.tiered.local-segments=1000";
  private static final Field ID = TieredLog.FIELDS.get(0);

  @TempDir(factory = InMemory.class)
  Path directory;

  @ParameterizedTest
  @ValueSource(strings = {"batch", "travel", "stream"})
  void aFileIsEvictedUnderItsReader(String kind) {
    TieredLog log = new TieredLog(directory, "log.segment.file-size=8 kb;write-only=true");
    TableStream stream = log.stream("");
    Position start = stream.start();
    for (int commit = 0; commit < 6; commit++) {
      log.append(600);
    }
    log.pass(KEEP_ALL);
    AtomicInteger fetches = new AtomicInteger();
    log.stores.observer =
        (call, location) -> {
          // The first took the index.
          if (call.equals("fetch") && fetches.incrementAndGet() == 2) {
            log.evict(1);
            assertThat(new File(location.text())).doesNotExist();
          }
        };

    List<List<Object>> rows =
        switch (kind) {
          case "batch" -> Tables.read(log.table);
          case "travel" ->
              Tables.read(
                  log.table.version(new Options(Tables.options("scan.snapshot-id=4"))),
                  TieredLog.FIELDS,
                  Predicate.always(),
                  1);
          default -> TieredLog.read(stream, start, stream.advance(start, false));
        };

    Tables.assertSameRows(kind, rows, log.written.subList(0, kind.equals("travel") ? 2400 : 3600));
    assertThat(log.stores.remoteBytes.get()).isPositive();
  }

  @Test
  void manyThreadsShareAFileThatMoves() throws IOException {
    TieredLog log = uploaded("");
    File file = log.hotFiles(0).get(0);
    byte[] content = Files.readAllBytes(file.toPath());
    try (InputFile input =
        log.table.store().storage().open(Location.of(file.toPath()), content.length)) {
      Files.delete(file.toPath());
      IntStream.range(0, content.length)
          .parallel()
          .filter(at -> at % 7 == 0)
          .forEach(at -> assertThat(input.read(at, 1)).containsExactly(content[at]));
    }
  }

  @Test
  void anExecutorFindsTheTierOfATableThatWasSentBeforeItHadOne() {
    TieredLog log = new TieredLog(directory, "");
    log.append(10);
    byte[] sent = SerializationUtils.serialize(Tables.open(log.hot));
    log.pass();
    evictAll(log);

    Tables.assertSameRows(
        "rows", Tables.read(SerializationUtils.<Table>deserialize(sent)), log.written);
  }

  @Test
  void aReaderOfHotFilesLooksForNoTier() {
    TieredLog log = uploaded("");
    List<String> places = new CopyOnWriteArrayList<>();
    log.stores.observer = (call, location) -> places.add(location.text());

    assertThat(Tables.read(log.table)).hasSameSizeAs(log.written);
    assertThat(places).noneMatch(place -> place.contains("/tier/") || place.contains("/remote/"));
  }

  @Test
  void pruningSkippingAndTheIndexCacheSpareRemoteBytes() {
    TieredLog log = new TieredLog(directory, "table.statistics.columns=id");
    log.append(80_000);
    log.pass();
    long stored = log.hotBytes(0) + log.hotBytes(1);
    evictAll(log);
    Predicate one = Predicate.test(ID, Domain.equalTo(AtomicType.BIGINT, Value.ofLong(40_000L)));

    long first = fetched(log, TieredLog.FIELDS, one, 1);
    assertThat(first).isLessThan(stored / 4);
    assertThat(fetched(log, TieredLog.FIELDS, one, 1)).isLessThan(first - 2 * 2048);
    assertThat(fetched(log, List.of(ID), Predicate.always(), 80_000)).isLessThan(stored / 4);
    assertThat(fetched(log, TieredLog.FIELDS, Predicate.always(), 80_000))
        .isGreaterThan(stored * 9 / 10);
  }

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void theIndexCacheKeepsToTheSizeOfTheTableOrItsCatalog(boolean isOnTable) {
    String none = "remote.log.index-file-cache-size=100 b";
    TieredLog log = new TieredLog(directory, isOnTable ? none : "");
    log.append(1000);
    log.pass(isOnTable ? "" : none);
    evictAll(log);

    assertThat(fetched(log, List.of(ID), Predicate.always(), 1000))
        .isEqualTo(fetched(log, List.of(ID), Predicate.always(), 1000));
  }

  @Test
  void errorsTellARemoteThatIsDownFromAFileThatIsLost() throws IOException {
    TieredLog log = uploaded("");
    Path copy = log.copyOf(log.hotFiles(0).get(0));
    evictAll(log);

    log.stores.isRemoteDown = true;
    assertThatThrownBy(() -> Tables.read(log.table))
        .hasMessageContainingAll("is not in the hot tier", "cannot be read", "injected fault");
    log.stores.isRemoteDown = false;
    Path unmounted = Files.move(log.remote, directory.resolve("unmounted"));
    assertThatThrownBy(() -> Tables.read(log.table))
        .hasMessageContainingAll("cannot be read", "directory is not there");
    Files.move(unmounted, log.remote);
    Files.delete(copy);
    assertThatThrownBy(() -> Tables.read(log.table))
        .hasMessageContaining("missing from the hot tier and from the remote tier " + log.remote);
  }

  @ParameterizedTest
  @ValueSource(strings = {"", "full-compaction.delta-commits=1"})
  void writesPackTheirFilesWithoutTheRemote(String options) {
    TieredLog log = uploaded(options);
    log.append(10);
    log.pass();
    evictAll(log);
    log.stores.isRemoteDown = true;
    log.stores.remoteCalls.set(0);

    for (int commit = 0; commit < 12; commit++) {
      log.append(400);
    }

    assertThat(log.stores.remoteCalls.get()).isZero();
    assertThat(log.table.newestVersion().files().size()).isLessThan(20);
    log.assertHasAllRows();
  }

  @Test
  void deletesAndExplicitCompactionReadEvictedFiles() {
    TieredLog log = uploaded("");
    log.append(10);
    log.append(10);
    log.pass();
    evictAll(log);

    new RowStatement(log.table, row -> TieredLog.id(row) == 3 ? null : row, List.of()).commit();
    log.written.remove(3);
    log.table.compact(TaskRunner.SEQUENTIAL);

    assertThat(log.table.newestVersion().files()).hasSize(2);
    log.stores.isRemoteDown = true;
    Tables.assertSameRows("rows", Tables.read(log.table), log.written);
  }

  @Test
  void theStoresOwnWayOfEachCallIsKept() throws NoSuchMethodException {
    for (Method method : Storage.class.getDeclaredMethods()) {
      if (method.isDefault() && !method.getName().equals("read")) {
        assertThat(
                TieredStorage.class
                    .getMethod(method.getName(), method.getParameterTypes())
                    .getDeclaringClass())
            .as(method.getName())
            .isNotEqualTo(Storage.class);
      }
    }
  }

  @Test
  void aCostlyRemoteIsAskedForATailOnlyOnce() {
    TieredLog log = uploaded("");
    evictAll(log);
    log.stores.isRemoteCostly = true;
    AtomicInteger fetches = new AtomicInteger();
    log.stores.observer = (call, location) -> fetches.addAndGet(call.equals("fetch") ? 1 : 0);

    for (int query = 0; query < 2; query++) {
      Tables.assertSameRows("rows", Tables.read(log.table), log.written);
      assertThat(fetches.get()).isEqualTo(2);
    }
  }

  @Test
  void aFileHasNoMoreDownloadsAtOnceThanTheOptionSays() {
    TieredLog log = uploaded("remote.log.data-transfer-thread-num=1");
    Location file = Location.of(log.hotFiles(0).get(0).toPath());
    evictAll(log);
    AtomicInteger running = new AtomicInteger();
    try (InputFile input = log.table.store().storage().open(file)) {
      log.stores.observer =
          (call, location) -> {
            assertThat(running.incrementAndGet()).isEqualTo(1);
            LockSupport.parkNanos(100_000);
            running.decrementAndGet();
          };
      IntStream.range(0, 200).parallel().forEach(at -> input.read(at, 1));
    }
    assertThat(log.stores.remoteBytes.get()).isEqualTo(200);
  }

  private TieredLog uploaded(String options) {
    TieredLog log = new TieredLog(directory, options);
    log.append(1000);
    log.pass();
    return log;
  }

  private static void evictAll(TieredLog log) {
    Stream.of(0, 1)
        .flatMap(partition -> log.hotFiles(partition).stream())
        .forEach(file -> assertThat(file.delete()).isTrue());
  }

  private static long fetched(TieredLog log, List<Field> columns, Predicate filter, int rows) {
    log.stores.remoteBytes.set(0);
    assertThat(Tables.read(log.table.version(Options.EMPTY), columns, filter, 1)).hasSize(rows);
    return log.stores.remoteBytes.get();
  }
}
