/** What the two formats of log files share: runs of rows, and a checksummed index at the tail. */
@NullMarked
package io.millrace.core.format.log;

import org.jspecify.annotations.NullMarked;
