/** Arrow IPC files, with an index by which a reader fetches only some columns of some batches. */
@NullMarked
package io.millrace.core.format.arrow;

import org.jspecify.annotations.NullMarked;
