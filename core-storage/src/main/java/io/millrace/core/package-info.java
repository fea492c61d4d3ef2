/** The table format and the columnar engine. This package holds only the errors that all share. */
@NullMarked
package io.millrace.core;

import org.jspecify.annotations.NullMarked;
