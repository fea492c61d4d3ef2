package io.millrace.core.plan;

import io.millrace.core.metadata.BinaryRow;
import io.millrace.core.types.Field;
import java.util.List;
import java.util.stream.IntStream;

/** Divides a section by key, for work other than a query that several tasks are to share. */
public final class EvenCuts {
  private EvenCuts() {}

  /** Up to {@code count} pieces of about one size, in key order. */
  public static List<Section> of(List<Field> keyFields, Section section, int count) {
    List<Double> fractions = IntStream.range(1, count).mapToObj(i -> (double) i / count).toList();
    return new SectionCutter(BinaryRow.comparator(keyFields)).cut(section, fractions);
  }
}
