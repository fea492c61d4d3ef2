/** Column vectors over primitive arrays, one class for each layout, and batches of them. */
@NullMarked
package io.millrace.core.vector;

import org.jspecify.annotations.NullMarked;
