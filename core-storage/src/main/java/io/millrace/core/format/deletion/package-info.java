/** Deletion vectors: the positions of a data file's rows that are no longer part of the table. */
@NullMarked
package io.millrace.core.format.deletion;

import org.jspecify.annotations.NullMarked;
