package io.millrace.core.testing;

import io.millrace.core.io.InputFile;
import io.millrace.core.value.Location;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Consumer;

/** A file that claims to be costly, and counts its requests. */
public record CostlyFile(InputFile stored, Counts counts) implements InputFile {
  /** What some files have been asked for. */
  public static final class Counts {
    public final AtomicInteger open = new AtomicInteger();
    public final AtomicInteger running = new AtomicInteger();
    public final AtomicInteger requests = new AtomicInteger();
    public final AtomicLong bytes = new AtomicLong();

    /** Runs within each request, and may block or fail. */
    public volatile Consumer<Location> duringRequest = file -> {};
  }

  public CostlyFile {
    counts.open.incrementAndGet();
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
    counts.requests.incrementAndGet();
    counts.running.incrementAndGet();
    try {
      counts.duringRequest.accept(location());
      stored.read(position, buffer, offset, length);
      counts.bytes.addAndGet(length);
    } finally {
      counts.running.decrementAndGet();
    }
  }

  @Override
  public void close() {
    counts.open.decrementAndGet();
    stored.close();
  }
}
