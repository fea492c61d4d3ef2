package io.millrace.core.scan.read;

import io.millrace.core.metadata.BinaryRow;
import io.millrace.core.metadata.DataFile;
import io.millrace.core.scan.merge.Chunk;
import io.millrace.core.scan.merge.Run;
import io.millrace.core.scan.plan.Sections;
import io.millrace.core.value.vector.Batch;
import java.util.Comparator;
import java.util.Iterator;
import java.util.List;
import java.util.Optional;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Files with disjoint key ranges, read one after the other as one run. */
final class FileRun implements Run {
  /** What a chunk may hold, however many runs there are. */
  static final long MIN_CHUNK_BYTES = 1 << 20;

  // The chunks of all runs are held at once, and one batch may copy them all.
  private static final long BYTES_OF_ALL_CHUNKS = 2 * Batch.MAX_BYTES;

  private final Iterator<Supplier<FileChunks>> files;
  private @Nullable FileChunks current;

  private FileRun(List<Supplier<FileChunks>> files) {
    this.files = files.iterator();
  }

  /** Chains the inputs into as few runs as their key ranges allow. */
  static List<FileRun> of(List<MergeInput> inputs, MergeSpec spec, boolean ordered) {
    Comparator<BinaryRow> order = BinaryRow.comparator(spec.rules().keyFields());
    var runs = Sections.runs(order, inputs, MergeInput::keys);
    long chunkBytes = Math.max(MIN_CHUNK_BYTES, BYTES_OF_ALL_CHUNKS / Math.max(2, runs.size()));
    return runs.stream()
        .map(
            run ->
                run.stream()
                    .<Supplier<FileChunks>>map(
                        input ->
                            () ->
                                new FileChunks(
                                    input,
                                    spec,
                                    needsSequenceNumbers(input, inputs, order),
                                    ordered,
                                    chunkBytes))
                    .toList())
        .map(FileRun::new)
        .toList();
  }

  /** Opens the first file now, so that its requests overlap those of the other runs. */
  void begin() {
    if (current == null && files.hasNext()) {
      current = files.next().get();
    }
  }

  @Override
  public Optional<Chunk> nextChunk() {
    while (current != null || files.hasNext()) {
      if (current == null) {
        current = files.next().get();
      }
      Optional<Chunk> chunk = current.next();
      if (chunk.isPresent()) {
        return chunk;
      }
      current.close();
      current = null;
    }
    return Optional.empty();
  }

  /** The file of the current chunk; nothing once the run has ended. */
  Optional<FileChunks> current() {
    return Optional.ofNullable(current);
  }

  private static boolean needsSequenceNumbers(
      MergeInput input, List<MergeInput> all, Comparator<BinaryRow> order) {
    DataFile.Keys own = input.keys();
    return own.minSequence() < own.maxSequence()
        && all.stream()
            .filter(other -> other.file() != input.file())
            .map(MergeInput::keys)
            .anyMatch(
                other ->
                    other.minSequence() <= own.maxSequence()
                        && own.minSequence() <= other.maxSequence()
                        && Sections.overlap(order, own, other));
  }
}
