/** From a split to column batches: choose rows in each file, then decode only those. */
@NullMarked
package io.millrace.core.scan.read;

import org.jspecify.annotations.NullMarked;
