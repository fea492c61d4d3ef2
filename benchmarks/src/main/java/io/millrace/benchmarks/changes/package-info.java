/** The change feed beside the changes that Paimon and Delta store. */
@NullMarked
package io.millrace.benchmarks.changes;

import org.jspecify.annotations.NullMarked;
