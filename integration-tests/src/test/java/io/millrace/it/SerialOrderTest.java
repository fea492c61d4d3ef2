package io.millrace.it;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowable;

import java.util.BitSet;
import java.util.Comparator;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Queue;
import java.util.Random;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.function.UnaryOperator;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.spark.sql.SparkSession;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/**
 * Runs random statements, rollbacks, expiry and orphan removal from several threads. What each
 * thread reads must be the result of some order of the statements that were acknowledged.
 */
class SerialOrderTest extends SqlTest {
  private static final int SEEDS = Integer.getInteger("millrace.seeds", 1);
  private static final int THREADS = 3;
  private static final int STEPS = Integer.getInteger("millrace.steps", 8);
  private static final int KEYS = 3;

  /** The failures that the manual allows beside other writers, which change nothing. */
  private static final String REFUSED =
      "(?s).*(Nothing was committed|is missing|has expired|has no tag|other writers changed).*";

  private final AtomicLong clock = new AtomicLong();
  private final Queue<Event> events = new ConcurrentLinkedQueue<>();
  private final Map<String, List<Pair>> tagged = new ConcurrentHashMap<>();
  private boolean hasKey;

  @ParameterizedTest
  @ValueSource(
      strings = {
        "'primary-key'='k'",
        "'compaction.min.file-num'='2'",
        "'primary-key'='k', 'bucket'='2', 'deletion-vectors.enabled'='true'"
      })
  void theResultIsThatOfSomeOrder(String properties) {
    hasKey = properties.contains("primary-key");
    for (int seed = 0; seed < SEEDS; seed++) {
      events.clear();
      tagged.clear();
      sql(
          "CREATE TABLE t (k INT, n INT) TBLPROPERTIES (%s)".formatted(properties),
          "INSERT INTO t VALUES (0, 0)");
      tag("first");
      long first = 31L * seed + properties.hashCode();
      IntStream.range(0, THREADS)
          .mapToObj(
              thread ->
                  CompletableFuture.runAsync(
                      () -> play(new Random(first * THREADS + thread), thread),
                      work -> new Thread(work).start()))
          .toList()
          .forEach(CompletableFuture::join);
      sql("CALL sys.expire_snapshots('t', retain_max => 1, retain_min => 1)");
      read();

      List<Event> all =
          events.stream()
              .filter(event -> !mayHaveSeenALaterAppend(event))
              .sorted(Comparator.comparingLong(Event::start))
              .toList();
      assertThat(hasOrder(all, new BitSet(), List.of(new Pair(0, 0)), new HashSet<>()))
          .withFailMessage(
              () ->
                  "No order explains:\n"
                      + all.stream().map(Event::toString).collect(Collectors.joining("\n")))
          .isTrue();
      assertThat(all).hasSizeGreaterThan(THREADS * STEPS / 2);
      tagged.forEach(
          (tag, rows) -> assertThat(rowsOf("t VERSION AS OF '" + tag + "'")).isEqualTo(rows));
      sql("DROP TABLE t");
    }
  }

  private void play(Random random, int thread) {
    SparkSession.setActiveSession(spark);
    for (int step = 1; step <= STEPS; step++) {
      int unique = 1000 * (THREADS * step + thread);
      unlessRefused(() -> act(random, new Pair(random.nextInt(KEYS), unique)));
      if (random.nextBoolean()) {
        unlessRefused(() -> read());
      }
    }
  }

  private void act(Random random, Pair row) {
    Predicate<Pair> hit = old -> old.k == row.k;
    String merge = "MERGE INTO t USING (SELECT %d k, %d n) s ON t.k = s.k ".formatted(row.k, row.n);
    switch (random.nextInt(12)) {
      case 0 ->
          run(
              "INSERT INTO t VALUES (%d, %d)".formatted(row.k, row.n),
              rows -> insert(rows, List.of(row)));
      case 1 -> run("UPDATE t SET n = n + 1 WHERE k = " + row.k, rows -> raise(rows, hit));
      case 2 ->
          run(
              "DELETE FROM t WHERE k = " + row.k,
              rows -> rows.stream().filter(hit.negate()).toList());
      case 3 ->
          run(
              merge + "WHEN NOT MATCHED THEN INSERT *",
              rows -> rows.stream().anyMatch(hit) ? rows : insert(rows, List.of(row)));
      case 4 ->
          run(
              merge + "WHEN MATCHED THEN UPDATE SET n = t.n + 1 WHEN NOT MATCHED THEN INSERT *",
              rows -> rows.stream().anyMatch(hit) ? raise(rows, hit) : insert(rows, List.of(row)));
      case 5 ->
          run(
              "INSERT INTO t SELECT k, n + 1 FROM t WHERE k = " + row.k,
              rows -> insert(rows, raise(rows.stream().filter(hit).toList(), hit)));
      case 6 -> run("INSERT OVERWRITE t SELECT k, n + 1 FROM t", rows -> raise(rows, old -> true));
      case 7 -> {
        List<String> tags = tagged.keySet().stream().sorted().toList();
        String tag = tags.get(random.nextInt(tags.size()));
        run("CALL sys.rollback('t', tag => '%s')".formatted(tag), rows -> tagged.get(tag));
      }
      case 8 -> tag("tag" + row.n);
      case 9 ->
          run("CALL sys.expire_snapshots('t', retain_max => 2, retain_min => 2)", rows -> rows);
      case 10 ->
          run(
              "CALL sys.remove_orphan_files('t', '%s')"
                  .formatted(spark.sql("SELECT string(now())").head().getString(0)),
              rows -> rows);
      default -> run("CALL sys.compact('t')", rows -> rows);
    }
  }

  private void run(String statement, UnaryOperator<List<Pair>> effect) {
    long start = clock.incrementAndGet();
    spark.sql(statement).collectAsList();
    events.add(
        new Event(
            start,
            clock.incrementAndGet(),
            statement,
            rows -> Optional.of(sorted(effect.apply(rows).stream()))));
  }

  private void read() {
    long start = clock.incrementAndGet();
    saw(start, rowsOf("t"));
  }

  private void tag(String name) {
    long start = clock.incrementAndGet();
    spark.sql("CALL sys.create_tag('t', '%s')".formatted(name)).collectAsList();
    List<Pair> rows = rowsOf("t VERSION AS OF '" + name + "'");
    tagged.put(name, rows);
    saw(start, rows);
  }

  private void saw(long start, List<Pair> seen) {
    events.add(
        new Event(
            start,
            clock.incrementAndGet(),
            "saw " + seen,
            rows -> Optional.of(rows).filter(seen::equals)));
  }

  /**
   * A statement counts as earlier than the plain appends that it let pass, though they were there
   * to be read before it was.
   */
  private boolean mayHaveSeenALaterAppend(Event read) {
    return !hasKey
        && read.text.startsWith("saw")
        && events.stream()
            .filter(
                statement ->
                    statement.text.matches("(UPDATE|DELETE|MERGE|INSERT INTO t SELECT).*")
                        && statement.overlaps(read))
            .anyMatch(
                statement ->
                    events.stream()
                        .anyMatch(
                            append ->
                                append.text.contains("VALUES") && append.overlaps(statement)));
  }

  /** Tries as the next each event before whose start no other that is left had ended. */
  private static boolean hasOrder(
      List<Event> all, BitSet done, List<Pair> rows, Set<List<Object>> tried) {
    int[] left = IntStream.range(0, all.size()).filter(i -> !done.get(i)).toArray();
    long firstEnd = IntStream.of(left).mapToLong(i -> all.get(i).end).min().orElse(0);
    return left.length == 0
        || (tried.add(List.of(done, rows))
            && IntStream.of(left)
                .filter(i -> all.get(i).start < firstEnd)
                .anyMatch(
                    i -> {
                      BitSet more = (BitSet) done.clone();
                      more.set(i);
                      return all.get(i)
                          .step
                          .apply(rows)
                          .filter(next -> hasOrder(all, more, next, tried))
                          .isPresent();
                    }));
  }

  private List<Pair> insert(List<Pair> rows, List<Pair> added) {
    Predicate<Pair> stays = old -> !hasKey || added.stream().noneMatch(row -> row.k == old.k);
    return Stream.concat(rows.stream().filter(stays), added.stream()).toList();
  }

  private static List<Pair> raise(List<Pair> rows, Predicate<Pair> hit) {
    return rows.stream().map(row -> hit.test(row) ? new Pair(row.k, row.n + 1) : row).toList();
  }

  private List<Pair> rowsOf(String source) {
    return sorted(
        spark.sql("SELECT k, n FROM " + source).collectAsList().stream()
            .map(row -> new Pair(row.getInt(0), row.getInt(1))));
  }

  private static List<Pair> sorted(Stream<Pair> rows) {
    return rows.sorted(Comparator.comparingInt(Pair::k).thenComparingInt(Pair::n)).toList();
  }

  private static void unlessRefused(Runnable work) {
    Throwable failure = catchThrowable(work::run);
    if (failure != null && !String.valueOf(failure.getMessage()).matches(REFUSED)) {
      throw new AssertionError(failure);
    }
  }

  private record Pair(int k, int n) {}

  /** {@code step} gives the rows afterwards, or nothing if the event cannot have met these. */
  private record Event(
      long start, long end, String text, Function<List<Pair>, Optional<List<Pair>>> step) {
    boolean overlaps(Event other) {
      return start < other.end && other.start < end;
    }

    @Override
    public String toString() {
      return "%d..%d %s".formatted(start, end, text);
    }
  }
}
