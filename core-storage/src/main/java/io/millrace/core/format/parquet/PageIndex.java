package io.millrace.core.format.parquet;

import static io.millrace.core.io.codec.FormatException.check;

import io.millrace.core.format.file.RowRanges;
import java.util.List;
import org.apache.parquet.format.OffsetIndex;
import org.apache.parquet.format.PageLocation;

/** Where the data pages of a chunk are, and which rows of the file each holds. */
final class PageIndex {
  private final List<PageLocation> pages;
  private final RowRanges rows;

  PageIndex(OffsetIndex stored, Chunk chunk) {
    pages = stored.getPage_locations();
    check(
        !pages.isEmpty() && pages.get(0).getFirst_row_index() == 0,
        "a page index lacks the first page");
    int[] firstRows = new int[pages.size() + 1];
    long previousRow = -1;
    long previousEnd = chunk.start();
    for (int page = 0; page < pages.size(); page++) {
      long row = pages.get(page).getFirst_row_index();
      check(row > previousRow && row < chunk.rowCount(), "a page index has rows out of order");
      check(
          start(page) >= previousEnd && end(page) > start(page) && end(page) <= chunk.end(),
          "a page index points outside its column");
      firstRows[page] = chunk.firstRow() + (int) row;
      previousRow = row;
      previousEnd = end(page);
    }
    firstRows[pages.size()] = chunk.endRow();
    rows = new RowRanges(firstRows);
  }

  RowRanges rows() {
    return rows;
  }

  long start(int page) {
    return pages.get(page).getOffset();
  }

  long end(int page) {
    return start(page) + pages.get(page).getCompressed_page_size();
  }
}
