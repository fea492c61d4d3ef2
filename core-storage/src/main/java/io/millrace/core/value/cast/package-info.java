/**
 * Converts what a file holds to the type that its column has since been given. The results are
 * those that the format defines, whatever an engine's own {@code CAST} would give.
 */
@NullMarked
package io.millrace.core.value.cast;

import org.jspecify.annotations.NullMarked;
