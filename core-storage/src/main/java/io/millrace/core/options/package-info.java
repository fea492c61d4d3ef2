/** Typed table, read and write options, in one class for each feature. */
@NullMarked
package io.millrace.core.options;

import org.jspecify.annotations.NullMarked;
