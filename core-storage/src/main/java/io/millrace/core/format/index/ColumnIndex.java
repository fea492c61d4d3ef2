package io.millrace.core.format.index;

import io.millrace.core.value.predicate.Domain;
import java.util.Optional;
import org.roaringbitmap.RoaringBitmap;

/** One stored index. It keeps its directory, and reads the rest as questions need it. */
interface ColumnIndex {
  /** Those of {@code rows} whose key may be in the domain, unless this index cannot say cheaply. */
  Optional<RoaringBitmap> select(Domain keys, RoaringBitmap rows);
}
