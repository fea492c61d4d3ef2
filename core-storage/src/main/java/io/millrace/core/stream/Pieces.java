package io.millrace.core.stream;

import io.millrace.core.metadata.DataFile;
import io.millrace.core.metadata.ManifestEntry;
import io.millrace.core.scan.plan.PlannedFile;
import io.millrace.core.scan.plan.Section;
import io.millrace.core.scan.plan.StreamPlanner;
import io.millrace.core.value.predicate.Predicate;
import java.util.List;
import java.util.function.Function;

/**
 * What a stream reads of one snapshot, as pieces in a fixed order. Offsets count these pieces, so
 * neither filters nor options nor later releases may change them.
 */
interface Pieces {
  int pieceCount();

  List<DataFile> piece(int index);

  /** The sections of the pieces {@code [from, to)} that may match. */
  List<Section> sections(int from, int to, Predicate filter);

  /** Files that are read as they are, each a piece. */
  record OfFiles(StreamPlanner planner, List<ManifestEntry> files) implements Pieces {
    @Override
    public int pieceCount() {
      return files.size();
    }

    @Override
    public List<DataFile> piece(int index) {
      return List.of(files.get(index).file());
    }

    @Override
    public List<Section> sections(int from, int to, Predicate filter) {
      return planner.eachAlone(files.subList(from, to), filter);
    }
  }

  /** A table's state, in which each section is a piece. */
  record OfState(StreamPlanner planner, List<Section> all) implements Pieces {
    @Override
    public int pieceCount() {
      return all.size();
    }

    @Override
    public List<DataFile> piece(int index) {
      return all.get(index).files().stream().map(PlannedFile::meta).toList();
    }

    @Override
    public List<Section> sections(int from, int to, Predicate filter) {
      return planner.inPartitions(all.subList(from, to), filter);
    }
  }

  /** How an overwrite changed a key table's rows, as one piece that weighs as its files do. */
  record OfDifference(List<DataFile> files, Function<Predicate, List<Section>> difference)
      implements Pieces {
    @Override
    public int pieceCount() {
      return 1;
    }

    @Override
    public List<DataFile> piece(int index) {
      return files;
    }

    @Override
    public List<Section> sections(int from, int to, Predicate filter) {
      return from < to ? difference.apply(filter) : List.of();
    }
  }
}
