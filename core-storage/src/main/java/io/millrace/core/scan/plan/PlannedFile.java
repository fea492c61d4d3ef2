package io.millrace.core.scan.plan;

import io.millrace.core.format.deletion.DeletionVector;
import io.millrace.core.format.deletion.DeletionVectors;
import io.millrace.core.metadata.Bucket;
import io.millrace.core.metadata.DataFile;
import io.millrace.core.metadata.FilledColumns;
import io.millrace.core.store.TableStore;
import io.millrace.core.value.Location;
import java.io.Serializable;
import java.util.OptionalLong;
import org.jspecify.annotations.Nullable;

/**
 * A data file that a scan opens.
 *
 * @param filled what is kept of its value statistics, which {@code meta} may lack
 * @param mayMatch false if the filter rules out all its rows, and it only supplies keys to a merge
 * @param vector its deleted rows, which are left out before any merge
 * @param side which state it belongs to, where two are compared
 */
public record PlannedFile(
    Location location,
    DataFile meta,
    FilledColumns filled,
    boolean mayMatch,
    @Nullable DeletionVector vector,
    Side side)
    implements Serializable {
  /** A guess at how many times larger a file is than its keys. */
  private static final int BYTES_PER_KEY_BYTE = 4;

  /** A file of which all rows are read that its vector leaves. */
  static PlannedFile of(TableStore table, Bucket bucket, DataFile file, DeletionVectors vectors) {
    DeletionVector vector = vectors.find(file).orElse(null);
    return new PlannedFile(
        table.paths().dataFile(bucket, file),
        file,
        FilledColumns.of(file),
        true,
        vector,
        Side.ONLY);
  }

  /** The records that are not deleted; unknown if an old release wrote the vector. */
  OptionalLong liveRowCount() {
    return liveRowCount(meta, vector);
  }

  static OptionalLong liveRowCount(DataFile meta, @Nullable DeletionVector vector) {
    OptionalLong deleted = vector == null ? OptionalLong.of(0) : vector.cardinality();
    return deleted.isPresent() ? OptionalLong.of(meta.rowCount() - deleted.getAsLong()) : deleted;
  }

  PlannedFile asMatching() {
    return new PlannedFile(location, meta, filled, true, vector, side);
  }

  PlannedFile on(Side newSide) {
    return new PlannedFile(location, meta, filled, mayMatch, vector, newSide);
  }

  DataFile.Keys keys() {
    return meta.keys();
  }

  /** The work of reading the file, in bytes. */
  long weight() {
    return mayMatch ? meta.length() : meta.length() / BYTES_PER_KEY_BYTE;
  }

  /** A file of both compared states is planned once for each. */
  public enum Side {
    ONLY,
    BEFORE,
    AFTER
  }
}
