package io.millrace.core.write;

import io.millrace.core.metadata.ManifestEntry;
import io.millrace.core.options.Options;
import io.millrace.core.store.Hook;
import io.millrace.core.store.TableStore;
import java.util.List;
import java.util.Optional;
import java.util.function.UnaryOperator;
import org.roaringbitmap.RoaringBitmap;

/** Lets a feature shape the files that are written. */
public interface WriteHook extends Hook {
  /** The length at which a data or changelog file is closed, in place of the usual one. */
  Optional<Long> fileSize(Options options, boolean isChangelog);

  /**
   * The last step for the files that take over the rows of one, less some, in place of the usual.
   */
  Optional<UnaryOperator<List<ManifestEntry>>> succession(
      TableStore target, ManifestEntry original, RoaringBitmap removedRows);
}
