/** What manifests and data files share: reading and writing bytes, compression, Avro containers. */
@NullMarked
package io.millrace.core.io.codec;

import org.jspecify.annotations.NullMarked;
