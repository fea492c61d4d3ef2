/** Batch scans, and the adapters between Spark's types, filters and vectors and the engine's. */
@NullMarked
package io.millrace.spark.source;

import org.jspecify.annotations.NullMarked;
