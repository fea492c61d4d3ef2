package io.millrace.core.scan.plan;

import io.millrace.core.format.deletion.DeletionVectors;
import io.millrace.core.metadata.BinaryRow;
import io.millrace.core.metadata.DataFile;
import io.millrace.core.metadata.ManifestEntry;
import io.millrace.core.store.TableStore;
import io.millrace.core.value.Field;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.PriorityQueue;
import java.util.function.Function;

/** Groups the files of a bucket so that no two groups share a key. */
public final class Sections {
  private Sections() {}

  /** The smallest such groups in key order, each ordered by first key. */
  public static List<List<DataFile>> of(List<Field> keyFields, List<DataFile> filesOfOneBucket) {
    return of(BinaryRow.comparator(keyFields), filesOfOneBucket, DataFile::keys);
  }

  /** Likewise for files of one partition, less the rows that {@code vectors} mark. */
  public static List<Section> merging(
      TableStore table, List<ManifestEntry> entries, DeletionVectors vectors) {
    List<PlannedFile> files =
        entries.stream()
            .map(each -> PlannedFile.of(table, each.bucket(), each.file(), vectors))
            .toList();
    return of(BinaryRow.comparator(table.schema().keyFields()), files, PlannedFile::keys).stream()
        .map(group -> Section.whole(entries.get(0).bucket(), group))
        .toList();
  }

  /** A section for each file, so that nothing is merged and all records of a key stay. */
  public static List<Section> eachAlone(TableStore table, List<ManifestEntry> entries) {
    return entries.stream()
        .map(each -> Section.of(table, each.bucket(), List.of(each.file()), DeletionVectors.NONE))
        .toList();
  }

  /** Whether two files may share a key. */
  public static boolean overlap(
      Comparator<BinaryRow> order, DataFile.Keys left, DataFile.Keys right) {
    return order.compare(left.min(), right.max()) <= 0
        && order.compare(right.min(), left.max()) <= 0;
  }

  /** Chains files into as few sorted runs as their key ranges allow. */
  public static <T> List<List<T>> runs(
      Comparator<BinaryRow> order, List<T> files, Function<T, DataFile.Keys> keysOf) {
    Function<List<T>, BinaryRow> lastKey = run -> keysOf.apply(run.get(run.size() - 1)).max();
    PriorityQueue<List<T>> byLastKey = new PriorityQueue<>(Comparator.comparing(lastKey, order));
    List<List<T>> runs = new ArrayList<>();
    for (T file :
        files.stream()
            .sorted(Comparator.comparing(each -> keysOf.apply(each).min(), order))
            .toList()) {
      List<T> run = byLastKey.peek();
      if (run != null && order.compare(lastKey.apply(run), keysOf.apply(file).min()) < 0) {
        byLastKey.remove();
      } else {
        run = new ArrayList<>();
        runs.add(run);
      }
      run.add(file);
      byLastKey.add(run);
    }
    return runs;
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
