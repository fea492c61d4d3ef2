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
    implements Serializable {}
