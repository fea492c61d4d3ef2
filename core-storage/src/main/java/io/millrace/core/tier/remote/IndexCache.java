package io.millrace.core.tier.remote;

import com.github.benmanes.caffeine.cache.Cache;
import com.github.benmanes.caffeine.cache.Caffeine;
import io.millrace.core.io.InputFile;
import io.millrace.core.runtime.HeapShare;
import io.millrace.core.value.Location;
import java.time.Duration;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.ConcurrentHashMap;

/**
 * The tails of remote log files, which hold their indexes. The tables of a process that ask for the
 * same size share one cache.
 */
final class IndexCache {
  static final byte[] NOTHING = new byte[0];

  private static final int MAX_TAIL_BYTES = 16 << 20;
  private static final int BYTES_PER_ENTRY = 512;

  /** A file never changes, but a damaged one may be mended. */
  private static final Duration MAX_AGE = Duration.ofHours(1);

  private static final Map<Long, IndexCache> BY_SIZE = new ConcurrentHashMap<>();

  private final long maxBytes;
  private final Cache<Key, byte[]> tails;

  private IndexCache(long maxBytes) {
    this.maxBytes = maxBytes;
    tails =
        Caffeine.newBuilder()
            .executor(Runnable::run)
            // Caches of many sizes could fill the heap together.
            .softValues()
            .expireAfterWrite(MAX_AGE)
            .maximumWeight(maxBytes)
            .<Key, byte[]>weigher((key, tail) -> BYTES_PER_ENTRY + tail.length)
            .build();
  }

  static IndexCache ofSize(long bytes) {
    return BY_SIZE.computeIfAbsent(
        Math.min(bytes, HeapShare.LOG_INDEX_CACHE.bytes()), IndexCache::new);
  }

  /** As many of the file's last bytes as are known. */
  byte[] tailOf(InputFile file) {
    return Objects.requireNonNullElse(
        tails.getIfPresent(new Key(file.location(), file.length())), NOTHING);
  }

  /** Notes that the file ends in a part of {@code buffer}, followed by {@code rest}. */
  void keep(InputFile file, byte[] buffer, int offset, int length, byte[] rest) {
    if ((long) length + rest.length <= Math.min(maxBytes, MAX_TAIL_BYTES)) {
      byte[] tail = new byte[length + rest.length];
      System.arraycopy(buffer, offset, tail, 0, length);
      System.arraycopy(rest, 0, tail, length, rest.length);
      tails.put(new Key(file.location(), file.length()), tail);
    }
  }

  private record Key(Location file, long length) {}
}
