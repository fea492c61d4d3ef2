/** Turns written files into a snapshot, atomically and against concurrent writers. */
@NullMarked
package io.millrace.core.commit;

import org.jspecify.annotations.NullMarked;
