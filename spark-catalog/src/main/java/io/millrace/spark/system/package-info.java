/** The system tables, {@code `table$name`}, with Paimon's names and columns. */
@NullMarked
package io.millrace.spark.system;

import org.jspecify.annotations.NullMarked;
