package io.millrace.core.format.orc;

import io.millrace.core.io.fetch.Prefetch;
import io.millrace.core.io.fetch.Ranges;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.List;
import org.roaringbitmap.RoaringBitmap;

/** Announces the streams of some columns, in the stripes that hold wanted rows. */
record WantedStreams(StoredFile file, BitSet columns, RoaringBitmap rows) {
  void announce(Ranges ranges) {
    List<Integer> stripes = new ArrayList<>();
    for (long row = rows.nextValue(0); row >= 0 && row < file.rowCount() && !columns.isEmpty(); ) {
      int stripe = file.stripeOf((int) row);
      stripes.add(stripe);
      row = rows.nextValue(file.firstRow(stripe + 1));
    }
    // Only the stripes' footers tell where the streams are.
    Prefetch.start(
        file.input(), footers -> stripes.forEach(stripe -> file.announceFooter(stripe, footers)));
    try {
      for (int stripe : stripes) {
        file.stripe(stripe)
            .announce(columns, file.firstRow(stripe), file.firstRow(stripe + 1), rows, ranges);
      }
    } catch (IOException e) {
      throw new UncheckedIOException(e.getMessage(), e);
    }
  }
}
