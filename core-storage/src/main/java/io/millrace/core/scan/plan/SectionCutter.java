package io.millrace.core.scan.plan;

import io.millrace.core.metadata.BinaryRow;
import io.millrace.core.value.table.TableSchema;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.Deque;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.TreeMap;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Cuts a section at rows of its largest sorted run, whose keys stand for those of the whole. */
public final class SectionCutter {
  private final Comparator<BinaryRow> order;

  public SectionCutter(TableSchema schema) {
    this.order = BinaryRow.comparator(schema.keyFields());
  }

  /** The pieces, in key order, between ascending fractions of the section. */
  public List<Section> cut(Section section, List<Double> fractions) {
    if (fractions.isEmpty() || !canCut(section)) {
      return List.of(section);
    } else if (section.isPartOfFile()) {
      return cutPart(section, fractions);
    }
    List<Section.Cut> cuts = cuts(largestRun(section.changedFiles()), fractions);
    List<PlannedFile> files = new ArrayList<>(section.files());
    files.sort((left, right) -> order.compare(left.keys().min(), right.keys().min()));

    // A cut's key is known only to lie within its file's range. That file is always kept, so a
    // piece of one file is cut at its own rows.
    List<Section> pieces = new ArrayList<>();
    List<PlannedFile> open = new ArrayList<>();
    int next = 0;
    for (int i = 0; i <= cuts.size(); i++) {
      Section.Cut from = i == 0 ? null : cuts.get(i - 1);
      Section.Cut to = i == cuts.size() ? null : cuts.get(i);
      while (next < files.size() && (to == null || !precedes(to.file(), files.get(next)))) {
        open.add(files.get(next++));
      }
      if (from != null) {
        open.removeIf(file -> precedes(file, from.file()));
      }
      if (open.stream().anyMatch(PlannedFile::mayMatch)) {
        pieces.add(new Section(section.bucket(), open, from, to, section.commit()));
      }
    }
    return pieces;
  }

  /** Cuts whole sections at the same keys, and gives each range's pieces in their order. */
  List<List<Section>> cutAlike(List<Section> sections, int count) {
    // A changelog may have a key many times in one file.
    if (count < 2
        || !sections.stream().allMatch(section -> section.commit() != null && canCut(section))) {
      return List.of(sections);
    }
    List<Section.Cut> cuts =
        cuts(
            largestRun(
                sections.stream().flatMap(section -> section.changedFiles().stream()).toList()),
            IntStream.range(1, count).mapToObj(i -> (double) i / count).toList());
    return IntStream.rangeClosed(0, cuts.size())
        .mapToObj(
            i ->
                sections.stream()
                    .map(
                        section ->
                            new Section(
                                section.bucket(),
                                section.files(),
                                i == 0 ? null : cuts.get(i - 1),
                                i == cuts.size() ? null : cuts.get(i),
                                section.commit()))
                    .toList())
        .toList();
  }

  /** Rows are compared by their keys, and a changelog has each key twice. */
  private static boolean canCut(Section section) {
    return !section.isComparison()
        || section.files().stream()
            .allMatch(
                file ->
                    file.keys().min().fieldCount() > 0 && file.side() != PlannedFile.Side.LOGGED);
  }

  private static List<Section> cutPart(Section part, List<Double> fractions) {
    List<Section> pieces = new ArrayList<>();
    int first = part.firstRow();
    for (double fraction : fractions) {
      int row = part.firstRow() + (int) Math.round(fraction * (part.endRow() - part.firstRow()));
      if (row > first && row < part.endRow()) {
        pieces.add(part.ofRows(first, row));
        first = row;
      }
    }
    pieces.add(part.ofRows(first, part.endRow()));
    return pieces;
  }

  private static List<Section.Cut> cuts(List<PlannedFile> run, List<Double> fractions) {
    long rowCount = run.stream().mapToLong(file -> file.meta().rowCount()).sum();
    long[] rows =
        fractions.stream()
            .mapToLong(fraction -> Math.round(fraction * rowCount))
            .filter(row -> row > 0 && row < rowCount)
            .distinct()
            .toArray();
    List<Section.Cut> cuts = new ArrayList<>();
    long firstRow = 0;
    for (PlannedFile file : run) {
      long end = firstRow + file.meta().rowCount();
      while (cuts.size() < rows.length && rows[cuts.size()] < end) {
        cuts.add(new Section.Cut(file, Math.toIntExact(rows[cuts.size()] - firstRow)));
      }
      firstRow = end;
    }
    return cuts;
  }

  /**
   * The heaviest chain of files that share no key, in key order. Levels would miss the run that one
   * large write leaves on level 0.
   */
  private List<PlannedFile> largestRun(List<PlannedFile> files) {
    // The heaviest chain that ends at or before each key. Weights ascend with the keys.
    NavigableMap<BinaryRow, Chain> best = new TreeMap<>(order);
    List<PlannedFile> byLastKey = new ArrayList<>(files);
    byLastKey.sort(Comparator.comparing(file -> file.meta().keys().max(), order));
    for (PlannedFile file : byLastKey) {
      Map.Entry<BinaryRow, Chain> before = best.lowerEntry(file.meta().keys().min());
      Chain chain =
          before == null
              ? new Chain(null, file, file.weight())
              : new Chain(before.getValue(), file, before.getValue().weight() + file.weight());
      if (best.isEmpty() || chain.weight() > best.lastEntry().getValue().weight()) {
        best.put(file.meta().keys().max(), chain);
      }
    }
    Deque<PlannedFile> run = new ArrayDeque<>();
    for (Chain chain = best.lastEntry().getValue(); chain != null; chain = chain.before()) {
      run.addFirst(chain.last());
    }
    return List.copyOf(run);
  }

  private boolean precedes(PlannedFile left, PlannedFile right) {
    return order.compare(left.meta().keys().max(), right.meta().keys().min()) < 0;
  }

  private record Chain(@Nullable Chain before, PlannedFile last, long weight) {}
}
