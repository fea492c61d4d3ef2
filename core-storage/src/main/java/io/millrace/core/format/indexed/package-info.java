/** Log files of whole rows, in blocks that give each row's offset. */
@NullMarked
package io.millrace.core.format.indexed;

import org.jspecify.annotations.NullMarked;
