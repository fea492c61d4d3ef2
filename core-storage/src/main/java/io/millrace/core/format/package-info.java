/** Chooses the reader or writer of a data file by its format. */
@NullMarked
package io.millrace.core.format;

import org.jspecify.annotations.NullMarked;
