/**
 * The {@code partial-update} and {@code aggregation} engines. What each record does to its row is
 * decided once; then every column is folded on its own, by a loop over those effects.
 */
@NullMarked
package io.millrace.core.scan.fold;

import org.jspecify.annotations.NullMarked;
