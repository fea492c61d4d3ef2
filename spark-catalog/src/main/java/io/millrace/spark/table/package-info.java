/** Tables as Spark sees them, and their definitions as Spark hands them over. */
@NullMarked
package io.millrace.spark.table;

import org.jspecify.annotations.NullMarked;
