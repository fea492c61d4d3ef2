/** Paimon's bytes beside the data: schemas, snapshots, manifests, binary rows and paths. */
@NullMarked
package io.millrace.core.metadata;

import org.jspecify.annotations.NullMarked;
