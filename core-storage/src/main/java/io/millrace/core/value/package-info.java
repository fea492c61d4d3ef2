/** Column types, and single values of them. */
@NullMarked
package io.millrace.core.value;

import org.jspecify.annotations.NullMarked;
