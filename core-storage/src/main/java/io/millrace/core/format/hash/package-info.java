/** Hash indexes: the hashes of the keys that a dynamic bucket has. */
@NullMarked
package io.millrace.core.format.hash;

import org.jspecify.annotations.NullMarked;
