/** Reads log files from whichever tier holds them. */
@NullMarked
package io.millrace.core.tier.remote;

import org.jspecify.annotations.NullMarked;
