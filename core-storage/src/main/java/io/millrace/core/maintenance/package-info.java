/** Compaction, expiry, tags, branches and rollback. */
@NullMarked
package io.millrace.core.maintenance;

import org.jspecify.annotations.NullMarked;
