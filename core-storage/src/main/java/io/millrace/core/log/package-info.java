/** What makes a table a log: offsets, packing and retention. */
@NullMarked
package io.millrace.core.log;

import org.jspecify.annotations.NullMarked;
