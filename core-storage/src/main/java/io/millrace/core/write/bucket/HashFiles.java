package io.millrace.core.write.bucket;

import io.millrace.core.io.InputFile;
import io.millrace.core.io.StorageException;
import io.millrace.core.metadata.BinaryRow;
import io.millrace.core.metadata.IndexEntry;
import io.millrace.core.store.TableStore;
import io.millrace.core.value.Location;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.ByteBuffer;
import java.nio.IntBuffer;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.zip.CRC32C;
import org.jspecify.annotations.Nullable;

/** Reads and writes hash index files, which are big-endian ints and nothing else, as streams. */
record HashFiles(TableStore target) {
  private static final int CHUNK_HASHES = 1 << 14;
  private static final int COSTLY_READ_BYTES = 8 << 20;

  /**
   * Marks the hashes that these files have, and stops once none is left.
   *
   * @return false if one is in another bucket than it had been given
   */
  boolean lookUp(KeyHashes wanted, Collection<IndexEntry> indexes) {
    boolean[] agrees = {true};
    int[] hashes = new int[CHUNK_HASHES];
    for (IndexEntry index : indexes) {
      if (wanted.areAllIndexed()) {
        break;
      }
      read(
          index,
          (chunk, length) -> {
            IntBuffer stored = ByteBuffer.wrap(chunk, 0, length).asIntBuffer();
            while (stored.hasRemaining()) {
              int count = Math.min(hashes.length, stored.remaining());
              stored.get(hashes, 0, count);
              agrees[0] &= wanted.markIndexed(hashes, count, index.bucket());
            }
          });
    }
    return agrees[0];
  }

  /**
   * Writes a whole new file for each bucket that gains hashes. A failure leaves none behind.
   *
   * @param indexes the present files, by bucket
   */
  List<IndexEntry> extend(
      BinaryRow partition, Map<Integer, IndexEntry> indexes, Map<Integer, int[]> gains) {
    List<IndexEntry> written = new ArrayList<>();
    try {
      gains.forEach(
          (bucket, gained) -> {
            IndexEntry old = indexes.get(bucket);
            long count = gained.length + (old == null ? 0 : old.length() / Integer.BYTES);
            IndexEntry index =
                new IndexEntry(
                    IndexEntry.HASH,
                    partition,
                    bucket,
                    HashChecksum.newFileName(HashChecksum.extended(checksum(old), gained)),
                    count * Integer.BYTES,
                    count,
                    List.of(),
                    null);
            written.add(index);
            write(target.paths().indexFile(index), old, gained);
          });
      return written;
    } catch (RuntimeException e) {
      discard(written);
      throw e;
    }
  }

  /** Deletes files that no snapshot names. */
  void discard(Collection<IndexEntry> uncommitted) {
    uncommitted.forEach(index -> target.discard(target.paths().indexFile(index)));
  }

  private void write(Location location, @Nullable IndexEntry old, int[] gained) {
    byte[] chunk = new byte[CHUNK_HASHES * Integer.BYTES];
    try (OutputStream out = target.storage().create(location)) {
      if (old != null) {
        read(old, (bytes, length) -> out.write(bytes, 0, length));
      }
      for (int from = 0; from < gained.length; from += CHUNK_HASHES) {
        int count = Math.min(CHUNK_HASHES, gained.length - from);
        ByteBuffer.wrap(chunk).asIntBuffer().put(gained, from, count);
        out.write(chunk, 0, count * Integer.BYTES);
      }
    } catch (IOException e) {
      throw StorageException.failed("write", location, e);
    }
  }

  /** A file from an engine that records no checksum is read for it. */
  private int checksum(@Nullable IndexEntry index) {
    return index == null ? 0 : HashChecksum.of(index).orElseGet(() -> read(index, (b, n) -> {}));
  }

  /** Hands over a whole file, and then verifies and gives its checksum. */
  private <E extends Exception> int read(IndexEntry index, Chunks<E> chunks) throws E {
    return read(index, open(index), chunks);
  }

  /** The same for a file that is open, which it closes. */
  static <E extends Exception> int read(IndexEntry index, InputFile file, Chunks<E> chunks)
      throws E {
    try (file) {
      int step = file.isCostly() ? COSTLY_READ_BYTES : CHUNK_HASHES * Integer.BYTES;
      byte[] chunk = new byte[(int) Math.min(step, index.length())];
      CRC32C crc = new CRC32C();
      for (long at = 0; at < index.length(); at += chunk.length) {
        int length = (int) Math.min(chunk.length, index.length() - at);
        file.read(at, chunk, 0, length);
        crc.update(chunk, 0, length);
        chunks.accept(chunk, length);
      }
      HashChecksum.verify(index, file, (int) crc.getValue());
      return (int) crc.getValue();
    }
  }

  private InputFile open(IndexEntry index) {
    Location location = target.paths().indexFile(index);
    if (index.length() != index.count() * Integer.BYTES) {
      throw StorageException.damaged(
          location, "its %d bytes cannot be %d hashes".formatted(index.length(), index.count()));
    }
    return target.storage().open(location, index.length());
  }

  interface Chunks<E extends Exception> {
    void accept(byte[] chunk, int length) throws E;
  }
}
