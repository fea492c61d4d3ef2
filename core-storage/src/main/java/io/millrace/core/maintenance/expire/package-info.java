/** Deletes what no version of a table needs any more: old snapshots, and files that none uses. */
@NullMarked
package io.millrace.core.maintenance.expire;

import org.jspecify.annotations.NullMarked;
