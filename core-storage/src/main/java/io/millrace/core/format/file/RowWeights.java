package io.millrace.core.format.file;

/** Tells how large some rows of a file are, before they are decoded. */
public interface RowWeights {
  /**
   * About the bytes that the strings and lists at {@code rows[0..count)} take once each value has
   * been copied. Plain numbers count nothing, since the limit on a batch's rows bounds them. The
   * rows ascend, and no row before the first may be read afterwards.
   */
  double bytesAt(int[] rows, int count);
}
