package io.millrace.core.log;

import io.millrace.core.metadata.Bucket;
import io.millrace.core.metadata.DataFile;
import io.millrace.core.metadata.ManifestEntry;
import io.millrace.core.store.TableStore;
import io.millrace.core.value.Location;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import org.roaringbitmap.RoaringBitmap;

/** Hands the offsets and the age of some log files on to the files that take their rows. */
final class LogSuccession {
  private final TableStore target;
  private final OffsetRuns.Builder offsets = new OffsetRuns.Builder();
  private long newestMillis = Long.MIN_VALUE;

  LogSuccession(TableStore target) {
    this.target = target;
  }

  /** Takes note of the next file in the order of offsets, less the rows that are left out. */
  void add(Bucket bucket, DataFile source, RoaringBitmap removedRows) {
    OffsetRuns kept =
        OffsetRuns.of(target.storage(), target.paths().dataFile(bucket, source), source)
            .without(removedRows);
    offsets.add(kept, 0, kept.rowCount());
    newestMillis =
        Math.max(
            newestMillis,
            Objects.requireNonNullElseGet(source.creationTime(), System::currentTimeMillis));
  }

  /** The new files hold exactly those rows, in that order. */
  List<ManifestEntry> handTo(List<ManifestEntry> written) {
    try {
      return withOffsets(written);
    } catch (RuntimeException e) {
      written.forEach(
          entry ->
              target.discard(
                  OffsetFile.beside(target.paths().dataFile(entry.bucket(), entry.file()))));
      throw e;
    }
  }

  private List<ManifestEntry> withOffsets(List<ManifestEntry> written) {
    OffsetRuns all = offsets.build();
    long rowCount = written.stream().mapToLong(entry -> entry.file().rowCount()).sum();
    if (rowCount != all.rowCount()) {
      throw new IllegalStateException(
          "%d rows were written for %d offsets".formatted(rowCount, all.rowCount()));
    }
    List<ManifestEntry> successors = new ArrayList<>();
    int from = 0;
    for (ManifestEntry entry : written) {
      int to = from + (int) entry.file().rowCount();
      Location location = target.paths().dataFile(entry.bucket(), entry.file());
      OffsetRuns own = new OffsetRuns.Builder().add(all, from, to).build();
      successors.add(
          ManifestEntry.add(
              entry.bucket(),
              own.giveTo(target.storage(), location, entry.file().createdAt(newestMillis))));
      from = to;
    }
    return successors;
  }
}
