package io.millrace.core.scan.plan;

import io.millrace.core.metadata.BinaryRow;
import io.millrace.core.metadata.DataFile;
import io.millrace.core.value.Field;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.function.Function;

/** Groups the files of a bucket so that no two groups share a key. */
public final class Sections {
  private Sections() {}

  /** The smallest such groups in key order, each ordered by first key. */
  public static List<List<DataFile>> of(List<Field> keyFields, List<DataFile> filesOfOneBucket) {
    return of(BinaryRow.comparator(keyFields), filesOfOneBucket, DataFile::keys);
  }

  /** Whether two files may share a key. */
  public static boolean overlap(
      Comparator<BinaryRow> order, DataFile.Keys left, DataFile.Keys right) {
    return order.compare(left.min(), right.max()) <= 0
        && order.compare(right.min(), left.max()) <= 0;
  }

  static <T> List<List<T>> of(
      Comparator<BinaryRow> order, List<T> files, Function<T, DataFile.Keys> keysOf) {
    List<T> sorted = new ArrayList<>(files);
    sorted.sort(Comparator.comparing(file -> keysOf.apply(file).min(), order));
    List<List<T>> sections = new ArrayList<>();
    BinaryRow reach = null;
    for (T file : sorted) {
      DataFile.Keys keys = keysOf.apply(file);
      if (reach == null || order.compare(keys.min(), reach) > 0) {
        sections.add(new ArrayList<>());
      }
      sections.get(sections.size() - 1).add(file);
      if (reach == null || order.compare(keys.max(), reach) > 0) {
        reach = keys.max();
      }
    }
    return sections;
  }
}
