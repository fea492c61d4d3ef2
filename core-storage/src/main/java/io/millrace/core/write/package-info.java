/** From batches of rows to data files that are ready to be committed. */
@NullMarked
package io.millrace.core.write;

import org.jspecify.annotations.NullMarked;
