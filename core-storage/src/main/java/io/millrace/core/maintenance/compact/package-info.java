/** Chooses the files to merge or move so that a table reads faster, without changing its rows. */
@NullMarked
package io.millrace.core.maintenance.compact;

import org.jspecify.annotations.NullMarked;
