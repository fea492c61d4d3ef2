/**
 * Turns vectors into version 1 Parquet pages. The file around the pages (headers, checksums,
 * indexes and footer) is left to parquet-java.
 */
@NullMarked
package io.millrace.core.format.parquet.write;

import org.jspecify.annotations.NullMarked;
