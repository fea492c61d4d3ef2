package io.millrace.core.scan.read;

import io.millrace.core.metadata.DataFile;
import org.roaringbitmap.RoaringBitmap;

/**
 * One file's part in a merge.
 *
 * @param rows those that take part
 * @param candidates those that are returned if they survive; the others can only defeat rows
 */
record MergeInput(TableFile file, RoaringBitmap rows, RoaringBitmap candidates) {
  static MergeInput unfiltered(TableFile file, RoaringBitmap rows) {
    return new MergeInput(file, rows, rows);
  }

  DataFile.Keys keys() {
    return file.meta().keys();
  }
}
