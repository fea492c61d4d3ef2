/** Column types, and single values of them. */
@NullMarked
package io.millrace.core.types;

import org.jspecify.annotations.NullMarked;
