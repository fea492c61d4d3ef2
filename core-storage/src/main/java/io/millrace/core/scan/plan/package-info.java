/** From a snapshot and a filter to the splits that tasks read. */
@NullMarked
package io.millrace.core.scan.plan;

import org.jspecify.annotations.NullMarked;
