/**
 * ORC data files, through orc-core's vectorised column readers and its writer.
 *
 * <p>The library's {@code RecordReader} loads all of a stripe's streams before it yields a row,
 * which would make a cursor for a few rows cost as much as a scan. So its column readers are driven
 * from here, over streams that fetch one compressed block at a time.
 */
@NullMarked
package io.millrace.core.format.orc;

import org.jspecify.annotations.NullMarked;
