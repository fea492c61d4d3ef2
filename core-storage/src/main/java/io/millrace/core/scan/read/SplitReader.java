package io.millrace.core.scan.read;

import io.millrace.core.scan.plan.Section;
import io.millrace.core.value.vector.Batch;
import io.millrace.core.value.vector.BatchReader;
import java.util.Iterator;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** Reads the sections of a split in turn, with one open at a time. */
final class SplitReader implements BatchReader {
  private final Iterator<Section> sections;
  private final Function<Section, BatchReader> opener;
  private final ReadMetrics metrics;
  private final Runnable release;
  private @Nullable BatchReader current;

  /** {@code release} frees what the sections share. */
  SplitReader(
      List<Section> sections,
      Function<Section, BatchReader> opener,
      ReadMetrics metrics,
      Runnable release) {
    this.release = release;
    this.sections = sections.iterator();
    this.opener = opener;
    this.metrics = metrics;
  }

  @Override
  public Optional<Batch> next() {
    while (current != null || sections.hasNext()) {
      if (current == null) {
        current = opener.apply(sections.next());
      }
      Optional<Batch> batch = current.next();
      if (batch.isPresent()) {
        metrics.addRowsRead(batch.get().rowCount());
        return batch;
      }
      closeSection();
    }
    release.run();
    return Optional.empty();
  }

  @Override
  public void close() {
    try {
      release.run();
    } finally {
      closeSection();
    }
  }

  private void closeSection() {
    BatchReader open = current;
    current = null;
    if (open != null) {
      open.close();
    }
  }
}
