/** The catalog's few uses of classes that are not in Spark's public API. */
@NullMarked
package io.millrace.spark.internal;

import org.jspecify.annotations.NullMarked;
