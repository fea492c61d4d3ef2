/** The version of a table that a read is about, and how options name it. */
@NullMarked
package io.millrace.core.version;

import org.jspecify.annotations.NullMarked;
