package io.millrace.core.scan.plan;

import io.millrace.core.options.Options;
import io.millrace.core.options.SplitOptions;
import io.millrace.core.value.table.TableSchema;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.Function;
import java.util.stream.Collectors;

/**
 * Divides sections among splits of equal size, keeping their order. The sections are laid end to
 * end, and the line is divided evenly; a boundary that falls within a section either cuts it, or
 * moves to its nearer end.
 */
final class SplitPacker {
  /** How many times the size of a split makes a section clearly too large for one. */
  private static final double OVERSIZE = 1.25;

  /** The part of a split's size by which a boundary moves rather than cut. */
  private static final double TOLERANCE = 0.125;

  private final long maxSplitBytes;
  private final long openCost;
  private final boolean cutsSections;
  private final SectionCutter cutter;
  private final boolean cutsOnlyForCores;

  /** On a costly store every piece repeats requests, so cuts are made only to occupy the cores. */
  SplitPacker(TableSchema schema, boolean cutsSections, boolean isCostly) {
    Options options = schema.options();
    cutsOnlyForCores = isCostly;
    this.cutsSections = cutsSections;
    maxSplitBytes = options.get(SplitOptions.TARGET_SIZE);
    openCost = Math.min(maxSplitBytes, options.get(SplitOptions.OPEN_FILE_COST));
    cutter = new SectionCutter(schema);
  }

  List<Split> pack(List<Section> sections, int parallelism) {
    double total = sections.stream().mapToDouble(this::weight).sum();
    long count = splitCount(sections, total, parallelism);
    double share = total / (double) count;
    double largest = OVERSIZE * (cutsOnlyForCores ? Math.max(share, total / parallelism) : share);
    double slack = Math.max(openCost / 2.0, share * TOLERANCE);

    List<Split> splits = new ArrayList<>();
    List<Section> current = new ArrayList<>();
    double start = 0;
    long boundary = 1;
    for (Section section : sections) {
      double weight = weight(section);
      // With one split for each core, no later task makes up for an uneven one.
      boolean mayCut = cutsSections && (weight > largest || count <= parallelism);
      List<Double> cuts = new ArrayList<>();
      boolean endsSplit = false;
      for (; boundary < count && boundary * share < start + weight; boundary++) {
        double at = boundary * share - start;
        if (mayCut && Math.min(at, weight - at) > slack) {
          cuts.add(at / weight);
        } else if (at < weight / 2) {
          finish(current, splits);
        } else {
          endsSplit = true;
        }
      }
      List<Section> pieces = cutter.cut(section, cuts);
      for (int i = 0; i < pieces.size(); i++) {
        current.add(pieces.get(i));
        if (endsSplit || i < pieces.size() - 1) {
          finish(current, splits);
        }
      }
      start += weight;
    }
    finish(current, splits);
    return splits;
  }

  /**
   * Keeps the sections of one group in one split, and neighbouring groups together. A group that is
   * several splits' work is divided by key.
   */
  <G> List<Split> packTogether(
      List<Section> sections,
      Function<Section, G> groupOf,
      Comparator<G> groupOrder,
      int parallelism) {
    Map<G, Double> weights = new TreeMap<>(groupOrder);
    sections.forEach(
        section -> weights.merge(groupOf.apply(section), weight(section), Double::sum));
    double total = sections.stream().mapToDouble(this::weight).sum();
    double share = total / (double) splitCount(sections, total, parallelism);
    Map<G, Long> splitOf = new TreeMap<>(groupOrder);
    double start = 0;
    for (Map.Entry<G, Double> group : weights.entrySet()) {
      splitOf.put(group.getKey(), (long) ((start + group.getValue() / 2) / share));
      start += group.getValue();
    }
    return sections.stream()
        .collect(
            Collectors.groupingBy(
                section -> splitOf.get(groupOf.apply(section)), TreeMap::new, Collectors.toList()))
        .values()
        .stream()
        .flatMap(
            together -> cutter.cutAlike(together, rangesOf(together, total / parallelism)).stream())
        .map(Split::new)
        .toList();
  }

  /** Each range opens all the files. */
  private int rangesOf(List<Section> sections, double share) {
    return (int)
        Math.round(
            sections.stream().mapToDouble(Section::weight).sum()
                / Math.max(share, (double) openCost * sections.size()));
  }

  /** Up to one split for each core while they are worth a task; beyond that, whole rounds. */
  private long splitCount(List<Section> sections, double total, int parallelism) {
    double rounds = Math.ceil(total / ((double) maxSplitBytes * parallelism));
    double count =
        rounds > 1
            ? rounds * parallelism
            : Math.min(parallelism, Math.ceil(total / (double) openCost));
    long rows = sections.stream().mapToLong(Section::rowCount).sum();
    return Math.max(1, Math.min(rows, (long) count));
  }

  private double weight(Section section) {
    return Math.max((double) openCost, section.weight());
  }

  private static void finish(List<Section> current, List<Split> splits) {
    if (!current.isEmpty()) {
      splits.add(new Split(current));
      current.clear();
    }
  }
}
