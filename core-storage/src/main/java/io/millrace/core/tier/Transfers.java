package io.millrace.core.tier;

import io.millrace.core.MillraceException;
import io.millrace.core.io.Storage;
import io.millrace.core.options.Options;
import io.millrace.core.options.TierOptions;
import io.millrace.core.runtime.TaskRunner;
import io.millrace.core.runtime.Threads;
import io.millrace.core.value.Location;
import java.io.Serializable;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.stream.IntStream;
import java.util.stream.LongStream;

/** Makes copies, as many at once as the options allow, and counts those that had to be written. */
final class Transfers {
  private final Storage storage;
  private final Options options;
  private final TaskRunner runner;
  private final String description;
  private long files;
  private long bytes;

  Transfers(Storage storage, Options options, TaskRunner runner, String description) {
    this.storage = storage;
    this.options = options;
    this.runner = runner;
    this.description = description;
  }

  void make(List<Copy> copies) {
    run(copies, Copy::make);
  }

  /** Reads their sources, and fails at one that is damaged. */
  void verify(List<Copy> copies) {
    run(copies, Copy::verify);
  }

  private void run(List<Copy> copies, Step step) {
    List<Share> shares = new ArrayList<>();
    shares.addAll(
        shares(
            copies.stream().filter(Copy::isOfLog).toList(),
            options.get(TierOptions.LOG_TRANSFER_THREADS),
            step));
    shares.addAll(
        shares(
            copies.stream().filter(copy -> !copy.isOfLog()).toList(),
            options.get(TierOptions.STATE_TRANSFER_THREADS),
            step));
    TaskRunner sized =
        runner.forBytes(
            copies.stream()
                .filter(copy -> !copy.from().equals(copy.to()))
                .mapToLong(copy -> Math.max(0, copy.length()))
                .sum());
    List<long[]> written =
        shares.size() > 1 && sized.equals(TaskRunner.SEQUENTIAL)
            ? onThreads(shares)
            : sized.run(description, shares);
    for (int i = 0; i < shares.size(); i++) {
      long[] lengths = written.get(i);
      for (int j = 0; j < lengths.length && !sized.equals(TaskRunner.SEQUENTIAL); j++) {
        if (lengths[j] > 0) {
          requireSeenHere(shares.get(i).copies().get(j));
        }
      }
      files += LongStream.of(lengths).filter(length -> length > 0).count();
      bytes += LongStream.of(lengths).sum();
    }
  }

  long files() {
    return files;
  }

  long bytes() {
    return bytes;
  }

  /** A local path is another directory on each machine, unless it is a shared mount. */
  private void requireSeenHere(Copy made) {
    Location file = made.to();
    if (!storage.isCostly(file) && !storage.exists(file) && storage.exists(made.from())) {
      throw new MillraceException(
          ("Cannot copy %s to %s: an executor wrote it, but the driver does not see it. Use a"
                  + " directory that all machines share, such as one on HDFS or S3.")
              .formatted(made.from(), file));
    }
  }

  private List<Share> shares(List<Copy> copies, int threads, Step step) {
    List<Copy> bySize = copies.stream().sorted(Comparator.comparingLong(Copy::length)).toList();
    return IntStream.range(0, Math.min(threads, bySize.size()))
        .mapToObj(
            first ->
                IntStream.iterate(first, i -> i < bySize.size(), i -> i + threads)
                    .mapToObj(bySize::get)
                    .toList())
        .map(share -> new Share(storage, share, step))
        .toList();
  }

  /**
   * Waits for all of them even if one fails, so that nothing is written after the pass has ended.
   */
  private static List<long[]> onThreads(List<Share> shares) {
    List<CompletableFuture<long[]>> running =
        shares.stream()
            .map(share -> CompletableFuture.supplyAsync(share::call, Transfers::start))
            .toList();
    try {
      CompletableFuture.allOf(running.toArray(CompletableFuture<?>[]::new)).join();
    } catch (CompletionException e) {
      throw e.getCause() instanceof RuntimeException cause ? cause : e;
    }
    return running.stream().map(CompletableFuture::join).toList();
  }

  private static void start(Runnable work) {
    Threads.named("millrace-transfer").newThread(work).start();
  }

  /** Gives the number of bytes written. */
  private interface Step extends Serializable {
    long take(Copy copy, Storage storage);
  }

  private record Share(Storage storage, List<Copy> copies, Step step)
      implements TaskRunner.Task<long[]> {
    @Override
    public long[] call() {
      return copies.stream().mapToLong(copy -> step.take(copy, storage)).toArray();
    }
  }
}
