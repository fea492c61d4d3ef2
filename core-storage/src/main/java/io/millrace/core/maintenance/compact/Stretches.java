package io.millrace.core.maintenance.compact;

import io.millrace.core.metadata.DataFile;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Predicate;

/** Groups sections into the neighbours that may be written as one series of files. */
final class Stretches {
  private Stretches() {}

  /** A section that stays is a stretch of its own, since its two sides cannot be joined. */
  static List<List<List<DataFile>>> of(
      List<List<DataFile>> sections, Predicate<List<DataFile>> stays) {
    List<List<List<DataFile>>> stretches = new ArrayList<>();
    boolean previousStays = true;
    for (List<DataFile> section : sections) {
      boolean thisStays = stays.test(section);
      if (thisStays || previousStays) {
        stretches.add(new ArrayList<>());
      }
      stretches.get(stretches.size() - 1).add(section);
      previousStays = thisStays;
    }
    return stretches;
  }
}
