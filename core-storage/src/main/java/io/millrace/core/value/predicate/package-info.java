/** Filters, and their evaluation on statistics and on vectors. */
@NullMarked
package io.millrace.core.value.predicate;

import org.jspecify.annotations.NullMarked;
