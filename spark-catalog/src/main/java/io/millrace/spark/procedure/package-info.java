/** The procedures, {@code CALL sys.name(...)}, with Paimon's names, arguments and results. */
@NullMarked
package io.millrace.spark.procedure;

import org.jspecify.annotations.NullMarked;
