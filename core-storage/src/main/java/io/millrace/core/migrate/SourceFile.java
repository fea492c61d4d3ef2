package io.millrace.core.migrate;

import io.millrace.core.value.Location;
import java.io.Serializable;
import java.util.List;

/**
 * A file to adopt.
 *
 * @param directories the names of those between the source's root and the file
 */
record SourceFile(Location location, long length, List<String> directories)
    implements Serializable {}
