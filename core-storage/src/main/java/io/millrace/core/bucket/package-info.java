/** Dynamic buckets: placing new keys by a partition's hash indexes, and keeping those up. */
@NullMarked
package io.millrace.core.bucket;

import org.jspecify.annotations.NullMarked;
