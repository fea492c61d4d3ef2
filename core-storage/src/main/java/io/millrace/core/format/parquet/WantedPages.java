package io.millrace.core.format.parquet;

import io.millrace.core.io.fetch.Ranges;
import java.util.Optional;
import org.roaringbitmap.RoaringBitmap;

/** Announces the pages of a leaf column that hold wanted rows, and their dictionaries. */
record WantedPages(ParquetFile file, RoaringBitmap rows, Ranges ranges) {
  void announce(SchemaNode leaf) {
    for (long row = rows.nextValue(0); row >= 0 && row < file.rowCount(); ) {
      Chunk chunk = file.chunkAt(leaf, (int) row);
      Optional<PageIndex> index = chunk.pageIndex();
      if (index.isPresent()) {
        ranges.add(row, chunk.start(), index.get().start(0));
        announce(index.get(), row, chunk.endRow());
      } else {
        // The reader walks from header to header, up to the last row that it wants.
        long last = rows.previousValue(chunk.endRow() - 1);
        RoaringBitmap walked = RoaringBitmap.bitmapOfRange(chunk.firstRow(), last + 1);
        ranges.addSpread(chunk.firstRow(), chunk.endRow(), chunk.start(), chunk.end(), walked);
      }
      row = rows.nextValue(chunk.endRow());
    }
  }

  private void announce(PageIndex pages, long firstRow, int endRow) {
    for (long row = firstRow; row >= 0 && row < endRow; ) {
      int page = pages.pageOf((int) row);
      ranges.add(row, pages.start(page), pages.end(page));
      row = rows.nextValue(pages.endRow(page));
    }
  }
}
