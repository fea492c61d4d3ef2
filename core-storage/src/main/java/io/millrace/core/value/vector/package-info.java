/** Column vectors over primitive arrays, one class for each layout, and batches of them. */
@NullMarked
package io.millrace.core.value.vector;

import org.jspecify.annotations.NullMarked;
