/** Writes, and table maintenance as Spark jobs. */
@NullMarked
package io.millrace.spark.sink;

import org.jspecify.annotations.NullMarked;
