package io.millrace.core.tier;

import io.millrace.core.MillraceException;
import io.millrace.core.io.Storage;
import io.millrace.core.options.Option;
import io.millrace.core.options.Options;
import io.millrace.core.options.TierOptions;
import io.millrace.core.runtime.TaskRunner;
import io.millrace.core.runtime.Threads;
import io.millrace.core.value.Location;
import java.io.Serializable;
import java.util.Comparator;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.Executor;
import java.util.stream.Stream;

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

  private void run(List<Copy> copies, Action step) {
    run(copies.stream().filter(Copy::isOfLog), TierOptions.LOG_TRANSFER_THREADS, step);
    run(copies.stream().filter(copy -> !copy.isOfLog()), TierOptions.STATE_TRANSFER_THREADS, step);
  }

  private void run(Stream<Copy> some, Option<Integer> threads, Action step) {
    List<Copy> copies = some.sorted(Comparator.comparingLong(Copy::length)).toList();
    TaskRunner sized =
        runner.forBytes(
            copies.stream()
                .filter(copy -> !copy.from().equals(copy.to()))
                .mapToLong(copy -> Math.max(0, copy.length()))
                .sum());
    boolean isHere = sized.isLocal();
    Storage sent = storage;
    List<Long> written =
        (isHere ? new OnThreads() : sized)
            .map(description, copies, options.get(threads), copy -> step.take(copy, sent));
    for (int i = 0; i < copies.size(); i++) {
      if (written.get(i) > 0) {
        if (!isHere) {
          requireSeenHere(copies.get(i));
        }
        files++;
        bytes += written.get(i);
      }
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

  /** Gives the number of bytes written. */
  private interface Action extends Serializable {
    long take(Copy copy, Storage storage);
  }

  /** Waits for all tasks even if one fails, so that nothing is written after the pass has ended. */
  private static final class OnThreads implements TaskRunner {
    @Override
    public <T> List<T> run(String description, List<? extends Task<T>> tasks) {
      if (tasks.size() == 1) {
        return SEQUENTIAL.run(description, tasks);
      }
      Executor threads = work -> Threads.named("millrace-transfer").newThread(work).start();
      List<CompletableFuture<T>> running =
          tasks.stream().map(task -> CompletableFuture.supplyAsync(task::call, threads)).toList();
      try {
        CompletableFuture.allOf(running.toArray(CompletableFuture<?>[]::new)).join();
      } catch (CompletionException e) {
        throw e.getCause() instanceof RuntimeException cause ? cause : e;
      }
      return running.stream().map(CompletableFuture::join).toList();
    }
  }
}
