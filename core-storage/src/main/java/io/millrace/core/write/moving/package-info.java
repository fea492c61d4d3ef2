/** Tables whose keys can change their partition: finding the old rows, and placing the new. */
@NullMarked
package io.millrace.core.write.moving;

import org.jspecify.annotations.NullMarked;
