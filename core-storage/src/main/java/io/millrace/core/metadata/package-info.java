/** Schemas, snapshots, manifests and binary rows: Paimon's bytes and nothing else. */
@NullMarked
package io.millrace.core.metadata;

import org.jspecify.annotations.NullMarked;
