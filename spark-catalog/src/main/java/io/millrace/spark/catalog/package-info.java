/** From the names and locations that users type to the engine's tables. */
@NullMarked
package io.millrace.spark.catalog;

import org.jspecify.annotations.NullMarked;
