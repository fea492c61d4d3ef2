package io.millrace.core.maintenance.compact;

import java.io.Serializable;
import java.util.Iterator;
import java.util.List;

/** Sorts more rows than one process holds. The rows are opaque to it. */
public interface RowSorter {
  /**
   * Divides the rows of all sources into at most {@code ranges} ranges of keys, and hands each
   * range to the sink, in the unsigned order of the keys' bytes. Sources and sink may run more than
   * once.
   */
  <T> List<T> sort(String description, List<Source> sources, int ranges, Sink<T> sink);

  /** Some of the rows to sort. */
  interface Source extends Serializable {
    Rows open();
  }

  /** An open source. */
  interface Rows extends AutoCloseable {
    /** Moves to the next row; false at the end. */
    boolean advance();

    byte[] key();

    byte[] value();

    @Override
    void close();
  }

  /** Takes the values of one range. */
  interface Sink<T> extends Serializable {
    T write(Iterator<byte[]> values);
  }
}
