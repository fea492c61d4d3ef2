package io.millrace.core.maintenance.expire;

import static io.millrace.core.maintenance.expire.Upkept.KEYED;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.millrace.core.MillraceException;
import io.millrace.core.api.Table;
import io.millrace.core.commit.Overwrite;
import io.millrace.core.maintenance.Branches;
import io.millrace.core.maintenance.Expiry;
import io.millrace.core.maintenance.FastForward;
import io.millrace.core.maintenance.IndexRewrite;
import io.millrace.core.maintenance.Rollback;
import io.millrace.core.maintenance.Tags;
import io.millrace.core.metadata.BinaryRow;
import io.millrace.core.metadata.ManifestEntry;
import io.millrace.core.metadata.Snapshot;
import io.millrace.core.metadata.Tag;
import io.millrace.core.options.Options;
import io.millrace.core.runtime.TaskRunner;
import io.millrace.core.store.BranchStore;
import io.millrace.core.testing.InMemory;
import io.millrace.core.testing.PaimonRows;
import io.millrace.core.testing.PaimonTable;
import io.millrace.core.testing.Rows;
import io.millrace.core.testing.Tables;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.FileTime;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.UUID;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Tags, branches, rollbacks, orphans and new indexes, and how expiry gets on with them. */
class VersionsUpkeepTest {
  @TempDir(factory = InMemory.class)
  Path directory;

  @Test
  void orphanRemovalClearsAwayWhatADropLeftInACrash() throws Exception {
    Upkept t = Upkept.create(directory.resolve("shop.db/t"), "");
    List<Path> dead = new ArrayList<>();
    List<Path> others = new ArrayList<>();
    for (String place : List.of("", "shop.db", "shop.db/t/branch")) {
      dead.add(bin(place, UUID.randomUUID(), Duration.ofHours(2)));
      others.add(bin(place, UUID.randomUUID(), Duration.ofMinutes(1)));
      others.add(bin(place, "by-a-user", Duration.ofHours(2)));
    }
    Expiry expiry = new Expiry(t.table().store());
    long now = System.currentTimeMillis();

    expiry.removeOrphans(now, true, TaskRunner.SEQUENTIAL);
    expiry.removeOrphans(now - Duration.ofDays(1).toMillis(), false, TaskRunner.SEQUENTIAL);
    assertThat(dead).allMatch(Files::exists);
    expiry.removeOrphans(now, false, TaskRunner.SEQUENTIAL);

    assertThat(dead).noneMatch(Files::exists);
    assertThat(others).allMatch(Files::exists);
  }

  @Test
  void paimonUsesOurTagsBranchesAndRollbacks() throws Exception {
    Upkept t = create(KEYED);
    t.write(1, 2);
    List<List<Object>> tagged = Tables.read(t.table());
    new Tags(t.table().store()).create("a b%", null, Duration.ofMillis(86_400_500));
    new Branches(t.table().store()).create("dev", "a b%");
    t.write(3, 6);
    new Tags(t.table().store()).create("later", null, null);
    Upkept.keep(t.table(), 1);

    assertThat(t.paimon().inPaimon().tagManager().getOrThrow("a b%").getTagTimeRetained())
        .isEqualTo(Duration.ofMillis(86_400_500));
    assertThat(t.readInPaimon("main", Map.of("scan.tag-name", "a b%"))).hasSameElementsAs(tagged);
    assertThat(t.readInPaimon("dev", Map.of())).hasSameElementsAs(tagged);
    new Rollback(t.table().store()).toTag("a b%");
    assertThat(t.table().store().tags().names()).contains("a b%", "later");
    assertThat(t.paimon().readInPaimon()).hasSameElementsAs(tagged);
    t.paimon().insert(List.of(Rows.of(5, 5, 5)));
    assertThat(Tables.read(t.table())).hasSize(tagged.size() + 1);
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void aRollbackThatHaltsHasHappenedOrNot(boolean hasExpired) throws Exception {
    Upkept t = create("write-only=true");
    t.write(1, 3);
    new Tags(t.table().store()).create("one", 1L, null);
    new Tags(t.table().store()).create("three", 3L, null);
    Upkept.keep(t.table(), hasExpired ? 2 : 3);
    t.haltAtEachStep(
        directory,
        table -> new Rollback(table.store()).toTag("one"),
        halted -> {
          long latest = halted.table().store().commitLog().latest().orElseThrow().id();
          halted.assertWhole();
          assertThat(halted.paimon().inPaimon().snapshotManager().latestSnapshot().id())
              .isEqualTo(latest);
          assertThat(Tables.read(halted.table())).hasSize(latest == 3 ? 6 : 2);
          new Rollback(halted.table().store()).toTag("one");
          Upkept.keep(halted.table(), 1);
          assertThat(Tables.read(halted.table())).hasSameElementsAs(Upkept.rows(1));
          assertThat(Upkept.read(halted.table(), "scan.tag-name", "three")).hasSize(6);
        });
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void aFastForwardThatHaltsCanBeRepeated(boolean hasLostItsStart) throws Exception {
    Upkept t = create("write-only=true");
    t.write(1, 1);
    new Tags(t.table().store()).create("one", null, null);
    new Branches(t.table().store()).create("dev", "one");
    Overwrite.ofAll().commit(t.table().newOverwrite(Options.EMPTY));
    t.write(2, 3);
    Table dev = t.table().onBranch("dev");
    IntStream.of(4, 5, 6).forEach(value -> Tables.write(dev, Upkept.rows(value)));
    Upkept.keep(dev, hasLostItsStart ? 2 : 4);
    List<List<Object>> rows = Tables.read(dev);
    t.haltAtEachStep(
        directory,
        table -> new FastForward(table.store(), "dev").run(true),
        halted -> {
          halted.assertWhole();
          assertThat(halted.table().store().commitLog().latest()).isPresent();
          new FastForward(halted.table().store(), "dev").run(true);
          new Branches(halted.table().store()).delete(List.of("dev"));
          new Tags(halted.table().store()).delete(List.of("one"));
          Upkept.keep(halted.table(), 1);
          assertThat(Tables.read(halted.table())).hasSameElementsAs(rows);
        });
    new FastForward(t.table().store(), "dev").run(true);
    t.paimon().insert(List.of(Rows.of(5, 5, 5)));
    assertThat(t.paimon().readInPaimon()).hasSize(rows.size() + 1).containsAll(rows);
  }

  @Test
  void aStalledWriterDoesNotTakeAnExpiredId() throws Exception {
    Upkept t = create(Upkept.KEEP_TWO);
    t.write(1, 1);
    AtomicBoolean stalls = new AtomicBoolean(true);
    Tables.write(
        t.observed(
            (call, file) -> {
              if (call.equals("putIfAbsent") && stalls.getAndSet(false)) {
                t.write(2, 5);
                // As if the process that expired them had died before it moved the hint.
                t.table().store().snapshots().hintEarliest(2);
              }
            }),
        Upkept.rows(6));
    assertThat(Tables.read(t.table())).hasSize(12);
  }

  @Test
  void orphansAreOnlyOldFilesOfKnownKindsThatNothingUses() throws Exception {
    Upkept t = create(KEYED);
    t.write(1, 2);
    t.paimon().inPaimon().rollbackTo(1);
    Path root = t.paimon().directory();
    List<Path> foreign =
        Stream.of(
                "p=0/bucket-0/notes.txt",
                "manifest/README",
                "millrace/bucket-0/data-" + new UUID(1, 1) + "-0.parquet")
            .map(root::resolve)
            .toList();
    for (Path file : foreign) {
      Files.createDirectories(file.getParent());
      Files.writeString(file, "mine");
    }
    Set<String> before = t.stored();
    Expiry expiry = new Expiry(t.table().store());
    assertThat(expiry.removeOrphans(0, false, TaskRunner.SEQUENTIAL).count()).isZero();
    assertThatThrownBy(() -> expiry.removeOrphans(Long.MAX_VALUE, false, TaskRunner.SEQUENTIAL))
        .hasMessageContaining("future");
    assertThat(removeOrphans(t, true)).isEqualTo(4);
    Path list =
        root.resolve("manifest")
            .resolve(
                t.table().store().commitLog().latest().orElseThrow().manifests().delta().name());
    Path aside = Files.move(list, directory.resolve("aside"));
    assertThatThrownBy(() -> removeOrphans(t, false)).hasMessageContaining("is missing");
    Files.move(aside, list);
    assertThat(t.stored()).isEqualTo(before);

    assertThat(removeOrphans(t, false)).isEqualTo(4);
    for (Path file : foreign) {
      Files.delete(file);
    }
    t.assertExactFiles();
  }

  @Test
  void newIndexesKeepFilesVectorsAndOrder() throws Exception {
    Upkept t = create("deletion-vectors.enabled=true;write-only=true");
    List<List<Object>> rows = IntStream.range(0, 9).mapToObj(i -> Rows.of(0, i, i % 3)).toList();
    Tables.write(t.table(), rows);
    ManifestEntry file = t.table().newestVersion().files().get(0);
    t.paimon().mask(file, 1);
    Set<BinaryRow> partitions = Set.of(file.bucket().partition());
    for (String column : List.of("v", "k", "v")) {
      t.paimon().alter("file-index.bitmap.columns=" + column);
      IndexRewrite rewrite = new IndexRewrite(t.table().store(), TaskRunner.SEQUENTIAL);
      assertThat(rewrite.run(partitions))
          .singleElement()
          .satisfies(entry -> assertThat(entry.file().name()).isEqualTo(file.file().name()));
      assertThat(rewrite.run(partitions)).isEmpty();
    }
    Upkept.keep(t.table(), 1);
    t.assertExactFiles();
    org.apache.paimon.table.FileStoreTable paimon = t.paimon().inPaimon();
    org.apache.paimon.table.source.ReadBuilder read =
        paimon
            .newReadBuilder()
            .withFilter(
                new org.apache.paimon.predicate.PredicateBuilder(paimon.rowType()).equal(2, 1));
    assertThat(
            PaimonRows.drain(
                PaimonTable.FIELDS, read.newRead().createReader(read.newScan().plan())))
        .containsExactly(rows.get(4), rows.get(7));
  }

  @Test
  void partitionsExpireAfterCommitsAtTheirInterval() throws Exception {
    Upkept t = create("partition.expiration-time=30 d;partition.timestamp-formatter=yyyyMMdd");
    Tables.write(
        t.table(),
        List.of(
            Rows.of(20200101, 1, 1),
            Rows.of(29990101, 2, 2),
            Rows.of(7, 3, 3),
            Rows.of(null, 4, 4)));
    Tables.write(t.table(), List.of(Rows.of(20200102, 5, 5)));
    assertThat(Tables.read(t.table())).hasSize(5);
    Files.setLastModifiedTime(
        t.paimon().directory().resolve("millrace/partitions-checked"),
        java.nio.file.attribute.FileTime.fromMillis(0));
    Tables.write(t.table(), List.of(Rows.of(29990101, 6, 6)));
    assertThat(t.paimon().readInPaimon())
        .extracting(row -> row.get(1))
        .containsExactlyInAnyOrderElementsOf(Rows.of(2, 3, 4, 6));
  }

  /** Whatever is done, each version keeps its rows; and expiry and tags leave no file behind. */
  @ParameterizedTest
  @ValueSource(longs = {1, 2, 3, 4})
  void everyVersionKeepsItsRows(long seed) throws Exception {
    Random random = new Random(seed + Long.getLong("upkeep.seed", 0));
    Upkept t = create(KEYED + (seed % 2 == 0 ? "deletion-vectors.enabled=true" : ""));
    Map<Snapshot.Manifests, List<List<Object>>> seen = new HashMap<>();
    t.write(1, 2);
    Set<String> orphans = Set.of();
    for (int step = 0; step < Integer.getInteger("upkeep.steps", 40); step++) {
      boolean mayOrphan = change(random, t, pick(random, t.branches()), step);
      Set<String> needed = t.needed();
      Set<String> stored = t.stored();
      assertThat(without(needed, stored)).as("lost in step %d", step).isEmpty();
      if (!mayOrphan) {
        assertThat(without(without(stored, needed), orphans)).as("left in step %d", step).isEmpty();
      }
      orphans = without(stored, needed);
      for (Table each : t.branches()) {
        Snapshot latest = each.store().commitLog().latest().orElseThrow();
        assertThat(Tables.read(each))
            .hasSameElementsAs(seen.computeIfAbsent(latest.manifests(), key -> Tables.read(each)));
      }
    }
    for (Table each : t.branches()) {
      // With vectors, Paimon hides the level 0 that a rollback can end on, until the next write.
      Tables.write(each, Upkept.rows(1));
      assertThat(t.readInPaimon(each.branch(), Map.of())).hasSameElementsAs(Tables.read(each));
    }
  }

  /** Whether the change may leave orphans. */
  private static boolean change(Random random, Upkept t, Table branch, int step) {
    List<String> tags = branch.store().tags().visible().stream().map(Tag::name).toList();
    boolean isMain = branch.branch().equals(BranchStore.MAIN);
    int choice = random.nextInt(20);
    if (choice < 4 || branch.store().snapshots().ids().size() > 8) {
      Upkept.keep(branch, 1 + random.nextInt(4));
    } else if (choice < 6) {
      new Tags(branch.store())
          .create("t" + step, pick(random, branch.store().snapshots().ids()), null);
    } else if (choice < 8 && !tags.isEmpty()) {
      new Tags(branch.store()).delete(List.of(pick(random, tags)));
    } else if (choice < 10 && !tags.isEmpty() && t.branches().size() < 3) {
      new Branches(branch.store()).create("b" + step, pick(random, tags));
    } else if (choice == 10 && !tags.isEmpty()) {
      new Rollback(branch.store()).toTag(pick(random, tags));
    } else if (choice == 14 || choice == 15) {
      new Rollback(branch.store()).toSnapshot(pick(random, branch.store().snapshots().ids()));
    } else if (choice == 11 && !isMain) {
      try {
        new FastForward(t.table().store(), branch.branch()).run(random.nextBoolean());
        assertThat(Tables.read(t.table())).hasSameElementsAs(Tables.read(branch));
      } catch (MillraceException e) {
        assertThat(e).hasMessageContaining("force => true");
      }
      return true;
    } else if (choice == 12 && !isMain) {
      new Branches(branch.store()).delete(List.of(branch.branch()));
      return true;
    } else if (choice == 13) {
      removeOrphans(t, false);
    } else {
      Tables.write(branch, Upkept.rows(random.nextInt(8)));
    }
    return false;
  }

  private static Set<String> without(Set<String> names, Set<String> others) {
    return names.stream().filter(name -> !others.contains(name)).collect(Collectors.toSet());
  }

  private static <T> T pick(Random random, List<T> items) {
    return items.get(random.nextInt(items.size()));
  }

  private static long removeOrphans(Upkept t, boolean isDryRun) {
    return new Orphans(t.table().store(), false)
        .remove(Long.MAX_VALUE, isDryRun, TaskRunner.SEQUENTIAL)
        .count();
  }

  private Upkept create(String options) throws Exception {
    return Upkept.create(directory.resolve("t"), options);
  }

  private Path bin(String place, Object id, Duration age) throws Exception {
    Path bin = directory.resolve(place).resolve("$dropped-" + id);
    Files.writeString(Files.createDirectories(bin.resolve("content")).resolve("file"), "rows");
    return Files.setLastModifiedTime(bin, FileTime.from(Instant.now().minus(age)));
  }
}
