package io.millrace.core.format.file;

import io.millrace.core.value.predicate.Predicate;
import java.util.function.Function;
import org.roaringbitmap.RoaringBitmap;

/** Combines what a file knows about each test of a filter. */
public final class Candidates {
  private Candidates() {}

  /** Those of {@code rows} that may match, given those of them that may pass each test. */
  public static RoaringBitmap of(
      Predicate filter, RoaringBitmap rows, Function<Predicate.ColumnTest, RoaringBitmap> ofTest) {
    return filter.fold(
        ofTest,
        operands -> {
          RoaringBitmap common = rows.clone();
          operands.forEach(common::and);
          return common;
        },
        operands -> RoaringBitmap.or(operands.iterator()));
  }
}
