/** From a snapshot and a filter to the splits that tasks read. */
@NullMarked
package io.millrace.core.plan;

import org.jspecify.annotations.NullMarked;
