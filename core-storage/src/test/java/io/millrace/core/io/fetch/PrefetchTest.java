package io.millrace.core.io.fetch;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.millrace.core.MillraceException;
import io.millrace.core.io.InputFile;
import io.millrace.core.io.LocalStorage;
import io.millrace.core.io.Request;
import io.millrace.core.testing.CostlyFile;
import io.millrace.core.value.Location;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.SplittableRandom;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CountDownLatch;
import java.util.function.LongConsumer;
import java.util.stream.IntStream;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The requests that announcements lead to, on a file of random bytes. */
class PrefetchTest {
  private static final int KB = 1024;
  private static final int MB = 1024 * KB;
  private static final byte[] CONTENT = new byte[20 * MB];

  @TempDir static Path directory;
  private static Location location;

  private final CostlyFile.Counts counts = new CostlyFile.Counts();

  @BeforeAll
  static void writeFile() throws IOException {
    new SplittableRandom(1).nextBytes(CONTENT);
    location = Location.of(Files.write(directory.resolve("data"), CONTENT));
  }

  @Test
  void smallGapsAreClosedAndWideOnesAreNot() {
    try (InputFile file = open(64 * MB)) {
      Prefetch.start(
          file,
          ranges -> List.of(0, 2 * KB, 100 * KB, 5 * MB).forEach(at -> ranges.add(0, at, at + KB)));
      List.of(0, 2 * KB, 100 * KB, 5 * MB).forEach(at -> assertReads(file, at, KB));
    }

    assertThat(counts.requests).hasValue(2);
    assertThat(counts.bytes).hasValue(102 * KB);
  }

  @Test
  void scatteredRangesTakeFewRequestsAsFarAsMemoryAllows() {
    for (int memory : List.of(64 * MB, 4 * MB)) {
      counts.bytes.set(0);
      try (InputFile file = open(memory)) {
        Prefetch.start(file, ranges -> steps(2 * MB).forEach(at -> ranges.add(0, at, at + KB)));
        steps(2 * MB).forEach(at -> assertReads(file, at, KB));
      }
      assertThat(counts.requests.getAndSet(0)).isEqualTo(memory > CONTENT.length ? 2 : 9);
      assertThat(counts.bytes.get()).isLessThan(memory);
    }
  }

  @Test
  void recurringGapsAddOnlyAShareOfWhatIsWanted() {
    try (InputFile file = open(64 * MB)) {
      Prefetch.start(
          file,
          ranges -> {
            ranges.keepGaps();
            steps(100 * KB).forEach(at -> ranges.add(at, at, at + 10 * KB));
          });
      steps(100 * KB).forEach(at -> assertReads(file, at, 10 * KB));
    }

    assertThat(counts.bytes.get()).isLessThan(CONTENT.length / 7);
  }

  @Test
  void aFileLargerThanMemoryIsFetchedOnceAndNeverFarAhead() {
    try (InputFile file = open(4 * MB)) {
      LongConsumer progress =
          Prefetch.start(
              file, ranges -> steps(64 * KB).forEach(at -> ranges.add(at, at, at + 64 * KB)));
      steps(64 * KB)
          .forEach(
              at -> {
                progress.accept(at);
                assertReads(file, at, 64 * KB);
                assertThat(counts.bytes.get() - at).isLessThanOrEqualTo(4 * MB);
              });
      assertThat(counts.requests).hasValue(20);
      assertThat(counts.bytes).hasValue(CONTENT.length);

      assertReads(file, 0, KB);
      assertThat(counts.requests).as("the start is no longer held").hasValue(21);
    }
  }

  @Test
  void anyReadIsRightWhateverWasAnnounced() {
    SplittableRandom random = new SplittableRandom(2);
    try (InputFile file = open(2 * MB)) {
      for (int round = 0; round < 100; round++) {
        int at = random.nextInt(CONTENT.length - MB);
        Prefetch.start(
            file,
            ranges ->
                random
                    .ints(5, at - MB, at + 2 * MB)
                    .forEach(from -> ranges.add(from, from, from + 200 * KB)));
        assertReads(file, at, random.nextInt(MB));
      }
    }
  }

  @Test
  void aFailureInTheBackgroundNamesTheFile() {
    counts.duringRequest =
        file -> {
          throw new IllegalStateException("connection reset");
        };
    try (InputFile file = open(MB)) {
      Prefetch.start(file, ranges -> ranges.add(0, 0, KB));

      assertThatThrownBy(() -> file.read(0, KB))
          .isInstanceOf(MillraceException.class)
          .hasMessageContainingAll(location.toString(), "connection reset");
    }
  }

  @Test
  void closingWithdrawsWaitingRequestsAndOutlastsRunningOnes() throws InterruptedException {
    CountDownLatch begun = new CountDownLatch(Request.MAX_AT_ONCE);
    CompletableFuture<Boolean> answer = new CompletableFuture<>();
    counts.duringRequest =
        file -> {
          begun.countDown();
          answer.join();
        };
    InputFile file = open(64 * MB);
    Prefetch.start(
        file,
        ranges -> {
          ranges.keepGaps();
          steps(100 * KB).forEach(at -> ranges.add(at, at, at + KB));
        });
    begun.await();

    Thread closer = new Thread(file::close);
    closer.start();
    while (closer.isAlive() && closer.getState() != Thread.State.WAITING) {
      Thread.sleep(1);
    }
    int openWhileRunning = counts.open.get();
    answer.complete(true);
    closer.join();

    assertThat(openWhileRunning).isOne();
    assertThat(counts.requests).hasValue(Request.MAX_AT_ONCE);
    assertThat(counts.running).hasValue(0);
    assertThat(counts.open).hasValue(0);
  }

  private InputFile open(int memory) {
    return new Prefetcher(memory)
        .open(new CostlyFile(new LocalStorage(false).open(location), counts), ranges -> {});
  }

  private static IntStream steps(int bytes) {
    return IntStream.range(0, CONTENT.length / bytes).map(step -> step * bytes);
  }

  private static void assertReads(InputFile file, int at, int length) {
    assertThat(Arrays.mismatch(file.read(at, length), 0, length, CONTENT, at, at + length))
        .isEqualTo(-1);
  }
}
