package io.millrace.core.tier.remote;

import io.millrace.core.io.InputFile;
import io.millrace.core.io.StorageException;
import io.millrace.core.options.TierOptions;
import io.millrace.core.value.Location;
import java.util.concurrent.Semaphore;

/** The remote copy of an evicted log file, whose index is fetched only once. Thread-safe. */
final class RemoteFile implements InputFile {
  /** A larger part of a file that adjoins its tail is taken for rows. */
  private static final int FILE_BYTES_PER_INDEX_BYTE = 16;

  private final RemoteTier tier;
  private final Location evicted;
  private final InputFile copy;
  private final IndexCache indexes;
  private final Semaphore downloads;
  // Set by the read of the tail until the next, which takes the rest of a longer index.
  private volatile boolean hasJustFetchedTail;

  RemoteFile(RemoteTier tier, Location evicted, InputFile copy) {
    this.tier = tier;
    this.evicted = evicted;
    this.copy = copy;
    indexes = IndexCache.ofSize(tier.setting(TierOptions.INDEX_CACHE_SIZE));
    downloads = new Semaphore(tier.setting(TierOptions.LOG_TRANSFER_THREADS));
  }

  @Override
  public Location location() {
    return copy.location();
  }

  @Override
  public long length() {
    return copy.length();
  }

  @Override
  public void read(long position, byte[] buffer, int offset, int length) {
    byte[] tail = indexes.tailOf(copy);
    long tailStart = length() - tail.length;
    long end = position + length;
    if (position >= tailStart && end <= length()) {
      System.arraycopy(tail, (int) (position - tailStart), buffer, offset, length);
      return;
    }
    download(position, buffer, offset, length);
    if (end == length()) {
      indexes.keep(copy, buffer, offset, length, IndexCache.NOTHING);
    } else if (end == tailStart
        && hasJustFetchedTail
        && length <= length() / FILE_BYTES_PER_INDEX_BYTE) {
      indexes.keep(copy, buffer, offset, length, tail);
    }
    hasJustFetchedTail = end == length();
  }

  @Override
  public boolean isCostly() {
    return copy.isCostly();
  }

  @Override
  public void close() {
    copy.close();
  }

  private void download(long position, byte[] buffer, int offset, int length) {
    downloads.acquireUninterruptibly();
    try {
      copy.read(position, buffer, offset, length);
    } catch (StorageException e) {
      throw tier.explain(evicted, e);
    } finally {
      downloads.release();
    }
  }
}
