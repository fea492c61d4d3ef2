/** The files that DELETE, UPDATE and MERGE write. */
@NullMarked
package io.millrace.core.write.change;

import org.jspecify.annotations.NullMarked;
