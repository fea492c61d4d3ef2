package io.millrace.core.scan.plan;

import io.millrace.core.metadata.BinaryRow;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.TreeMap;

/** The keys that lie within the range of any of some files. */
final class KeySpans {
  private final Comparator<BinaryRow> order;
  private final NavigableMap<BinaryRow, BinaryRow> lastKeyByFirst;

  KeySpans(Comparator<BinaryRow> order, List<PlannedFile> files) {
    this.order = order;
    this.lastKeyByFirst = new TreeMap<>(order);
    for (List<PlannedFile> group : Sections.of(order, files, PlannedFile::keys)) {
      lastKeyByFirst.put(
          group.get(0).keys().min(),
          group.stream().map(file -> file.keys().max()).max(order).orElseThrow());
    }
  }

  boolean overlap(PlannedFile file) {
    Map.Entry<BinaryRow, BinaryRow> span = lastKeyByFirst.floorEntry(file.keys().max());
    return span != null && order.compare(span.getValue(), file.keys().min()) >= 0;
  }
}
