/** Avro data files, decoded into vectors and encoded from them with no object for each value. */
@NullMarked
package io.millrace.core.format.avro;

import org.jspecify.annotations.NullMarked;
