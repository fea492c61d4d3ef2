package io.millrace.core.plan;

import io.millrace.core.fs.Location;
import io.millrace.core.metadata.DataFile;
import java.io.Serializable;

/**
 * A data file that a scan opens.
 *
 * @param mayMatch false if the filter rules out all its rows, and it only supplies keys to a merge
 */
public record PlannedFile(Location location, DataFile meta, boolean mayMatch)
    implements Serializable {
  /** A guess at how many times larger a file is than its keys. */
  private static final int BYTES_PER_KEY_BYTE = 4;

  /** The work of reading the file, in bytes. */
  long weight() {
    return mayMatch ? meta.length() : meta.length() / BYTES_PER_KEY_BYTE;
  }
}
