/** One stored table: its files, its commit log, its side state and its hooks. */
@NullMarked
package io.millrace.core.store;

import org.jspecify.annotations.NullMarked;
