package io.millrace.core.io.objects;

import java.io.IOException;
import java.io.InterruptedIOException;
import java.util.concurrent.ThreadLocalRandom;

/** Repeats a request after throttling, a time-out, a server's error or a conflict. */
public record Retries(int limit, long firstPauseMillis) {
  private static final long MAX_PAUSE_MILLIS = 10_000;

  /** The pauses double, and are drawn at random so that rivals drift apart. */
  public <T> T call(Request<T> request) throws IOException {
    long pause = firstPauseMillis;
    for (int retry = 0; ; retry++) {
      try {
        return request.send();
      } catch (IOException e) {
        if (retry >= limit || (e instanceof StoreFailure failure && !failure.mayPass())) {
          throw e;
        }
      }
      try {
        Thread.sleep(ThreadLocalRandom.current().nextLong(pause / 2, pause + 1));
      } catch (InterruptedException e) {
        Thread.currentThread().interrupt();
        throw new InterruptedIOException("interrupted");
      }
      pause = Math.min(2 * pause, MAX_PAUSE_MILLIS);
    }
  }

  public void run(Action action) throws IOException {
    call(
        () -> {
          action.send();
          return true;
        });
  }

  /** A request with an answer. */
  public interface Request<T> {
    T send() throws IOException;
  }

  /** A request without one. */
  public interface Action {
    void send() throws IOException;
  }
}
