package io.millrace.core.io.objects;

import java.io.Closeable;
import java.io.IOException;
import java.io.OutputStream;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * One bucket. Each call is one request, may be repeated, and is safe on any thread. A failure is a
 * {@link StoreFailure}, or a plain {@link IOException} if the reply broke off.
 */
public interface ObjectStore extends Closeable {
  /** The metadata entry by which a writer knows its own object. */
  String WRITER = "millrace-put";

  /** The most keys that one request lists or deletes. */
  int PAGE_KEYS = 1000;

  Optional<Head> head(String key) throws IOException;

  Optional<byte[]> get(String key) throws IOException;

  /** Begins to fetch at least one byte; empty if there is no such object. */
  Optional<Download> get(String key, long position, int count) throws IOException;

  void put(String key, byte[] content) throws IOException;

  /** Asks the store to keep an object that exists. {@code writer} is stored with a new one. */
  Outcome putIfAbsent(String key, byte[] content, String writer) throws IOException;

  /** Why the bucket is known not to honour {@link #putIfAbsent}. */
  Optional<String> conditionFault() throws IOException;

  /** An object that appears when the stream is closed. It repeats its own requests. */
  Upload upload(String key) throws IOException;

  /** One page of the keys with a prefix: all of them, or else those up to the next slash. */
  Page list(String prefix, boolean isDeep, @Nullable String token) throws IOException;

  /** The same by the first version of the request, which goes on after a name. */
  Page listAfter(String prefix, boolean isDeep, @Nullable String marker) throws IOException;

  /** Whether the settings ask for that first version. */
  boolean listsByMarker();

  void delete(String key) throws IOException;

  /** Deletes up to a page of objects. */
  void delete(List<String> keys) throws IOException;

  Retries retries();

  /** The answer to a conditional put. */
  enum Outcome {
    STORED,
    EXISTS,
    UNSUPPORTED
  }

  /** What is known of an object without reading it. A listing does not give the writer. */
  record Head(String key, long length, long modifiedMillis, @Nullable String writer) {}

  /**
   * Part of a listing.
   *
   * @param next the token or marker for the rest, if the store gave one
   */
  record Page(
      List<Head> objects, List<String> prefixes, boolean isTruncated, @Nullable String next) {}

  /** An object that is being written. */
  abstract class Upload extends OutputStream {
    /** Ends the upload, and stores nothing. */
    public abstract void abort();

    @Override
    public final void write(int value) throws IOException {
      write(new byte[] {(byte) value}, 0, 1);
    }

    @Override
    public abstract void write(byte[] bytes, int offset, int count) throws IOException;
  }
}
