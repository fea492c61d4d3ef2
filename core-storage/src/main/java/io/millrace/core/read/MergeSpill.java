package io.millrace.core.read;

import io.millrace.core.file.DataFileWriter;
import io.millrace.core.format.FileFormat;
import io.millrace.core.fs.LocalStorage;
import io.millrace.core.fs.Location;
import io.millrace.core.fs.Storage;
import io.millrace.core.metadata.BinaryRow;
import io.millrace.core.metadata.DataFile;
import io.millrace.core.metadata.RowStats;
import io.millrace.core.metadata.SystemFields;
import io.millrace.core.options.FileOptions;
import io.millrace.core.options.Options;
import io.millrace.core.types.Field;
import io.millrace.core.vector.Batch;
import io.millrace.core.vector.BatchReader;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.UUID;
import java.util.stream.Stream;

/** Brings a merge down to the runs that may be open at once, by merging rounds to local disk. */
final class MergeSpill implements AutoCloseable {
  private static final Storage SCRATCH = new LocalStorage(false);
  private static final Options SMALL_ROW_GROUPS =
      new Options(Map.of(FileOptions.BLOCK_SIZE.key(), "16 mb"));

  private final MergeColumns spilled;
  private final Comparator<BinaryRow> keyOrder;
  private final int maxRuns;
  private final List<TableFile> files = new ArrayList<>();
  private final List<Location> scratchFiles = new ArrayList<>();

  MergeSpill(MergeColumns columns, int maxRuns) {
    Map<Integer, Field> needed = new LinkedHashMap<>();
    Stream.of(
            columns.keys(),
            columns.output(),
            List.of(SystemFields.SEQUENCE_NUMBER, SystemFields.VALUE_KIND))
        .flatMap(List::stream)
        .forEach(field -> needed.putIfAbsent(field.id(), field));
    this.spilled =
        new MergeColumns(columns.keys(), List.copyOf(needed.values()), columns.batchSize());
    this.keyOrder = BinaryRow.comparator(columns.keys());
    this.maxRuns = maxRuns;
  }

  boolean isNeeded(List<MergeInput> inputs) {
    return inputs.size() > maxRuns && FileRun.chain(inputs, keyOrder).size() > maxRuns;
  }

  /** Inputs that merge to the same result in few enough runs. None may be filtered or empty. */
  List<MergeInput> reduce(List<MergeInput> inputs) {
    List<MergeInput> current = inputs;
    while (isNeeded(current)) {
      List<MergeInput> oldestFirst = new ArrayList<>(current);
      oldestFirst.sort(Comparator.comparingLong(input -> input.keys().maxSequence()));
      current = new ArrayList<>();
      for (int from = 0; from < oldestFirst.size(); from += maxRuns) {
        List<MergeInput> group =
            oldestFirst.subList(from, Math.min(from + maxRuns, oldestFirst.size()));
        current.add(group.size() == 1 ? group.get(0) : spill(group));
      }
    }
    return current;
  }

  @Override
  public void close() {
    files.forEach(TableFile::close);
    scratchFiles.forEach(SCRATCH::delete);
  }

  private MergeInput spill(List<MergeInput> group) {
    Location location = newScratchFile();
    long rowCount = 0;
    long length;
    Runnable release = () -> group.forEach(input -> input.file().close());
    try (BatchReader reader = new OrderedReader(group, spilled, true, release);
        DataFileWriter writer =
            FileFormat.PARQUET.create(SCRATCH, location, spilled.output(), SMALL_ROW_GROUPS)) {
      for (Optional<Batch> batch = reader.next(); batch.isPresent(); batch = reader.next()) {
        writer.write(batch.get());
        rowCount += batch.get().rowCount();
      }
      length = writer.finish().length();
    }
    DataFile meta =
        new DataFile(
            location.name(),
            length,
            rowCount,
            enclosing(group.stream().map(MergeInput::keys).toList()),
            new DataFile.ValueStats(RowStats.EMPTY, List.of()),
            /* schemaId= */ -1,
            /* level= */ 0,
            /* creationTime= */ null,
            /* retractionCount= */ null,
            /* source= */ null,
            DataFile.Rare.NONE);
    TableFile file =
        new TableFile(
            () -> SCRATCH.open(location, length), location, meta, spilled.output(), Map.of());
    files.add(file);
    return MergeInput.unfiltered(file, file.allRows());
  }

  private Location newScratchFile() {
    String name = "millrace-spill-" + UUID.randomUUID() + "." + FileFormat.PARQUET.extension();
    Location file = Location.of(Path.of(System.getProperty("java.io.tmpdir"), name));
    scratchFiles.add(file);
    return file;
  }

  private DataFile.Keys enclosing(List<DataFile.Keys> ranges) {
    return new DataFile.Keys(
        ranges.stream().map(DataFile.Keys::min).min(keyOrder).orElseThrow(),
        ranges.stream().map(DataFile.Keys::max).max(keyOrder).orElseThrow(),
        RowStats.EMPTY,
        ranges.stream().mapToLong(DataFile.Keys::minSequence).min().orElseThrow(),
        ranges.stream().mapToLong(DataFile.Keys::maxSequence).max().orElseThrow());
  }
}
