/** Dynamic buckets: placing new keys by a partition's hash indexes, and keeping those up. */
@NullMarked
package io.millrace.core.write.bucket;

import org.jspecify.annotations.NullMarked;
