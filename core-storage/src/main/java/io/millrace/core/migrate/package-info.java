/** Making a table of a directory of Parquet or ORC files that other programs have written. */
@NullMarked
package io.millrace.core.migrate;

import org.jspecify.annotations.NullMarked;
