/** Sorting and merging by key columns alone. Values are touched only once the winners are known. */
@NullMarked
package io.millrace.core.scan.merge;

import org.jspecify.annotations.NullMarked;
