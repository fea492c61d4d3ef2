package io.millrace.core.io.fetch;

import io.millrace.core.io.InputFile;
import io.millrace.core.io.Request;
import io.millrace.core.io.StorageException;
import io.millrace.core.value.Location;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Objects;
import java.util.TreeMap;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * A costly file that is read through parts in memory. Announcements only make it faster: a read of
 * anything else becomes a request of its own. Not thread-safe.
 */
final class PrefetchedFile implements InputFile {
  private static final int WHOLE_FILE_BYTES = 1 << 20;

  // The tail is meant to hold the footer, the indexes of pages and their checksums,
  // which grow with the file.
  private static final int FILE_BYTES_PER_TAIL_BYTE = 128;
  private static final int MAX_TAIL_BYTES = 4 << 20;

  private static final int MIN_UNANNOUNCED_BYTES = 64 << 10;
  private static final int MIN_SHARE_BYTES = 1 << 20;

  private final InputFile stored;
  private final Prefetcher memory;
  private final long shareBytes;
  // By position; they never overlap.
  private final NavigableMap<Long, Part> parts = new TreeMap<>();
  private boolean isClosed;

  PrefetchedFile(InputFile stored, Prefetcher memory, long shareBytes) {
    this.stored = stored;
    this.memory = memory;
    this.shareBytes = Math.max(MIN_SHARE_BYTES, shareBytes);
  }

  @Override
  public Location location() {
    return stored.location();
  }

  @Override
  public long length() {
    return stored.length();
  }

  @Override
  public boolean isCostly() {
    return true;
  }

  @Override
  public void read(long position, byte[] buffer, int offset, int length) {
    long end = position + length;
    if (position < 0 || end > length()) {
      throw StorageException.damaged(location(), "it ends before byte " + end);
    }
    for (long at = position; at < end; ) {
      Part part = partAt(at);
      if (part == null) {
        long wanted = Math.min(Math.max(end - at, MIN_UNANNOUNCED_BYTES), Extent.MAX_REQUEST_BYTES);
        part = request(new Extent(at, Math.min(at + wanted, nextHeld(at))));
        memory.markSpent(part);
      }
      int count = (int) (Math.min(end, part.extent().to()) - at);
      int from = (int) (at - part.extent().from());
      System.arraycopy(part.bytes().await(), from, buffer, offset + (int) (at - position), count);
      at += count;
    }
  }

  @Override
  public void close() {
    if (isClosed) {
      return;
    }
    isClosed = true;
    List<Part> all = List.copyOf(parts.values());
    all.forEach(part -> part.bytes().cancel());
    all.forEach(this::drop);
    stored.close();
  }

  /** The memory that the file's readers may plan with. */
  long shareBytes() {
    return shareBytes;
  }

  void requestTail() {
    long tail =
        length() <= WHOLE_FILE_BYTES
            ? length()
            : Math.min(MAX_TAIL_BYTES, MIN_UNANNOUNCED_BYTES + length() / FILE_BYTES_PER_TAIL_BYTE);
    fetch(List.of(new Extent(length() - tail, length())), 0);
  }

  /** Requests what is not held of some extents, all at once; see {@link Extent#coalesce}. */
  void fetch(List<Extent> wanted, long spareBytes) {
    List<Extent> missing = new ArrayList<>();
    wanted.forEach(extent -> missing.addAll(notHeld(extent, memory::markAwaited)));
    List<Extent> requests = new ArrayList<>();
    // A gap that was closed may hold a part.
    for (Extent joined : Extent.coalesce(missing, spareBytes)) {
      notHeld(joined, part -> {}).forEach(extent -> requests.addAll(extent.pieces()));
    }
    requests.forEach(this::request);
  }

  /** Lets the parts of some extents be the first to go when memory is short. */
  void finish(List<Extent> extents) {
    extents.forEach(extent -> notHeld(extent, memory::markSpent));
  }

  void drop(Part part) {
    parts.remove(part.extent().from());
    memory.release(part);
    part.bytes().abandon();
  }

  private Part request(Extent extent) {
    if (isClosed) {
      throw new IllegalStateException(location() + " is closed");
    }
    memory.reserve(extent.length());
    Request<byte[]> bytes =
        Request.start(location(), () -> stored.read(extent.from(), (int) extent.length()));
    Part part = new Part(this, extent, bytes);
    parts.put(extent.from(), part);
    memory.markAwaited(part);
    return part;
  }

  /**
   * The stretches of an extent that no part has. The parts that have the rest go to {@code held}.
   */
  private List<Extent> notHeld(Extent extent, Consumer<Part> held) {
    List<Extent> missing = new ArrayList<>();
    for (long at = extent.from(); at < extent.to(); ) {
      Part part = partAt(at);
      if (part == null) {
        long end = Math.min(extent.to(), nextHeld(at));
        missing.add(new Extent(at, end));
        at = end;
      } else {
        held.accept(part);
        at = part.extent().to();
      }
    }
    return missing;
  }

  private @Nullable Part partAt(long position) {
    Map.Entry<Long, Part> before = parts.floorEntry(position);
    return before != null && position < before.getValue().extent().to() ? before.getValue() : null;
  }

  private long nextHeld(long position) {
    return Objects.requireNonNullElse(parts.higherKey(position), length());
  }

  /** An extent of a file that is in memory, or on its way there. */
  record Part(PrefetchedFile file, Extent extent, Request<byte[]> bytes) {}
}
