package io.millrace.core.io.objects;

import io.millrace.core.MillraceException;
import io.millrace.core.options.Option;
import io.millrace.core.runtime.Retry;
import java.io.Closeable;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import org.apache.commons.lang3.function.FailableRunnable;
import org.apache.hadoop.conf.Configuration;
import org.jspecify.annotations.Nullable;

/**
 * One bucket. Each abstract method is one request, may be repeated, and is safe on any thread. A
 * failure is a {@link StoreFailure}, or a plain {@link IOException} if the reply broke off.
 */
public abstract class ObjectStore implements Closeable {
  /** The metadata entry by which a writer knows its own object. */
  static final String WRITER = "millrace-put";

  /** The most keys that one request lists or deletes. */
  private static final int PAGE_KEYS = 1000;

  private static final Duration LONGEST_PAUSE = Duration.ofSeconds(10);

  final int pageKeys;
  final boolean listsByMarker;
  private final Retry retry;

  /** The settings of Hadoop's connectors differ only in their prefix. */
  ObjectStore(Configuration settings, String prefix, Option<Integer> retries, Duration firstPause) {
    pageKeys = Math.min(PAGE_KEYS, settings.getInt(prefix + "paging.maximum", PAGE_KEYS));
    listsByMarker = settings.getInt(prefix + "list.version", 2) == 1;
    retry =
        Retry.upTo(1L + settings.getInt(retries.key(), retries.defaultValue()))
            .pausing(firstPause, LONGEST_PAUSE);
  }

  public abstract Optional<Head> head(String key) throws IOException;

  public abstract Optional<byte[]> get(String key) throws IOException;

  /** Begins to fetch at least one byte; empty if there is no such object. */
  public abstract Optional<Download> get(String key, long position, int count) throws IOException;

  public abstract void put(String key, byte[] content) throws IOException;

  /** Asks the store to refuse it if the key is taken. {@code writer} is stored with the object. */
  abstract void putIfAbsent(String key, byte[] content, String writer) throws IOException;

  /** Why the bucket is known not to honour {@link #putIfAbsent}. */
  Optional<String> conditionFault() throws IOException {
    return Optional.empty();
  }

  /** An object that appears when the stream is closed. It repeats its own requests. */
  public abstract Upload upload(String key) throws IOException;

  /** One page of the keys with a prefix: up to the next delimiter, or else all of them. */
  abstract Page list(String prefix, @Nullable String delimiter, @Nullable String token)
      throws IOException;

  /** The same by the first version of the request, which goes on after a name. */
  abstract Page listAfter(String prefix, @Nullable String delimiter, @Nullable String marker)
      throws IOException;

  public abstract void delete(String key) throws IOException;

  /** Deletes up to a page of objects. */
  public abstract void delete(List<String> keys) throws IOException;

  /** Repeats a request after throttling, a time-out, a server's error or a conflict. */
  public final <T> T call(Retry.Work<T, IOException> request) throws IOException {
    try {
      return retry.call(request, StoreFailure::mayPass);
    } catch (MillraceException e) {
      if (e.getCause() instanceof InterruptedException) {
        throw StoreFailure.interrupted();
      }
      throw e;
    }
  }

  public final void run(FailableRunnable<IOException> request) throws IOException {
    call(
        () -> {
          request.run();
          return true;
        });
  }

  /** Empty if the store answers that there is no such object. */
  static <T> Optional<T> find(Retry.Work<T, IOException> request) throws IOException {
    try {
      return Optional.of(request.run());
    } catch (StoreFailure e) {
      if (e.isAnswer(StoreFailure.NO_SUCH_KEY)) {
        return Optional.empty();
      }
      throw e;
    }
  }

  /** What is known of an object without reading it. A listing does not give the writer. */
  public record Head(String key, long length, long modifiedMillis, @Nullable String writer) {}

  /**
   * Part of a listing.
   *
   * @param next the token or marker for the rest, if the store gave one
   */
  public record Page(
      List<Head> objects, List<String> prefixes, boolean isTruncated, @Nullable String next) {}
}
